#include "engine/base/zip_archive.h"

#include <zip.h>
#include <utility>

#include "engine/base/text.h"

namespace kernelscope {

ZipArchive::ZipArchive(Input input) : m_input(std::move(input)), m_zip(nullptr, zip_discard) {
    zip_error_t error;
    zip_error_init(&error);
    zip_source_t* source = zip_source_buffer_create(m_input.bytes.data(), m_input.bytes.size(), 0, &error);
    if (source) m_zip.reset(zip_open_from_source(source, ZIP_RDONLY, &error));
    if (m_zip) return;
    const std::string cause = zip_error_strerror(&error);
    zip_error_fini(&error);
    zip_source_free(source);
    throw Error({.file = m_input.name,
                 .place = fmt::format("byte {}", m_input.bytes.size()),
                 .cause = "the archive is cut off or damaged: " + cause,
                 .hint = "Save or copy it again."});
}

std::vector<std::string> ZipArchive::names() const {
    std::vector<std::string> names;
    for (zip_int64_t index = 0; index < zip_get_num_entries(m_zip.get(), 0); ++index) {
        if (const char* name = zip_get_name(m_zip.get(), index, 0)) names.emplace_back(name);
    }
    return names;
}

Input ZipArchive::read(const std::string& name, std::uint64_t limit) const {
    const auto refusal = [&](std::string cause) {
        return Error({.file = m_input.name, .place = printable(name), .cause = std::move(cause)});
    };
    zip_stat_t entry;
    if (zip_stat(m_zip.get(), name.c_str(), 0, &entry) != 0) throw refusal(zip_strerror(m_zip.get()));
    if (entry.size > limit) {
        throw refusal(fmt::format("it unpacks to {}, and the limit here is {}",
                                  bytesText(std::min<std::uint64_t>(entry.size, INT64_MAX)), bytesText(limit)));
    }
    const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file(zip_fopen(m_zip.get(), name.c_str(), 0), zip_fclose);
    if (!file) throw refusal(zip_strerror(m_zip.get()));
    const auto damage = [&] { return refusal(fmt::format("the entry is damaged: {}", zip_file_strerror(file.get()))); };
    // The stated size may be false, so memory is taken only as bytes come.
    std::string bytes;
    while (bytes.size() < entry.size) {
        const std::size_t done = bytes.size();
        bytes.resize(std::min<std::uint64_t>(entry.size, 2 * done + m_input.bytes.size()));
        const std::size_t wanted = bytes.size() - done;
        if (std::cmp_not_equal(zip_fread(file.get(), bytes.data() + done, wanted), wanted)) throw damage();
    }
    // The checksum is only compared at the end, which takes one more read.
    if (char past = 0; zip_fread(file.get(), &past, 1) != 0) throw damage();
    return Input::fromBytes(fmt::format("{}: {}", m_input.name, printable(name)), std::move(bytes));
}

}  // namespace kernelscope
