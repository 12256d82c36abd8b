#include "engine/frameworks/onnx/writer/saving.h"

#include <ostream>

#include "engine/base/limits.h"
#include "engine/base/output_file.h"
#include "engine/base/text.h"
#include "engine/frameworks/onnx/writer/spliced_message.h"
#include "engine/input_guard.h"

namespace kernelscope::onnx_writer {
namespace {

namespace fs = std::filesystem;

struct Stored {
    onnx::TensorProto* tensor;
    const TensorStore::Entry* entry;
    std::uint64_t offset = 0;  ///< in the file of weights
};

/// A file that is removed again, unless the model has come to need it.
struct Provisional {
    fs::path path;
    bool needed = false;

    explicit Provisional(fs::path file) : path(std::move(file)) {}
    Provisional(const Provisional&) = delete;
    Provisional& operator=(const Provisional&) = delete;
    ~Provisional() {
        std::error_code missing;
        if (!needed) fs::remove(path, missing);
    }
};

fs::path freeNameBeside(const fs::path& file) {
    fs::path name = file;
    std::error_code missing;
    for (int number = 2; fs::exists(fs::symlink_status(name, missing)); ++number)
        name = fmt::format("{}.{}", file.string(), number);
    return name;
}

class Saver {
public:
    Saver(WrittenModel model, const fs::path& path, Progress& progress)
        : m_model(std::move(model)), m_path(path), m_progress(progress) {}

    SavedModel save(const InputGuard& inputs) && {
        placeTensors();
        m_saved.files = {m_path};
        if (m_outside.empty()) {
            writeMessage({});
        } else {
            const fs::path weights = m_path.string() + ".data";
            inputs.check(weights);
            m_saved.files.push_back(writeWithWeights(weights));
        }
        return std::move(m_saved);
    }

private:
    void placeTensors() {
        constexpr std::uint64_t kRoomForLengths = std::uint64_t{16} << 20U;
        std::uint64_t size = m_model.proto->ByteSizeLong() + kRoomForLengths;
        forEachTensor(*m_model.proto, [&](onnx::TensorProto& tensor, TensorRole /*role*/) {
            if (const auto* entry = m_model.tensors.find(tensor); entry && entry->references.empty())
                size += entry->size();
        });
        const bool isTooLarge = size >= limits::kModelFileBytes;
        std::size_t missing = 0;
        forEachTensor(*m_model.proto, [&](onnx::TensorProto& tensor, TensorRole role) {
            const TensorStore::Entry* entry = m_model.tensors.find(tensor);
            if (!entry) return;
            if (!entry->data) {
                keepReferences(tensor, *entry);
                ++missing;
                return;
            }
            const bool movesOut = isTooLarge && role == TensorRole::Weight && !entry->mayBeAShape();
            (movesOut || !entry->references.empty() ? m_outside : m_inside).push_back({&tensor, entry});
            m_total += entry->size();
        });
        for (const Stored& stored : m_inside) setElements(*stored.tensor, m_message.standIn(stored.entry->size()));
        if (missing > 0) {
            m_saved.leftOut.push_back(fmt::format(
                "The model's file of weights was not found, so {} still refer to it. Put it beside the new model.",
                counted(missing, "tensor")));
        }
    }

    void keepReferences(onnx::TensorProto& tensor, const TensorStore::Entry& entry) const {
        if (entry.references.empty()) {
            throw Error({.file = m_path.string(),
                         .place = "weight " + printable(tensor.name()),
                         .cause = fmt::format("its values are not at hand as {}, so the model cannot be written",
                                              entry.type.dtype),
                         .hint = "Open the model itself, with its file of weights beside it."});
        }
        tensor.mutable_external_data()->Assign(entry.references.begin(), entry.references.end());
    }

    void stream(const Stored& stored, std::ostream& out) {
        if (!out) return;
        stored.entry->forEachBlock(stored.tensor->name(), [&](std::string_view block) {
            m_progress.step("Writing the weights", std::min(m_done += block.size(), m_total), m_total);
            out << block;
        });
    }

    void writeWeights(const fs::path& file) {
        // A runtime maps a large tensor in place if it starts on a page.
        constexpr std::uint64_t kPage = 4096, kMappedFrom = std::uint64_t{1} << 20U, kWidestElement = 16;
        writeFileAtomically(file, [this](std::ostream& out) {
            std::uint64_t end = 0;
            for (Stored& stored : m_outside) {
                const std::uint64_t alignment = stored.entry->size() >= kMappedFrom ? kPage : kWidestElement;
                stored.offset = (end + alignment - 1) / alignment * alignment;
                stream(stored, out << std::string(stored.offset - end, '\0'));
                end = stored.offset + stored.entry->size();
            }
        });
    }

    void writeMessage(const fs::path& weights) {
        for (const Stored& stored : m_outside)
            pointAt(*stored.tensor, weights.filename().string(), stored.offset, stored.entry->size());
        const std::string bytes = m_model.proto->SerializePartialAsString();
        if (bytes.empty() || m_message.sizeOf(bytes) >= limits::kModelFileBytes) {
            throw Error({.file = m_path.string(),
                         .cause = "even without its weights, the model is past protobuf's limit of 2 GiB"});
        }
        writeFileAtomically(m_path, [&](std::ostream& out) {
            m_message.write(bytes, out, [&](std::size_t index) { stream(m_inside[index], out); });
        });
    }

    /// Two files cannot be replaced at once. So where there are old weights, the new model first refers to the new ones
    /// under a free name. At every moment the model on disk has its own weights. Gives the name that they end under.
    fs::path writeWithWeights(const fs::path& weights) {
        Provisional first(freeNameBeside(weights));
        writeWeights(first.path);
        writeMessage(first.path);
        first.needed = true;
        if (first.path == weights) return weights;

        try {
            writeFileFrom(weights, first.path);
        } catch (const Error&) {
            return first.path;  // the model is whole as it is
        }
        writeMessage(weights);
        first.needed = false;
        return weights;
    }

    WrittenModel m_model;
    const fs::path& m_path;
    Progress& m_progress;
    SplicedMessage m_message;
    std::vector<Stored> m_inside, m_outside;
    std::uint64_t m_done = 0, m_total = 0;
    SavedModel m_saved;
};

}  // namespace

SavedModel saveFiles(WrittenModel model, const fs::path& path, const InputGuard& inputs, Progress& progress) {
    return Saver(std::move(model), path, progress).save(inputs);
}

}  // namespace kernelscope::onnx_writer
