#include "engine/frameworks/mindspore/records/profile.h"

#include <algorithm>
#include <array>
#include <map>

#include "engine/base/json_parser.h"
#include "engine/base/text.h"
#include "engine/frameworks/mindspore/dumps/ir_syntax.h"
#include "engine/records/table_text.h"

namespace kernelscope {
namespace {

constexpr auto kNowhere = std::string_view::npos;
constexpr int kMostTitleRows = 10;

struct Columns {
    char separator = ',';
    std::size_t count = 0;
    std::optional<std::size_t> name, op, ports, time;
    double microsecondsInUnit = 1000;
};

Columns columnsOf(std::vector<std::string> header, char separator) {
    for (std::string& title : header) {
        title = lowered(title);
        std::erase_if(title, [](char letter) { return letter == ' ' || letter == '_' || letter == '-'; });
    }
    const auto first = [&header](std::initializer_list<std::string_view> titles) -> std::optional<std::size_t> {
        for (const std::string_view title : titles) {
            const auto found =
                std::ranges::find(header, title, [](std::string_view cell) { return cell.substr(0, cell.find('(')); });
            if (found != header.end()) return found - header.begin();
        }
        return std::nullopt;
    };
    // A table with this column is the device's own, which another reader knows.
    if (first({"inputdatatypes"})) return {};
    Columns columns{separator,
                    header.size(),
                    first({"fullopname", "fullkernelname", "opfullname", "opname", "kernelname", "nodename"}),
                    first({"optype", "kerneltype", "nodetypename"}),
                    first({"opinfo"}),
                    first({"executiontime", "opavgtime", "avgexecutiontime", "taskduration", "totaltime"})};
    if (columns.time && header[*columns.time].ends_with("(us)")) columns.microsecondsInUnit = 1;
    return columns;
}

/// Takes the header, and any title above it.
std::optional<Columns> takeHeader(std::string_view& text) {
    for (int row = 0; row < kMostTitleRows && !text.empty();) {
        const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
        const std::string_view line = text.substr(0, end);
        text.remove_prefix(std::min(end + 1, text.size()));
        row += !line.empty();
        for (const char separator : {',', ';', '\t', '|'}) {
            std::string_view copy = line;
            const Columns columns = columnsOf(takeRecord(copy, separator), separator);
            if (columns.name && (columns.ports || columns.time)) return columns;
        }
    }
    return std::nullopt;
}

/// The profiler's names for dtype codes, in order. It calls any later code UNKNOWN.
constexpr auto kProfilerNames =
    std::to_array<std::string_view>({"BOOL", "INT", "INT8", "INT16", "INT32", "INT64", "UINT", "UINT8", "UINT16",
                                     "UINT32", "UINT64", "FLOAT", "FLOAT16", "FLOAT32", "FLOAT64", "END", "UNKNOWN"});

/// Where the framework's codes have grown by `shift` and the profiler's table has not.
DType dtypeOf(std::string_view spelled, std::ptrdiff_t shift) {
    std::string_view name = spelled.substr(spelled.rfind('_') + 1);
    const std::ptrdiff_t code = std::ranges::find(kProfilerNames, name) - kProfilerNames.begin();
    if (shift > 0) name = code >= shift && code < std::ssize(kProfilerNames) ? kProfilerNames[code - shift] : "";
    return parseDType(name).value_or(DType::Unknown);
}

/// A name past the last dtype shows a shift. The right one makes most names those of usual dtypes.
std::ptrdiff_t shiftIn(std::string_view text) {
    if (text.find("NUMBER_TYPE_END") == kNowhere && text.find("UNKNOWN") == kNowhere) return 0;
    std::array<std::size_t, kProfilerNames.size()> counts{};
    for (std::size_t at = text.find("data_type"); at != kNowhere; at = text.find("data_type", at + 1)) {
        std::string_view word = text.substr(at, 64);
        word.remove_prefix(std::min(word.find_first_of("NU"), word.size()));
        word = word.substr(0, word.find('"'));
        const auto* name = std::ranges::find(kProfilerNames, word.substr(word.rfind('_') + 1));
        if (name != kProfilerNames.end()) ++counts[name - kProfilerNames.begin()];
    }
    const auto usualAt = [&counts](std::ptrdiff_t shift) {
        constexpr std::array kUsual{DType::Float16, DType::Float32, DType::Int32, DType::Bool};
        std::size_t usual = 0;
        for (std::size_t code = 0; code < counts.size(); ++code)
            usual += counts[code] * std::ranges::count(kUsual, dtypeOf(kProfilerNames[code], shift));
        return usual;
    };
    return std::ranges::max(std::array<std::ptrdiff_t, 4>{0, 3, 2, 1}, {}, usualAt);
}

/// From `{"input_0": {"format": "FRACTAL_NZ", "data_type": "NUMBER_TYPE_FLOAT16", "shape": "1,8,16,16"}, ...}`.
std::vector<ProfileRow::Tensor> tensorsOf(const Json& ports, std::string_view side, std::ptrdiff_t shift) {
    std::vector<ProfileRow::Tensor> tensors;
    while (const Json* port = ports.find(fmt::format("{}_{}", side, tensors.size()))) {
        std::vector<Dim> dims;
        for (const std::string_view dim : anf::splitItems((*port)["shape"].text()))
            dims.push_back(parseInteger(dim).value_or(kUnknownDim));
        const std::string_view format = (*port)["format"].text();
        tensors.push_back(
            {{dtypeOf((*port)["data_type"].text(), shift), format.empty() ? kDefaultFormat : Symbol(format)},
             anf::shapeOf(std::move(dims))});
    }
    return tensors;
}

/// Tiled formats other than these two keep their shapes only by rank.
Shape logicalShape(const ProfileRow::Tensor& tensor) {
    const Shape& shape = tensor.shape;
    const std::string_view format = tensor.port.format.view();
    const bool isTiled = format.find("C0") != std::string_view::npos || lowered(format).starts_with("frac");
    if (!isTiled) return shape;
    const std::size_t rank = shape.rank();
    if (!shape.elements()) return Shape::unranked();
    if (format == "NC1HWC0" && rank == 5 && shape.elements() > 0)
        return {shape[0], shape[1] * shape[4], shape[2], shape[3]};
    if (format != "FRACTAL_NZ" || rank < 4 || shape.elements() == 0)
        return {kUnknownDim, kUnknownDim, kUnknownDim, kUnknownDim};
    Shape plain(std::vector<Dim>(shape.dims.begin(), shape.dims.end() - 4));
    plain.dims.push_back(shape[rank - 3] * shape[rank - 2]);
    plain.dims.push_back(shape[rank - 4] * shape[rank - 1]);
    return plain;
}

std::string_view policyFor(const std::vector<ProfileRow>& rows, std::string_view fileName) {
    if (lowered(fileName).starts_with("cpu")) return "mindspore-cpu-2";
    // These two were renamed in 1.2.
    const auto hasOldName = [](const ProfileRow& row) { return row.op == "TensorAdd" || row.op == "GatherV2"; };
    return std::ranges::any_of(rows, hasOldName) ? "ascend" : "ascend-1.10";
}

}  // namespace

bool isMindSporeTable(std::string_view head) { return takeHeader(head).has_value(); }

std::vector<ProfileRow> readMindSporeTable(const Input& input, Progress& progress) {
    const std::string text = input.text();
    std::string_view rest = text;
    const std::optional<Columns> columns = takeHeader(rest);
    const std::ptrdiff_t shift = shiftIn(text);
    std::vector<ProfileRow> rows;
    while (columns && !rest.empty()) {
        const std::size_t offset = text.size() - rest.size();
        progress.step("Reading the profile", offset, text.size());
        const auto fail = [&](std::string cause) {
            Diagnostic diagnostic = diagnosticAt(input.name, text, offset);
            diagnostic.cause = std::move(cause);
            throw Error(std::move(diagnostic));
        };
        const std::vector<std::string> cells = takeRecord(rest, columns->separator);
        const bool isRemark = cells.front().starts_with('#') || cells.front().starts_with("```");
        if (isRemark || std::ranges::all_of(cells, &std::string::empty)) continue;
        if (cells.size() <= std::max({*columns->name, columns->op.value_or(0), columns->ports.value_or(0),
                                      columns->time.value_or(0)})) {
            fail(fmt::format("this row has {}, and the header has {}", counted(cells.size(), "cell"), columns->count));
        }
        const bool overflows = cells.size() > columns->count && !cells[columns->count].empty();
        if (overflows) fail(fmt::format("this row has more cells than the header's {}", columns->count));

        ProfileRow row{cells[*columns->name]};
        if (row.name.empty() || equalIgnoringCase(row.name, "total") || columnsOf(cells, columns->separator).name)
            continue;
        row.op = columns->op ? cells[*columns->op] : anf::opOfFullName(row.name);
        if (columns->time) {
            const auto time = parseTime(cells[*columns->time]);
            if (!time) fail(fmt::format("\"{}\" is not a time", printable(cells[*columns->time])));
            row.microseconds = *time * columns->microsecondsInUnit;
        }
        if (columns->ports && !cells[*columns->ports].empty()) {
            Json ports;
            try {
                ports = parseJson(cells[*columns->ports], input.name);
            } catch (const Error& error) {
                fail(fmt::format("op_info is not JSON: {}", error.diagnostic().cause));
            }
            row.inputs = tensorsOf(ports, "input", shift);
            row.outputs = tensorsOf(ports, "output", shift);
            row.dtypesCorrected = shift > 0;
        }
        rows.push_back(std::move(row));
    }
    return rows;
}

ProfileFormat mindSporeProfileFormat() {
    return {.title = "a CSV of MindSpore's profiler that has op names and times",
            .namesAdvice = "MindSpore's names are those of the final dump of the same run.",
            .timesAdvice =
                "Open it as the model, and give aicore_intermediate_N_detail.csv of the same folder as its profile.",
            .recognises = isMindSporeTable,
            .read = readMindSporeTable,
            .policyFor = policyFor,
            .graphShapeOf = logicalShape};
}

}  // namespace kernelscope
