#include "engine/frameworks/cann/records/profile.h"

#include <algorithm>

#include "engine/base/limits.h"
#include "engine/base/text.h"
#include "engine/frameworks/cann/formats.h"
#include "engine/records/table_text.h"

namespace kernelscope::cann {
namespace {

constexpr int kMostTitleRows = 10;

using Cells = std::vector<std::string>;

struct Header {
    char separator = ',';
    Cells titles;  // in lower case, without spaces

    std::size_t placeOf(std::initializer_list<std::string_view> spellings) const {
        return std::ranges::find_first_of(titles, spellings) - titles.begin();
    }
    std::size_t name() const { return placeOf({"opname", "name"}); }
    std::size_t core() const { return placeOf({"tasktype", "acceleratorcore"}); }
    std::size_t time() const { return placeOf({"taskduration(us)", "duration(us)"}); }
};

/// Takes the header, and any title above it.
std::optional<Header> takeHeader(std::string_view& text) {
    for (int row = 0; row < kMostTitleRows && !text.empty(); ++row) {
        const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
        text.remove_prefix(std::min(text.find_first_not_of("\r\n", line.size()), text.size()));
        for (const char separator : {',', ';', '\t', '|'}) {
            std::string_view copy = line;
            Header header{separator, takeRecord(copy, separator)};
            for (std::string& title : header.titles) {
                title = lowered(title);
                std::erase_if(title, [](char letter) { return letter == ' ' || letter == '_' || letter == '-'; });
            }
            if (std::max({header.name(), header.core(), header.time()}) < header.titles.size()) return header;
        }
    }
    return std::nullopt;
}

Shape shapeIn(std::string_view text) {
    Shape shape;
    if (trimmed(text).empty()) return shape;
    for (const std::string_view dim : split(text, ','))
        shape.dims.push_back(std::max(parseInteger(trimmed(dim)).value_or(kUnknownDim), kUnknownDim));
    return shape.rank() > limits::kRank ? Shape::unranked() : shape;
}

class RowReader {
public:
    RowReader(const Header& header, const Cells& cells) : m_header(header), m_cells(cells) {}

    std::string_view at(std::size_t place) const {
        return place < m_cells.size() ? std::string_view(m_cells[place]) : "";
    }

    /// Ports are split by semicolons, and shapes are quoted once more.
    std::vector<ProfileRow::Tensor> tensors(std::string_view side) const {
        const auto cell = [&](std::string_view what) {
            return at(m_header.placeOf({fmt::format("{}{}", side, what)}));
        };
        std::string shapeText(cell("shapes"));
        std::erase(shapeText, '"');
        const auto shapes = split(shapeText, ';'), dtypes = split(cell("datatypes"), ';'),
                   formats = split(cell("formats"), ';');
        std::vector<ProfileRow::Tensor> found;
        for (std::size_t index = 0; index < dtypes.size(); ++index) {
            const DType dtype = dtypeNamed(dtypes[index]);
            if (dtype == DType::Unknown) continue;
            found.push_back({{dtype, formatNamed(index < formats.size() ? formats[index] : "")},
                             index < shapes.size() ? shapeIn(shapes[index]) : Shape::unranked()});
        }
        return found;
    }

private:
    const Header& m_header;
    const Cells& m_cells;
};

std::vector<ProfileRow> readRows(const Input& input, Progress& progress) {
    const std::string text = input.text();
    std::string_view rest = text;
    const std::optional<Header> header = takeHeader(rest);
    std::vector<ProfileRow> rows;
    while (header && !rest.empty()) {
        const std::size_t offset = text.size() - rest.size();
        progress.step("Reading the profile", offset, text.size());
        const Cells cells = takeRecord(rest, header->separator);
        const RowReader reader(*header, cells);
        const std::string_view name = reader.at(header->name()), core = reader.at(header->core());
        const bool isRemark = cells.front().starts_with('#') || cells.front().starts_with("```");
        const bool isHeaderAgain = lowered(reader.at(header->time())).ends_with("(us)");
        const std::string_view op = reader.at(header->placeOf({"optype", "type"}));
        // Communication and the clearing of memory are no choice of a kernel.
        const bool isNoOp =
            core == "HCCL" || core == "COMMUNICATION" || op == "MemSet" || op.ends_with("AtomicAddrClean");
        if (isRemark || isHeaderAgain || isNoOp || equalIgnoringCase(cells.front(), "total") ||
            std::ranges::all_of(cells, &std::string::empty))
            continue;
        const auto time = parseTime(std::string(reader.at(header->time())));
        if ((!time && !equalIgnoringCase(reader.at(header->time()), "N/A")) || cells.size() < header->titles.size()) {
            Diagnostic fault = diagnosticAt(input.name, text, offset);
            fault.cause = cells.size() < header->titles.size()
                              ? fmt::format("this row has {}, and the header has {}", counted(cells.size(), "cell"),
                                            header->titles.size())
                              : fmt::format("\"{}\" is not a time", printable(reader.at(header->time())));
            throw Error(std::move(fault));
        }
        ProfileRow row{.name = std::string(name),
                       .op = std::string(op),
                       .microseconds = time,
                       .inputs = reader.tensors("input"),
                       .outputs = reader.tensors("output")};
        // A record that gives a backend and no ports counts as a fallback.
        if (core == "AI_CPU" || !row.inputs.empty() || !row.outputs.empty())
            row.backend = core == "AI_CPU" ? kAiCpu : kAiCore;
        rows.push_back(std::move(row));
    }
    return rows;
}

}  // namespace

ProfileFormat profileFormat() {
    return {
        .title = "CANN's op_summary or kernel_details CSV",
        .namesAdvice = "CANN runs the names of fused nodes together, and an aclnn call's kernels have no node's name.",
        .timesAdvice = "Profile again, with task times on.",
        .recognises = [](std::string_view head) { return takeHeader(head).has_value(); },
        .read = readRows,
        .policyFor = [](const std::vector<ProfileRow>&, std::string_view) { return std::string_view("cann"); },
        .graphShapeOf =
            [](const ProfileRow::Tensor& tensor) {
                return isPlain(tensor.port.format) ? tensor.shape : Shape::unranked();
            }};
}

}  // namespace kernelscope::cann
