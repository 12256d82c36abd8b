#include "engine/frameworks/pytorch/policy/attention_call.h"

#include <algorithm>
#include <cmath>

#include "engine/base/text.h"
#include "engine/frameworks/pytorch/promotion.h"

namespace kernelscope::pytorch {
namespace {

constexpr std::string_view kSource = "sdp_utils.cpp", kShared = "sdp_utils_cpp.h";

constexpr Rule kOff{"pytorch.attention-off", "it is turned off", "torch.nn.attention.sdpa_kernel"};
constexpr Rule kRank{"pytorch.attention-rank", "query, key and value must have 4 dimensions, not {ranks}", kShared};
constexpr Rule kBatch{"pytorch.attention-batch", "query, key and value must have one batch size, not {sizes}", kShared};
constexpr Rule kHeads{"pytorch.attention-heads", "it cannot take {sizes} heads for query, key and value", kShared};
constexpr Rule kNoGroups{"pytorch.attention-no-groups",
                         "in this release it has no grouped-query attention, and the heads number {sizes}", kSource};
constexpr Rule kStride{"pytorch.attention-stride", "the last stride of the {tensor} is {stride}, not 1", kShared};
constexpr Rule kEmpty{"pytorch.attention-empty", "a sequence is empty", kShared};
constexpr Rule kDType{"pytorch.attention-dtype", "it takes {dtypes}, not {dtype}", kSource};
constexpr Rule kMask{"pytorch.attention-mask", "it takes no mask", kShared};
constexpr Rule kMaskShape{"pytorch.attention-mask-shape",
                          "the mask must have 2 or 4 dimensions that broadcast, and it is {shape}", kShared};
constexpr Rule kMaskGradient{"pytorch.attention-mask-gradient", "the mask needs a gradient", kShared};
constexpr Rule kDropout{"pytorch.attention-dropout", "it has no dropout on the CPU", kShared};
constexpr Rule kDropoutSteps{"pytorch.attention-dropout-steps", "its dropout must be a multiple of 1/16", kSource};
constexpr Rule kHeadSizesDiffer{"pytorch.attention-head-sizes",
                                "query, key and value must have one head size, not {sizes}", kSource};
constexpr Rule kHeadTooLarge{"pytorch.attention-head-limit", "its head size is at most {limit}, not {size}", kSource};
constexpr Rule kHeadMultiple{"pytorch.attention-head-multiple",
                             "its head size must be a multiple of {step}, not {size}", kSource};
constexpr Rule kHeadInTraining{"pytorch.attention-head-training",
                               "on this device it has no backward pass for the head sizes {sizes}", kSource};
constexpr Rule kCapability{"pytorch.attention-capability", "it needs a compute capability of at least 8.0", kSource};
constexpr Rule kNotSquare{"pytorch.attention-not-square",
                          "with is_causal, query and key must have one length, not {query} and {key}", kSource};
constexpr Rule kOffset{"pytorch.attention-offset", "the storage offsets must be multiples of {step} elements", kSource};
constexpr Rule kSingle{"pytorch.attention-single", "it takes no key of length 1, nor such a query with dropout",
                       kSource};
constexpr Rule kTooMany{"pytorch.attention-too-many", "batch and heads must each be at most 65,535", kSource};

using Refusal = std::optional<Reason>;

Refusal unless(bool holds, const Rule& rule, std::vector<Arg> args = {}) {
    return holds ? Refusal() : Reason{&rule, std::nullopt, std::move(args)};
}

class Checks {
public:
    Checks(AttentionCall call, const Options& options) : m_call(std::move(call)), m_options(options) {
        if (options.isOlderRelease || m_call.query.rank() != 3 || m_call.key.rank() != 3 || m_call.value.rank() != 3)
            return;
        for (Shape* shape : {&m_call.query, &m_call.key, &m_call.value}) shape->dims.insert(shape->dims.begin(), 1);
        while (m_call.mask && m_call.mask->rank() < 4) m_call.mask->dims.insert(m_call.mask->dims.begin(), 1);
    }

    Refusal of(Symbol backend) const {
        using C = Checks;
        if (backend == kFlash && m_options.device == kCpu) {
            return first({&C::noDropout, &C::rank, &C::heads, &C::maskShape, &C::oneHeadSize, &C::lengths, &C::strides,
                          &C::anyFloat});
        }
        if (backend == kFlash) {
            return first({&C::rank, &C::noMask, &C::oneHeadSize, &C::flashHeadLimit, &C::ampere, &C::flashBackward,
                          &C::square, &C::half, &C::heads, &C::lengths, &C::stridesUnlessSingle});
        }
        if (backend == kEfficient) {
            return first({&C::rank, &C::alignedHeads, &C::alignedOffsets, &C::lengths, &C::strides, &C::efficientHeads,
                          &C::efficientDType});
        }
        if (backend != kCudnn) return {};
        return first({&C::rank, &C::half, &C::maskShape, &C::ampere, &C::dropoutSteps, &C::lengths,
                      &C::stridesUnlessSingle, &C::cudnnHeads, &C::cudnnSizes, &C::cudnnBackward});
    }

private:
    Refusal first(std::initializer_list<Refusal (Checks::*)() const> checks) const {
        for (const auto check : checks) {
            if (Refusal refusal = (this->*check)()) return refusal;
        }
        return {};
    }

    std::array<Dim, 3> sizes(int axis) const {
        return {sizeAt(m_call.query, axis), sizeAt(m_call.key, axis), sizeAt(m_call.value, axis)};
    }
    Arg sizesArg(int axis) const {
        const auto [query, key, value] = sizes(axis);
        return {"sizes", fmt::format("{}, {} and {}", query, key, value)};
    }
    bool areEqual(int axis) const { return std::ranges::count(sizes(axis), sizes(axis)[0]) == 3; }
    Dim headSize() const { return sizes(-1)[0]; }
    Dim valueSize() const { return sizes(-1)[2]; }
    int capability() const { return m_options.capability; }

    Refusal rank() const {
        const std::size_t query = m_call.query.rank(), key = m_call.key.rank(), value = m_call.value.rank();
        return unless(query == 4 && key == 4 && value == 4, kRank,
                      {{"ranks", fmt::format("{}, {} and {}", query, key, value)}});
    }

    Refusal headsWith(bool groups, bool keyLikeValue) const {
        if (!areEqual(0)) return unless(false, kBatch, {sizesArg(0)});
        const auto [query, key, value] = sizes(1);
        if (m_call.groupsHeads && groups) {
            const bool divide = key > 0 && value > 0 && query % key == 0 && query % value == 0;
            return unless(divide && (key == value || !keyLikeValue), kHeads, {sizesArg(1)});
        }
        const bool broadcast = !m_options.isOlderRelease && key == 1 && value == 1;
        return unless(areEqual(1) || broadcast, m_call.groupsHeads ? kNoGroups : kHeads, {sizesArg(1)});
    }
    Refusal heads() const { return headsWith(true, true); }
    Refusal efficientHeads() const { return headsWith(!m_options.isOlderRelease, true); }
    Refusal cudnnHeads() const { return headsWith(true, false); }

    Refusal stridesFrom(std::size_t first) const {
        constexpr std::array kNames{"query", "key", "value", "mask"};
        for (std::size_t index = first; index < (m_options.device == kCpu || !m_call.mask ? 3 : 4); ++index) {
            const std::int64_t stride = m_call.lastStrides[index];
            if (stride != 1) return unless(false, kStride, {{"tensor", Symbol(kNames[index])}, {"stride", stride}});
        }
        return {};
    }
    Refusal strides() const { return stridesFrom(0); }
    Refusal stridesUnlessSingle() const { return stridesFrom(headSize() == 1 ? 3 : 0); }
    Refusal lengths() const { return unless(sizes(2)[0] != 0 && sizes(2)[1] != 0, kEmpty); }

    Refusal takes(bool holds, std::string dtypes) const {
        return unless(holds, kDType, {{"dtypes", std::move(dtypes)}, {"dtype", m_call.dtype}});
    }
    Refusal anyFloat() const { return takes(isFloat(m_call.dtype), "float16, bfloat16, float32 or float64"); }
    Refusal half() const {
        return capability() >= 80 ? takes(isHalf(m_call.dtype), "float16 or bfloat16")
                                  : takes(m_call.dtype == DType::Float16, "float16");
    }
    Refusal efficientDType() const {
        return takes(m_call.dtype == DType::Float32 || !half(),
                     capability() >= 80 ? "float16, bfloat16 or float32" : "float16 or float32 below capability 8.0");
    }

    Refusal noMask() const { return unless(!m_call.mask, kMask); }
    Refusal maskShape() const {
        if (!m_call.mask) return {};
        if (m_call.maskNeedsGradient) return unless(false, kMaskGradient);
        const Shape& mask = *m_call.mask;
        const auto fits = [&mask](int axis, Dim size) { return sizeAt(mask, axis) == size || sizeAt(mask, axis) == 1; };
        return unless((mask.rank() == 2 || mask.rank() == 4) && fits(-1, sizes(2)[1]) && fits(-2, sizes(2)[0]) &&
                          fits(-3, sizes(1)[0]) && fits(-4, sizes(0)[0]),
                      kMaskShape, {{"shape", mask}});
    }

    Refusal noDropout() const { return unless(m_call.dropout <= 0, kDropout); }
    Refusal dropoutSteps() const {
        return unless(m_options.isOlderRelease || m_call.dropout * 16 == std::floor(m_call.dropout * 16),
                      kDropoutSteps);
    }
    Refusal ampere() const { return unless(capability() >= 80, kCapability); }
    Refusal square() const {
        const auto [query, key, value] = sizes(2);
        return unless(!m_call.isCausal || query == key, kNotSquare, {{"query", query}, {"key", key}});
    }

    Refusal oneHeadSize() const { return unless(areEqual(-1), kHeadSizesDiffer, {sizesArg(-1)}); }
    Refusal headLimit(Dim limit) const {
        const Dim size = std::max(headSize(), valueSize());
        return unless(size <= limit, kHeadTooLarge, {{"limit", limit}, {"size", size}});
    }
    Refusal headMultiple(Dim step) const {
        const Dim size = headSize() % step == 0 ? valueSize() : headSize();
        return unless(size % step == 0, kHeadMultiple, {{"step", step}, {"size", size}});
    }
    Refusal flashHeadLimit() const { return headLimit(256); }
    Refusal flashBackward() const {
        const bool hasLittleMemory = (capability() >= 86 && capability() <= 89) || capability() >= 120;
        const bool fits = headSize() <= 192 || (headSize() > 224 && m_call.dropout <= 0);
        return unless(!m_options.training || !hasLittleMemory || fits, kHeadInTraining, {sizesArg(-1)});
    }

    /// What tensor cores load at once.
    Dim alignment() const {
        if (isHalf(m_call.dtype)) return capability() >= 70 ? 8 : 1;
        return capability() >= 80 ? 4 : 1;
    }
    Refusal alignedHeads() const { return headMultiple(alignment()); }
    Refusal alignedOffsets() const {
        const auto isAligned = [this](std::int64_t offset) { return offset % alignment() == 0; };
        return unless(
            m_options.isOlderRelease || capability() < 80 || std::ranges::all_of(m_call.storageOffsets, isAligned),
            kOffset, {{"step", alignment()}});
    }

    bool hasWideCudnn() const { return capability() == 90 || (capability() / 10 == 10 && !m_options.isOlderRelease); }
    bool isLatentAttention() const { return headSize() == 192 && valueSize() == 128; }
    Refusal cudnnSizes() const {
        if (sizes(0)[0] > 65535 || sizes(1)[0] > 65535) return unless(false, kTooMany);
        const bool isWide = hasWideCudnn() || (capability() / 10 == 10 && isLatentAttention());
        if (Refusal refusal = headLimit(isWide ? 256 : 128)) return refusal;
        if (Refusal refusal = headMultiple(8)) return refusal;
        return unless(sizes(2)[1] != 1 && (sizes(2)[0] != 1 || m_call.dropout == 0), kSingle);
    }
    Refusal cudnnBackward() const {
        const bool fits = !headLimit(128) || isLatentAttention() || (headSize() == 256 && valueSize() == 256);
        return unless(!m_options.training || m_options.isOlderRelease || fits, kHeadInTraining, {sizesArg(-1)});
    }

    AttentionCall m_call;
    const Options& m_options;
};

}  // namespace

std::vector<Symbol> attentionBackends(const Options& options) {
    if (options.device == kCpu) return {kFlash, kMath};
    const int major = options.capability / 10;
    if (major == 9 || major == 10) return {kCudnn, kFlash, kEfficient, kMath};
    return {kFlash, kEfficient, kMath, kCudnn};
}

std::optional<Reason> refusalBy(Symbol backend, const AttentionCall& call, const Options& options) {
    return options.isOff(backend) ? Reason{&kOff} : Checks(call, options).of(backend);
}

Symbol chosenBackend(const AttentionCall& call, const Options& options) {
    for (const Symbol backend : attentionBackends(options)) {
        if (!refusalBy(backend, call, options)) return backend;
    }
    return {};
}

Dim sizeAt(const Shape& shape, int axis) {
    const auto index = axis < 0 ? std::ssize(shape.dims) + axis : axis;
    return index >= 0 && index < std::ssize(shape.dims) ? shape[index] : 1;
}

}  // namespace kernelscope::pytorch
