#include "engine/frameworks/cann/policy/op_table.h"

#include <algorithm>

#include "engine/catalog.h"
#include "engine/frameworks/cann/formats.h"

namespace kernelscope::cann {
namespace {

using Places = std::vector<std::size_t>;

/// For each of a node's ports on one side, the op's port. Nothing if the node has more than the op takes.
std::optional<Places> placesOf(std::size_t count, std::size_t listed, const Json& declared,
                               std::span<const Symbol> names) {
    const Json::Array& ports = declared.items();
    const auto placeWhere = [&ports](std::string_view key, std::string_view value) -> std::size_t {
        return std::ranges::find(ports, value, [key](const Json& port) { return port[key].text(); }) - ports.begin();
    };
    const std::size_t repeating = placeWhere("param_type", "dynamic");
    const std::size_t extra = repeating < ports.size() && count > listed ? count - listed : 0;
    Places places;
    for (std::size_t index = 0; index < count; ++index) {
        const std::size_t named = index < names.size() ? placeWhere("name", names[index].view()) : ports.size();
        places.push_back(named < ports.size() ? named
                         : index <= repeating ? index
                                              : std::max(index, repeating + extra) - extra);
        if (places.back() >= listed) return std::nullopt;
    }
    return places;
}

/// Nothing if the node has ports that the rows lack.
std::optional<std::vector<Kernel>> fitted(const std::vector<const Kernel*>& kernels, const Json& details,
                                          const Subject& subject) {
    const Query& query = subject.query();
    std::size_t inputCount = 0;
    for (const PortRef port : subject.ports()) {
        if (port.side == Side::Input) inputCount = std::max<std::size_t>(inputCount, port.index + 1);
    }
    std::vector<Kernel> rows;
    rows.reserve(kernels.size());
    std::optional<Places> inputs, outputs;
    const Kernel* measured = nullptr;
    for (const Kernel* kernel : kernels) {
        if (!measured || measured->inputs.size() != kernel->inputs.size() ||
            measured->outputs.size() != kernel->outputs.size()) {
            inputs = placesOf(inputCount, kernel->inputs.size(), details["inputs"], query.slots);
            outputs = placesOf(query.outputs.size(), kernel->outputs.size(), details["outputs"], {});
            measured = kernel;
        }
        if (!inputs || !outputs) return std::nullopt;
        Kernel row{kernel->backend, std::vector<Port>(query.inputs.size()), std::vector<Port>(query.outputs.size())};
        for (const PortRef port : subject.ports()) {
            const Port listed = port.side == Side::Input ? kernel->inputs[(*inputs)[port.index]]
                                                         : kernel->outputs[(*outputs)[port.index]];
            portOf(row, port) = {listed.dtype == DType::Blank ? subject.dtypeAt(port) : listed.dtype,
                                 listed.format.empty() || listed.format == kDefaultFormat ? kNd : listed.format};
        }
        // Rows may differ only at ports that the node lacks. Those of a graph file keep their numbers.
        if (details.isNull() || std::ranges::count(rows, row) == 0) rows.push_back(std::move(row));
    }
    return rows;
}

void takeMarks(const Json& details, OpTable& table) {
    if (details.isNull()) return;
    table.isHeavy = table.isHeavy || details["heavy"].isTrue();
    table.hasNoKernel = table.hasNoKernel || details["no_kernel"].isTrue();
    if (const Json* list = details.find("mix_list"))
        table.list = list->text() == "white"   ? MixList::White
                     : list->text() == "black" ? MixList::Black
                                               : MixList::Gray;
    if (const Json* pattern = details.find("pattern")) table.pattern = patternNamed(pattern->text());
}

void takeRows(const std::vector<const Kernel*>& kernels, const Json& details, const Subject& subject, OpTable& table) {
    takeMarks(details, table);
    for (const Kernel* kernel : kernels) takeMarks(kernel->details, table);
    auto rows = fitted(kernels, details, subject);
    table.hasHiddenRows = !rows;
    if (rows) table.rows = std::move(*rows);
}

void takeFromFile(const std::vector<Kernel>& kernels, const Subject& subject, OpTable& table) {
    std::vector<const Kernel*> core, cpu;
    for (const Kernel& kernel : kernels) (kernel.backend == kAiCpu ? cpu : core).push_back(&kernel);
    table.isListedInFile = true;
    takeRows(core, {}, subject, table);
    if (auto rows = fitted(cpu, {}, subject); rows && !rows->empty()) table.cpuLists.push_back(std::move(*rows));
}

/// A stand-in's row may be only for chips with a float32 matrix unit, or only for the others.
std::vector<const Kernel*> kernelsFor(const OpEntry& entry, const Chip& chip) {
    std::vector<const Kernel*> kernels;
    for (const Kernel& kernel : entry.kernels) {
        if (kernel.details["float32_cube"].asBool().value_or(chip.hasFloat32Cube) == chip.hasFloat32Cube)
            kernels.push_back(&kernel);
    }
    return kernels;
}

const OpEntry* coreEntryIn(const Registry& registry, const Subject& subject, const Chip& chip) {
    const bool isOpen = !std::ranges::all_of(
        subject.ports(), [&](PortRef port) { return subject.query().typeAt(port).shape.isStatic(); });
    const OpEntry* found = nullptr;
    for (const OpEntry& entry : registry.entriesOf(subject.op())) {
        if (entry.backend != kAiCore || !(entry.domain.empty() || entry.domain == chip.folder)) continue;
        if (isOpen || !entry.details["for_open_shapes"].isTrue()) found = &entry;
    }
    return found;
}

const Registry& standIns() {
    static const std::shared_ptr<const Registry> kOurs = loadRegistry(kStandIns);
    return *kOurs;
}

void takeFromAiCore(const OpEntry& entry, const Subject& subject, const Chip& chip, OpTable& table) {
    table.takesOpenShapes = entry.details["open_shapes"].asBool().value_or(true);
    table.takesOpenRanks = entry.details["open_ranks"].asBool().value_or(true);
    table.isCheckedByCode = entry.details["checked_by_code"].isTrue();
    if (!entry.kernels.empty()) return takeRows(kernelsFor(entry, chip), entry.details, subject, table);

    // The op's own code works its rows out. Its marks are still the installation's.
    const OpEntry* standIn = coreEntryIn(standIns(), subject, chip);
    table.hasHiddenRows = !standIn;
    if (standIn) takeRows(kernelsFor(*standIn, chip), standIn->details, subject, table);
    table.hasStandIns = standIn != nullptr;
    table.isHeavy = false;
    table.list = MixList::Gray;
    takeMarks(entry.details, table);
}

/// As rows, of which each port's dtypes are read apart.
std::vector<Kernel> cpuRowsOf(const OpEntry& entry, const Subject& subject) {
    std::vector<const Kernel*> kernels;
    for (const Kernel& kernel : entry.kernels) kernels.push_back(&kernel);
    auto rows = fitted(kernels, entry.details, subject);
    // An entry that lists no dtypes is not checked.
    return rows && !rows->empty() ? std::move(*rows) : std::vector{subject.asWritten(kAiCpu)};
}

void takeFromRegistry(const Registry& registry, const Subject& subject, const Chip& chip, OpTable& table) {
    if (const OpEntry* core = coreEntryIn(registry, subject, chip)) takeFromAiCore(*core, subject, chip, table);
    for (const OpEntry& entry : registry.entriesOf(subject.op())) {
        if (entry.backend == kAiCpu) table.cpuLists.push_back(cpuRowsOf(entry, subject));
    }
    table.hasStandIns = table.hasStandIns || registry.details.find("assumed");
    table.isCpuKnown = !registry.details["lacks_ai_cpu"].isTrue();
}

}  // namespace

bool serves(const Registry& registry, const Chip& chip) {
    const Json::Array& socs = registry.details["choices"]["soc"].items();
    return socs.empty() || std::ranges::count(socs, chip.soc, &Json::text) > 0;
}

OpTable tableFor(const Subject& subject, const Setting& setting) {
    OpTable table;
    if (const std::vector<Kernel>* listed = setting.listedKernels(subject.op())) {
        takeFromFile(*listed, subject, table);
    } else {
        const Chip& chip = chipIn(setting.options);
        takeFromRegistry(serves(setting.registry, chip) ? setting.registry : standIns(), subject, chip, table);
    }
    table.list = mixListOf(subject.op(), table.list, setting.options);
    if (table.pattern == Pattern::None || !table.isHeavy) return table;
    // Only a heavy op can choose a tiled row by itself.
    std::vector<Kernel> tiled;
    for (const Symbol format : heavyFormats()) {
        for (const Kernel& row : table.rows) {
            if (auto other = rowInFormat(table.pattern, subject, row, format)) tiled.push_back(std::move(*other));
        }
    }
    table.rows.insert(table.pattern == Pattern::FormatAgnostic ? table.rows.begin() : table.rows.end(), tiled.begin(),
                      tiled.end());
    table.pattern = Pattern::None;
    return table;
}

std::vector<Kernel> rowsWith(const OpTable& table, const Subject& subject, Symbol format) {
    std::vector<Kernel> rows = table.rows;
    if (table.pattern == Pattern::None) return rows;
    for (const Kernel& row : table.rows) {
        if (auto other = rowInFormat(table.pattern, subject, row, format)) rows.push_back(std::move(*other));
    }
    return rows;
}

}  // namespace kernelscope::cann
