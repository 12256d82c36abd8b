#include "engine/frameworks/onnx/session/real_run.h"

#include <fstream>
#include <map>
#include <set>

#include "engine/base/text.h"
#include "engine/frameworks/onnx/ops/types.h"
#include "engine/frameworks/onnx/reader/parsed_model.h"
#include "engine/frameworks/onnx/records/profile.h"
#include "engine/frameworks/onnx/session/asking.h"
#include "engine/frameworks/onnx/session/graph_queries.h"
#include "engine/frameworks/onnx/session/value_pairs.h"
#include "engine/run/evaluation.h"
#include "engine/run/feeder.h"
#include "engine/session/session_times.h"

namespace kernelscope::onnxruntime {
namespace {

namespace fs = std::filesystem;

/// The median of these leaves out the first run's allocations.
constexpr int kTimedRuns = 5;

/// Tensors that the probe wrote to a file.
class Outputs {
public:
    Outputs() = default;
    Outputs(const fs::path& file, const std::vector<std::string>& names, const Json& places)
        : m_file(Input::open(file)) {
        for (std::size_t index = 0; index < names.size(); ++index)
            m_places.emplace(names[index], places.items().at(index));
    }

    /// No tensor for a sequence, strings, or a name that was not asked for.
    Tensor operator[](const std::string& name) const {
        const auto found = m_places.find(name);
        if (found == m_places.end() || found->second.isNull()) return {};
        const Json& place = found->second;
        const std::string_view bytes =
            m_file.bytes.substr(place["offset"].asInt().value(), place["size"].asInt().value());
        return Tensor::fromBytes(dtypeOfOnnxCode(place["type"].asInt().value()), Shape(place["shape"].asInts().value()),
                                 bytes.data(), bytes.size());
    }

private:
    Input m_file;
    std::map<std::string, Json> m_places;
};

/// More outputs for a saved model, and the nodes that undo their layouts. Protobuf merges messages that follow each
/// other, so it is appended to the file's bytes.
class Exposure {
public:
    void add(const std::string& name, bool isOutputAlready) {
        if (!m_known.insert(name).second) return;
        names.push_back(name);
        if (!isOutputAlready) m_addition.mutable_graph()->add_output()->set_name(name);
    }

    /// Gives the name of the value in its written layout; empty if that cannot be had.
    std::string addInPlainLayout(const std::string& name, Symbol format, const Shape& shape, bool isOutputAlready) {
        if (format == kDefaultFormat) {
            add(name, isOutputAlready);
            return name;
        }
        if (format == kPermuted || shape.rank() < 3 || (format == kBlocked && shape.rank() != 4)) return {};
        onnx::NodeProto& node = *m_addition.mutable_graph()->add_node();
        node.add_input(name);
        node.add_output(name + "/in the written layout");
        onnx::AttributeProto& attribute = *node.add_attribute();
        if (format == kBlocked) {
            node.set_op_type("ReorderOutput");
            node.set_domain("com.microsoft.nchwc");
            attribute.set_name("channels");
            attribute.set_type(onnx::AttributeProto::INT);
            attribute.set_i(shape[1]);
        } else {
            node.set_op_type("Transpose");
            attribute.set_name("perm");
            attribute.set_type(onnx::AttributeProto::INTS);
            const auto last = static_cast<std::int64_t>(shape.rank()) - 1;
            for (std::int64_t axis = 0; axis <= last; ++axis)
                attribute.add_ints(axis == 1 ? last : std::max<std::int64_t>(axis - 1, 0));
        }
        add(node.output(0), false);
        return node.output(0);
    }

    void appendTo(const fs::path& model) const {
        std::ofstream file(model, std::ios::binary | std::ios::app);
        if (!m_addition.SerializePartialToOstream(&file) || !file.flush())
            throw Error({.file = model.string(), .cause = "there is no room for the model"});
    }

    std::vector<std::string> names;

private:
    std::set<std::string> m_known;
    onnx::ModelProto m_addition;
};

/// ONNX Runtime turns int8 activations into uint8 ones by adding 128.
Tensor asDeclared(const Tensor& actual, DType declared) {
    if (declared != DType::Int8 || actual.dtype() != DType::UInt8) return actual;
    Tensor shifted = Tensor::fromBytes(declared, actual.shape(), actual.data(), actual.byteCount());
    for (std::byte& byte : std::span(shifted.mutableData(), shifted.byteCount())) byte ^= std::byte{0x80};
    return shifted;
}

class RealRun {
public:
    RealRun(const Analysis& analysis, const RunRequest& request, Progress& progress)
        : m_analysis(analysis),
          m_request(request),
          m_progress(progress),
          m_probe(*analysis.document, progress),
          m_written(m_probe.skeleton().graph),

          m_plan(planRunInRuntime(analysis)) {}

    std::vector<Tensor> outputs() {
        RunResult unwanted;
        writeInputs(unwanted);
        Exposure exposure;
        for (const Value output : m_written.outputs) exposure.add(m_written.nameInModel(output), true);
        const Outputs given = ask({}, exposure.names, "final");
        std::vector<Tensor> tensors;
        for (const Value output : m_written.outputs) tensors.push_back(given[m_written.nameInModel(output)]);
        return tensors;
    }

    RunResult run() {
        m_session = askLibrary(*m_analysis.document, m_probe, Depth::Trial, m_progress);
        if (m_session.failure) refuse("the runtime cannot load the model", m_session.failure->message);
        RunResult result{.ranIn = m_session.origin};
        writeInputs(result);
        chooseOps();
        const auto draws = std::ranges::find_if(m_plan.ops, [this](NodeId op) { return isRandom(m_written[op]); });
        if (draws != m_plan.ops.end()) {
            result.notes.push_back(fmt::format("{} draws random numbers, so from there on any two runs differ.",
                                               printable(m_written[*draws].name)));
        }
        m_progress.step("Timing the session", 0, 3);
        timeSession(result);
        m_progress.step("Running without optimisation", 1, 3);
        try {
            runUnoptimised();
        } catch (const Error& error) {
            result.notes.push_back("There is nothing to compare with, since without optimisation " +
                                   error.diagnostic().cause);
        }
        m_progress.step("Running the optimised graph", 2, 3);
        runOptimised();
        for (const NodeId op : m_ops) result.nodes.push_back(nodeRun(op));
        for (const Value output : m_written.outputs) {
            const std::string name = m_written.nameInModel(output);
            const TensorPair pair{m_unoptimised[name], m_final[name]};
            if (!pair.selected) continue;
            result.outputs.push_back(pair.declared ? RunOutput{name, pair, compare(pair.declared, pair.selected)}
                                                   : RunOutput{name, {pair.selected, pair.selected}});
        }
        return result;
    }

private:
    [[noreturn]] void refuse(std::string_view what, std::string_view message, std::string hint = {}) const {
        const Document& document = *m_analysis.document;
        throw Error({.file = document.path.empty() ? document.name : document.path.string(),
                     .cause = fmt::format("{}: {}", what, printable(message)),
                     .hint = std::move(hint)});
    }

    void writeInputs(RunResult& result) {
        for (const NodeId id : m_written.sources()) {
            if (m_written[id].kind != NodeKind::Input && m_request.recipes.contains(m_written[id].name))
                refuse("the runtime takes other values only for inputs, not for a weight", m_written[id].name);
        }
        const Feeder feeder(m_analysis, m_plan, m_request);
        for (const Feed& feed : m_plan.feeds) {
            if (runDType(feed.type.dtype) == DType::Unknown) refuse("only tensors of numbers can be fed", feed.name);
            const Tensor tensor = feeder.make(feed.value);
            const fs::path file = m_probe.scratch() / fmt::format("input{}", m_inputs.size());
            writeFileAtomically(file, std::string_view(tensor.data<char>(), tensor.byteCount()));
            m_inputs.push_back(Json()
                                   .set("name", m_written.nameInModel(feed.value))
                                   .set("type", onnxCodeOf(tensor.dtype()))
                                   .set("shape", Json::arrayOf(tensor.shape().dims))
                                   .set("file", file.string()));
        }
        m_sizes = feeder.sizes();
        result.notes = feeder.notes();
        if (const std::size_t missing = m_probe.skeleton().missingWeights; missing > 0)
            result.notes.push_back(
                fmt::format("Zeros stand in for {} that the model lacks.", counted(missing, "weight")));
    }

    void chooseOps() {
        double bytes = 0;
        for (const NodeId op : m_plan.ops) {
            if (!m_request.ops.empty() && std::ranges::count(m_request.ops, op) == 0) continue;
            m_ops.push_back(op);
            const TensorType& type = m_analysis.graph.typeOf({op});
            bytes += bytesOf(type.dtype, resolved(type.shape, m_sizes)).value_or(0);
        }
        // The runtime holds them all at once, and each pass writes them to a file.
        if (const std::int64_t available = availableMemory(); 3 * bytes > available) {
            refuse("the tensors would not fit in memory", bytesText(std::min(bytes, 0x1p62)),
                   "Run fewer nodes, or make the batch smaller.");
        }
    }

    Outputs ask(Question question, const std::vector<std::string>& names, std::string_view file, int times = 1) {
        const fs::path into = m_probe.scratch() / file;
        question.saves = question.verbose = false;
        question.threads = m_request.threads;
        question.run = Json()
                           .set("inputs", m_inputs)
                           .set("outputs", Json::arrayOf(names))
                           .set("into", into.string())
                           .set("times", times);
        const Answer answer = m_probe.ask(question);
        if (!answer.error.empty()) {
            refuse("the runtime fails", answer.error,
                   answer.failedToRun ? "Made-up values may not suit the model: give it real inputs." : "");
        }
        m_profile = answer.profile;
        return {into, names, answer.outputs};
    }

    void timeSession(RunResult& result) {
        Exposure outputs;
        for (const Value output : m_written.outputs) outputs.add(m_written.nameInModel(output), true);
        m_final = ask({.profiles = true}, outputs.names, "final", kTimedRuns);
        const SessionTimes times =
            joinTimes(readOnnxRuntimeTrace(Input::open(m_profile), m_progress), m_session, m_written);
        result.seconds = times.total / 1e6;
        for (const NodeId id : m_session.graph.ops())
            m_seconds[m_session.lineage.of(id).chief] += times.microseconds[indexOf(id)].value_or(0) / 1e6;
    }

    /// Only what a node of the optimised graph gives can be compared.
    void runUnoptimised() {
        Exposure exposure;
        for (const Value output : m_written.outputs) exposure.add(m_written.nameInModel(output), true);
        for (const NodeId op : m_ops) {
            for (const auto& [written, running] : valuesOf(op)) exposure.add(m_written.nameInModel(written), false);
        }
        exposure.appendTo(m_probe.skeleton().file);
        m_unoptimised = ask({.level = "disabled", .onCpuAlone = true}, exposure.names, "unoptimised");
    }

    /// More outputs in the model would stand in the way of fusions. In the saved graph they change nothing.
    void runOptimised() {
        Exposure exposure;
        const Graph& graph = m_session.graph;
        for (const NodeId op : m_ops) {
            for (const auto& [written, running] : valuesOf(op)) {
                const Tensor declared = m_unoptimised[m_written.nameInModel(written)];
                if (!declared) continue;
                m_namesInSaved[{op, written.output}] = exposure.addInPlainLayout(
                    graph.nameInModel(running), m_session.lineage.of(running.node).formats[running.output],
                    declared.shape(), std::ranges::count(graph.outputs, running) > 0);
            }
        }
        if (exposure.names.empty()) return;
        exposure.appendTo(m_probe.savedFile());
        m_optimised = ask({.model = m_probe.savedFile(), .level = "disabled"}, exposure.names, "optimised");
    }

    /// The op's outputs that exist in the optimised graph, with the value that holds each there.
    std::vector<std::pair<Value, Value>> valuesOf(NodeId op) const {
        std::map<std::uint32_t, std::pair<Value, Value>> byOutput;
        for (const NodeId id : m_session.lineage.fateOf(op).launches) {
            const Descent& descent = m_session.lineage.of(id);
            if (m_written[op].subgraph != 0 || m_session.graph[id].subgraph != 0) continue;
            for (std::uint32_t output = 0; output < descent.holds.size(); ++output) {
                const Value held = descent.holds[output];
                if (held.node == op) byOutput[held.output] = {held, {id, output}};
            }
        }
        std::vector<std::pair<Value, Value>> values;
        for (const auto& [output, pair] : byOutput) values.push_back(pair);
        return values;
    }

    NodeRun nodeRun(NodeId op) {
        m_progress.step("Comparing");
        std::vector<Tensor> declared, selected;
        for (const auto& [written, running] : valuesOf(op)) {
            const Tensor reference = m_unoptimised[m_written.nameInModel(written)];
            const Tensor actual = m_optimised[m_namesInSaved[{op, written.output}]];
            // A value that an optimiser transposed, and whose layout we cannot tell, is no error.
            if (!reference || !actual || reference.shape() != actual.shape()) continue;
            declared.push_back(reference);
            selected.push_back(roundedTo(asDeclared(actual, reference.dtype()), reference.dtype()));
        }
        NodeRun run{.op = op, .total = compare(declared, selected), .seconds = m_seconds[op]};
        std::int64_t bytes = 0;
        for (const Tensor& tensor : declared) bytes += 2 * tensor.byteCount();
        if (op != m_request.watched && m_keptBytes + bytes > m_request.keptBytes) return run;
        m_keptBytes += bytes;
        for (std::size_t index = 0; index < declared.size(); ++index)
            run.outputs.push_back({declared[index], selected[index]});
        return run;
    }

    const Analysis& m_analysis;
    const RunRequest& m_request;
    Progress& m_progress;
    Probe m_probe;
    const Graph& m_written;
    Session m_session;
    RunPlan m_plan;
    DimSizes m_sizes;
    Json::Array m_inputs;
    std::vector<NodeId> m_ops;
    fs::path m_profile;
    Outputs m_final, m_unoptimised, m_optimised;
    std::map<std::pair<NodeId, std::uint32_t>, std::string> m_namesInSaved;
    std::map<NodeId, double> m_seconds;
    std::int64_t m_keptBytes = 0;
};

}  // namespace

RunResult runInRuntime(const Analysis& analysis, const RunRequest& request, Progress& progress) {
    try {
        return RealRun(analysis, request, progress).run();
    } catch (const KernelError& error) {
        throw Error({.cause = error.what()});
    }
}

std::vector<Tensor> outputsInRuntime(const Analysis& analysis, const RunRequest& request, Progress& progress) {
    try {
        return RealRun(analysis, request, progress).outputs();
    } catch (const KernelError& error) {
        throw Error({.cause = error.what()});
    }
}

}  // namespace kernelscope::onnxruntime
