#include "engine/run/feeder.h"

#include <algorithm>
#include <set>

#include "engine/base/text.h"
#include "engine/graph/stored_data.h"
#include "engine/run/comparison.h"
#include "engine/run/evaluation.h"
#include "engine/run/tensor_files.h"
#include "kernels/movement/movement.h"

namespace kernelscope {
namespace {

using Kind = TensorRecipe::Kind;

std::string namesOf(const std::vector<std::string>& names, std::string_view noun) {
    return names.size() > 3 ? counted(names.size(), noun) : listed(names);
}

/// NumPy makes float64 and int64 unless told otherwise, so a file may be of another dtype if its values carry over.
Tensor inDType(const Tensor& tensor, DType dtype, const std::function<Error(std::string)>& refusal) {
    if (dtype == DType::Unknown || tensor.dtype() == dtype) return tensor;
    // NumPy has no bfloat16: such arrays travel as their bits.
    if (dtype == DType::BFloat16 && tensor.dtype() == DType::UInt16) {
        return Tensor::fromBytes(dtype, tensor.shape(), tensor.data(), tensor.byteCount());
    }
    Tensor result = roundedTo(tensor, dtype);
    const Deviation loss = compare(tensor, result);
    if (loss.breaks() || (loss.any() && !(isFloat(dtype) && isFloat(tensor.dtype())))) {
        throw refusal(
            fmt::format("its {} value {} does not fit {}", tensor.dtype(), tensor.textAt(*loss.worst), dtype));
    }
    return result;
}

}  // namespace

Feeder::Feeder(const Analysis& analysis, const RunPlan& plan, const RunRequest& request)
    : m_analysis(analysis), m_plan(plan), m_request(request) {
    std::vector<std::string_view> names;
    for (const Feed& feed : plan.feeds) {
        names.push_back(feed.name);
        m_feeds[{feed.value.node, feed.value.output}] = &feed;
        if (const TensorRecipe& recipe = recipeOf(feed); recipe.kind == Kind::File)
            m_files[&feed] = readFile(feed, recipe.text);
    }
    for (const auto& [name, recipe] : request.recipes) {
        const NodeId node = analysis.graph.find(name);
        if (std::ranges::count(names, name) > 0 || (node != NodeId::None && analysis.graph[node].isSource())) continue;
        const std::string guess = didYouMean(name, names);
        throw Error({.cause = fmt::format("the run has no input called \"{}\"", printable(name)),
                     .hint = guess.empty() && !names.empty() ? fmt::format("Its first is \"{}\".", printable(names[0]))
                                                             : guess});
    }
}

const TensorRecipe& Feeder::recipeOf(const Feed& feed) const {
    static const TensorRecipe kOwn;
    const auto found = m_request.recipes.find(feed.name);
    return found == m_request.recipes.end() ? kOwn : found->second;
}

bool Feeder::usesOwnValues(const Feed& feed) const { return feed.hasOwnValues && recipeOf(feed).kind == Kind::Own; }

Tensor Feeder::readFile(const Feed& feed, const std::string& path) {
    const auto refusal = [&](std::string cause) {
        return Error({.file = path, .place = "as " + printable(feed.name), .cause = std::move(cause)});
    };
    if (path.empty()) throw refusal("no file is named");
    const Tensor tensor = readTensorNamed(Input::open(path), feed.name);
    const Shape& declared = feed.type.shape;
    if (tensor.size() == 1 && declared.elements()) {
        if (declared.elements() != 1) m_repeated.push_back(printable(feed.name));
        return kernels::broadcastTo(inDType(tensor.reshaped({}), runDType(feed.type.dtype), refusal), declared);
    }
    bool fits = !declared.ranked || declared.rank() == tensor.rank();
    for (std::size_t axis = 0; fits && axis < declared.rank(); ++axis) {
        const Dim size = tensor.shape()[axis];
        if (isKnown(declared[axis])) fits = declared[axis] == size;
        if (declared[axis] < kUnknownDim) m_sizes.emplace(declared[axis], size);
    }
    if (!fits)
        throw refusal(fmt::format("its shape is {}, but the graph declares {}", toText(tensor.shape()),
                                  printable(toText(declared))));
    return inDType(tensor, runDType(feed.type.dtype), refusal);
}

Tensor Feeder::make(Value value) const {
    const Feed& feed = *m_feeds.at({value.node, value.output});
    if (const auto file = m_files.find(&feed); file != m_files.end()) return file->second;
    if (feed.type.dtype == DType::Unknown || !feed.type.shape.ranked) {
        throw Error({.place = printable(feed.name),
                     .cause = "its dtype or rank is not known, so no values can be made for it",
                     .hint = "Give it a tensor file."});
    }
    const SampleRequest sample{feed.name, runDType(feed.type.dtype), resolved(feed.type.shape, m_sizes),
                               feed.kind != NodeKind::Input && feed.kind != NodeKind::Op, m_request.seed};
    return usesOwnValues(feed) ? loadTensorData(*m_analysis.graph[value.node].data, sample)
                               : makeSample(recipeOf(feed), sample);
}

std::size_t Feeder::randomWeights() const {
    return std::ranges::count_if(m_plan.feeds, [this](const Feed& feed) {
        return feed.kind == NodeKind::Weight && recipeOf(feed).kind == Kind::Own && !usesOwnValues(feed);
    });
}

std::vector<std::string> Feeder::notes() const {
    std::vector<std::string> inputs;
    std::vector<std::string> weights;
    std::set<std::string> dims, unchecked;
    for (const Feed& feed : m_plan.feeds) {
        if (const TensorData* data = m_analysis.graph[feed.value.node].data.get();
            usesOwnValues(feed) && data->seal && !data->seal->trusted()) {
            unchecked.insert(printable(data->file.filename().string()));
        }
        if (m_files.contains(&feed) || usesOwnValues(feed)) continue;
        if (recipeOf(feed).kind == Kind::Own) {
            (feed.kind == NodeKind::Input || feed.kind == NodeKind::Op ? inputs : weights)
                .push_back(printable(feed.name));
        }
        for (const Dim dim : feed.type.shape.dims) {
            if (!isKnown(dim) && !m_sizes.contains(dim))
                dims.insert(dim == kUnknownDim ? "?" : printable(nameOfDim(dim)));
        }
    }
    std::vector<std::string> notes;
    if (!inputs.empty())
        notes.push_back(
            fmt::format("Random values (seed {}) were fed to {}.", m_request.seed, namesOf(inputs, "input")));
    if (!weights.empty()) {
        notes.push_back(
            fmt::format("The file gives no values for {}, so random ones stand in.", namesOf(weights, "weight")));
    }
    if (!unchecked.empty()) {
        notes.push_back(
            fmt::format("The graph file holds no checksums, so {} is taken to be unchanged since it was saved.",
                        namesOf({unchecked.begin(), unchecked.end()}, "file")));
    }
    if (!m_repeated.empty()) {
        notes.push_back(fmt::format("A file's single element was repeated to fill {}.", namesOf(m_repeated, "input")));
    }
    if (!dims.empty()) {
        notes.push_back(fmt::format("Sizes that are not known ({}) were taken as 1.",
                                    namesOf({dims.begin(), dims.end()}, "dimension")));
    }
    return notes;
}

}  // namespace kernelscope
