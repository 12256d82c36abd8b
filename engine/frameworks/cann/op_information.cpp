#include "engine/frameworks/cann/op_information.h"

#include <algorithm>
#include <map>

#include "engine/base/json_field.h"
#include "engine/base/json_parser.h"
#include "engine/base/limits.h"
#include "engine/base/text.h"
#include "engine/frameworks/cann/chips.h"
#include "engine/frameworks/cann/formats.h"

namespace kernelscope::cann {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kNoRow = "NULL";
constexpr auto kWhere =
    "Give the opp folder of a CANN installation, which $ASCEND_OPP_PATH names after its set_env.sh.";

using Words = std::vector<std::string_view>;

Words wordsOf(const JsonField& list) {
    if (trimmed(list.text()).empty()) return {};
    Words words = split(list.text(), ',');
    if (words.size() > limits::kCandidates)
        list.fail(fmt::format("its rows are past the limit of {} for one op", limits::kCandidates));
    for (std::string_view& word : words) word = trimmed(word);
    return words;
}

struct PortColumns {
    Side side;
    Words dtypes, formats, openFormats;
};

/// Notes each port's name and kind in `details`.
std::vector<PortColumns> portsOf(const JsonField& op, std::string_view dtypeKey, Json& details) {
    std::vector<PortColumns> ports;
    for (const auto& [side, word] : {std::pair{Side::Input, std::string_view("input")}, {Side::Output, "output"}}) {
        std::map<std::int64_t, const JsonMember*> numbered;
        for (const JsonMember& section : op.members()) {
            const auto number =
                section.key.starts_with(word) ? parseInteger(section.key.substr(word.size())) : std::nullopt;
            if (number) numbered[*number] = &section;
        }
        Json::Array declared;
        for (const auto& [number, section] : numbered) {
            const JsonField port = op.member(section->key, section->value);
            declared.push_back(Json().set("name", port["name"].text()).set("param_type", port["paramType"].text()));
            ports.push_back(
                {side, wordsOf(port[dtypeKey]), wordsOf(port["format"]), wordsOf(port["unknownshape_format"])});
        }
        details.set(fmt::format("{}s", word), std::move(declared));
    }
    return ports;
}

void addPort(Kernel& row, Side side, Port port) { (side == Side::Input ? row.inputs : row.outputs).push_back(port); }

/// Row k is the k-th entry of every port. None if a port leaves its dtypes to the op's code.
std::vector<Kernel> rowsOf(const JsonField& op, const std::vector<PortColumns>& ports, bool forOpenShapes) {
    if (ports.empty() || std::ranges::any_of(ports, [](const PortColumns& port) { return port.dtypes.empty(); }))
        return {};
    std::vector<Kernel> rows(ports.front().dtypes.size(), Kernel{kAiCore});
    std::vector<bool> isDropped(rows.size());
    for (const PortColumns& port : ports) {
        const Words& formats =
            port.formats.empty() || (forOpenShapes && !port.openFormats.empty()) ? port.openFormats : port.formats;
        if (port.dtypes.size() != rows.size() || (!formats.empty() && formats.size() != rows.size()))
            op.fail("its ports list different numbers of dtypes and formats, so its rows cannot be told");
        for (std::size_t index = 0; index < rows.size(); ++index) {
            const std::string_view format = formats.empty() ? "" : formats[index];
            if (format == kNoRow) isDropped[index] = true;
            addPort(rows[index], port.side, {dtypeNamed(port.dtypes[index]), formatNamed(format)});
        }
    }
    std::vector<Kernel> kept;
    for (std::size_t index = 0; index < rows.size(); ++index) {
        if (!isDropped[index]) kept.push_back(std::move(rows[index]));
    }
    return kept;
}

/// One entry, or two where open shapes have other rows.
std::vector<OpEntry> aiCoreEntries(Symbol name, const JsonField& op, Symbol chip) {
    const auto flagOf = [&op](std::string_view section) { return lowered(op.json()[section]["flag"].text()); };
    const auto isSet = [&flagOf](std::string_view section) { return flagOf(section) == "true"; };
    Json details;
    const std::vector<PortColumns> ports = portsOf(op, "dtype", details);
    details.set("open_shapes", isSet("dynamicShapeSupport")).set("open_ranks", isSet("dynamicRankSupport"));
    if (isSet("heavyOp")) details.set("heavy", true);
    if (!flagOf("precision_reduce").empty()) details.set("mix_list", isSet("precision_reduce") ? "white" : "black");
    if (op.json()["opFile"]["value"].text() == "Null") details.set("no_kernel", true);
    const bool listsFormats = std::ranges::any_of(
        ports, [](const PortColumns& port) { return !port.formats.empty() || !port.openFormats.empty(); });
    if (const Json& pattern = op.json()["op"]["pattern"]; !listsFormats && pattern.isString())
        details.set("pattern", pattern);
    if (isSet("needCheckSupport") || (!listsFormats && isSet("dynamicFormat"))) details.set("checked_by_code", true);

    std::vector<Kernel> fixed = rowsOf(op, ports, false), open = rowsOf(op, ports, true);
    // Such an op tries the kernel for open shapes first, whatever its shapes.
    if (isSet("dynamicCompileStatic") && open.size() == fixed.size()) fixed = open;
    std::vector<OpEntry> entries{{name, chip, kAiCore, fixed, details}};
    if (open != fixed && !open.empty())
        entries.push_back({name, chip, kAiCore, std::move(open), details.set("for_open_shapes", true)});
    return entries;
}

/// Its ports list their dtypes apart, so shorter lists are filled up. A blank dtype is any.
OpEntry aiCpuEntry(Symbol name, const JsonField& op) {
    OpEntry entry{.op = name, .backend = kAiCpu};
    const std::vector<PortColumns> ports = portsOf(op, "type", entry.details);
    for (const PortColumns& port : ports)
        entry.kernels.resize(std::max(entry.kernels.size(), port.dtypes.size()), Kernel{kAiCpu});
    for (std::size_t index = 0; index < entry.kernels.size(); ++index) {
        for (const PortColumns& port : ports) {
            const DType dtype =
                port.dtypes.empty() ? DType::Blank : dtypeNamed(port.dtypes[std::min(index, port.dtypes.size() - 1)]);
            addPort(entry.kernels[index], port.side, {dtype, kNd});
        }
    }
    return entry;
}

/// Calls `take` for each op of a table. `sections` are those of which a real op has at least one.
template <typename Take>
void readTable(const Input& file, std::initializer_list<std::string_view> sections, const Take& take) {
    const std::string text = file.text();
    const JsonSource source{file.name, text};
    const Json json = parseJson(text, file.name);
    const JsonField root(json, source);
    const auto isOp = [sections](const JsonMember& op) {
        return std::ranges::any_of(sections, [&op](std::string_view section) { return op.value[section].isObject(); });
    };
    if (!json.isObject() || (!json.members().empty() && std::ranges::none_of(json.members(), isOp)))
        root.fail(fmt::format("this is not CANN's op information: no op in it has a section {}", *sections.begin()),
                  kWhere);
    for (const JsonMember& op : json.members()) take(Symbol(op.key), root.member(op.key, op.value));
}

using Entries = std::map<Symbol, std::vector<OpEntry>>;

/// A later file's op replaces an earlier one's.
void readAiCoreTable(const Input& file, Symbol chip, Entries& entries) {
    readTable(file, {"input0", "output0"},
              [&](Symbol name, const JsonField& op) { entries[name] = aiCoreEntries(name, op, chip); });
}

void addAll(Entries& entries, Registry& registry) {
    for (auto& [op, own] : entries) {
        for (OpEntry& entry : own) registry.add(std::move(entry));
    }
}

std::vector<fs::path> pathsIn(const fs::path& folder) {
    std::vector<fs::path> paths;
    std::error_code missing;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, missing)) paths.push_back(entry.path());
    std::ranges::sort(paths);
    return paths;
}

/// In the order in which CANN loads them.
std::vector<fs::path> tablesIn(const fs::path& folder) {
    std::vector<fs::path> files = pathsIn(folder);
    std::erase_if(files, [](const fs::path& file) {
        return file.extension() != ".json" || file.filename().string().starts_with('.');
    });
    std::ranges::stable_sort(files, {}, [](const fs::path& file) {
        const std::string name = file.filename().string();
        return std::pair(name.find("legacy") == std::string::npos, name.size());
    });
    return files;
}

/// The `op_impl` folders, built-in first, so that a vendor's ops replace those.
std::vector<fs::path> packagesOf(const fs::path& opp) {
    std::vector<fs::path> packages{opp / "op_impl/built-in", opp / "built-in/op_impl"};
    for (const fs::path& vendor : pathsIn(opp / "vendors")) packages.push_back(vendor / "op_impl");
    return packages;
}

Entries chipsEntries(const std::vector<fs::path>& packages, std::string_view chip) {
    Entries entries;
    for (const fs::path& package : packages) {
        for (const fs::path& file : tablesIn(package / "ai_core/tbe/config" / chip))
            readAiCoreTable(Input::open(file), Symbol(chip), entries);
    }
    return entries;
}

/// False if there is no table.
bool addAiCpuTables(const std::vector<fs::path>& packages, Registry& registry) {
    bool found = false;
    for (const fs::path& package : packages) {
        for (const char* folder : {"cpu/config", "aicpu/aicpu_kernel/config", "aicpu/tf_kernel/config"}) {
            for (const fs::path& file : tablesIn(package / folder)) {
                if (file.filename().string().find("kernel") == std::string::npos) continue;
                readTable(Input::open(file), {"opInfo"},
                          [&](Symbol name, const JsonField& op) { registry.add(aiCpuEntry(name, op)); });
                found = found || std::string_view(folder) != "cpu/config";
            }
        }
    }
    return found;
}

std::string versionOf(const fs::path& opp) {
    std::error_code missing;
    if (!fs::is_regular_file(opp / "version.info", missing)) return {};
    const std::string text = Input::open(opp / "version.info").text();
    for (const std::string_view line : split(text, '\n')) {
        if (line.starts_with("Version=")) return printable(trimmed(line.substr(8)));
    }
    return {};
}

Registry newRegistry(const Input& source) {
    Registry registry;
    registry.info = {
        .framework = "CANN", .origin = source.name, .licence = "that of your own installation", .family = "cann"};
    return registry;
}

}  // namespace

bool isOpInformation(std::string_view head) { return head.find("\"paramType\"") != std::string_view::npos; }

Registry readOpInformation(const Input& file) {
    Registry registry = newRegistry(file);
    Entries entries;
    readAiCoreTable(file, {}, entries);
    addAll(entries, registry);
    registry.details.set("lacks_ai_cpu", true);
    return registry;
}

Registry readInstallation(const Input& folder) {
    std::error_code missing;
    const fs::path opp = fs::is_directory(folder.path / "opp", missing) ? folder.path / "opp" : folder.path;
    const std::vector<fs::path> packages = packagesOf(opp);
    Registry registry = newRegistry(folder);
    registry.info.version = versionOf(opp);
    std::map<std::string_view, bool> hasChip;
    Json::Array socs;
    for (const Chip& chip : allChips()) {
        if (!hasChip.contains(chip.folder)) {
            Entries entries = chipsEntries(packages, chip.folder);
            hasChip[chip.folder] = !entries.empty();
            addAll(entries, registry);
        }
        if (hasChip[chip.folder]) socs.emplace_back(chip.soc);
    }
    if (socs.empty()) {
        throw Error({.file = folder.name,
                     .cause = "it holds no op information: built-in/op_impl/ai_core/tbe/config/CHIP/*.json is missing",
                     .hint = kWhere});
    }
    registry.details.set("choices", Json().set("soc", std::move(socs)));
    if (!addAiCpuTables(packages, registry)) registry.details.set("lacks_ai_cpu", true);
    return registry;
}

}  // namespace kernelscope::cann
