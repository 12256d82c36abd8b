#include "engine/frameworks/pytorch/records/message_forms.h"

#include <algorithm>

#include "engine/base/text.h"
#include "engine/frameworks/pytorch/fix_code.h"
#include "engine/frameworks/pytorch/promotion.h"
#include "engine/frameworks/pytorch/records/labels.h"
#include "engine/frameworks/pytorch/records/type_names.h"
#include "engine/records/candidate_diagnosis.h"

namespace kernelscope::pytorch {
namespace {

using logs::LogEntry;

bool has(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }
bool isWhole(DType dtype) { return dtype == DType::Bool || isInteger(dtype); }

constexpr std::string_view kFindIt = "Open the exported model with this log to see where the dtype comes from.";

Symbol deviceOfLabel(std::string_view label, const std::vector<LabelUse>& uses) {
    const std::string name = lowered(label);
    for (const Symbol device : {kCuda, kMps, kXpu, kCpu}) {
        if (has(name, lowered(device.view()))) return device;
    }
    const auto isElsewhere = [&uses](const LabelUse& use) { return use.entry->backend != uses[0].entry->backend; };
    return uses.empty() || std::ranges::any_of(uses, isElsewhere) ? Symbol() : uses[0].entry->backend;
}

std::vector<DType> dtypesOf(const LabelUse& use) {
    std::vector<DType> dtypes;
    for (const Json& name : use.entry->details["ports"][use.slot]["dtypes"].items())
        dtypes.push_back(dtypeNamed(name.text()));
    for (const Kernel& kernel : use.slot.empty() ? use.entry->kernels : std::vector<Kernel>())
        dtypes.push_back(kernel.inputs.at(0).dtype);
    return dtypes;
}

std::string castAdvice(DType own, const std::vector<DType>& taken, Symbol device) {
    const bool takesFloats = taken.empty() || std::ranges::count(taken, DType::Float32) > 0;
    if (!takesFloats && std::ranges::all_of(taken, isComplex)) return "It takes only complex tensors.";
    if (!takesFloats) {
        return fmt::format(
            "It computes only on whole numbers, so no other float helps: cast the tensor with {}.",
            std::ranges::count(taken, DType::Bool) > 0 ? ".bool() if it is a mask, or with .long()" : ".long()");
    }
    if (isFloat8(own))
        return "float8 is mostly for storage: cast the tensor to bfloat16, float16 or float32 before it is used.";
    if (isHalf(own)) {
        return fmt::format(
            "Cast its inputs and weights to float32 with .float(){}.",
            device == kCpu || device.empty() ? ", or move the model to a GPU, if it is on the CPU by accident" : "");
    }
    if (isUnsignedInteger(own) && own != DType::UInt8)
        return "Few ops have wide unsigned integers: cast the tensor with .long().";
    if (own == DType::Bool) return "Cast the mask to numbers first, with .long() or .float().";
    if (isComplex(own)) return "Apply it to the real and the imaginary part, or to the magnitude.";
    return "If the tensor holds numbers to compute with, cast it with .float(). If it holds indices or labels, it "
           "was passed in the wrong place, and no cast helps.";
}

/// Labels of releases that we have no registry of still tell that a loss refuses its target.
bool isAboutTarget(std::string_view label, DType dtype) {
    return has(label, "nll_loss") && label.ends_with("_index") && dtype != DType::Int64;
}

std::string differenceText(std::string_view first, DType firstDType, std::string_view second, DType secondDType) {
    std::string text =
        fmt::format("{} is {} and {} is {}, and this op does not promote. ", first, firstDType, second, secondDType);
    if (isFloat8(firstDType) || isFloat8(secondDType))
        return text + "Cast the float8 tensor to the other's dtype before it is used.";
    if (isWhole(secondDType) && !isWhole(firstDType))
        return text +
               "If the integers are quantised weights, dequantise them with their scale: a plain cast gives wrong "
               "numbers.";
    if (isWhole(firstDType) && !isWhole(secondDType)) {
        return text +
               fmt::format(
                   "If the integers are numbers, such as pixels, cast them with .to({}). If they are token ids, they "
                   "belong in an embedding first.",
                   pythonNameOf(secondDType));
    }
    if (firstDType == DType::Float64)
        return text +
               fmt::format("float64 mostly comes from NumPy: cast the input with .to({}).", pythonNameOf(secondDType));
    const bool suitsAutocast = (isHalf(firstDType) || isHalf(secondDType)) && secondDType != DType::Float64;
    return text + fmt::format("Cast the first with .to({}), or convert the whole model and its buffers to one dtype{}.",
                              pythonNameOf(secondDType), suitsAutocast ? ", or run it under torch.autocast" : "");
}

LogEntry mismatchOf(std::string_view op, std::string_view before, const std::vector<DType>& dtypes,
                    std::string diagnosis) {
    LogEntry entry = failureOf(op, before, dtypes);
    entry.refused = true;
    entry.diagnosis = std::move(diagnosis);
    return entry;
}

LogEntry labelsAreNoLong(std::string_view op, std::string_view before, DType own) {
    return mismatchOf(op, before, {own},
                      fmt::format("The target holds class labels, which must be int64, and it is {}: cast it with "
                                  "target.long(). The scores are not at fault, and a cast to a float is no cure.",
                                  own));
}

/// The function that the traceback's last line of code calls.
std::string_view lastCallIn(std::string_view before) {
    const std::string_view frame = logs::afterLast(before, "File \"");
    for (const std::string_view op :
         {"cross_entropy_loss", "nll_loss", "layer_norm", "group_norm", "batch_norm", "conv1d", "conv2d", "conv3d",
          "linear", "baddbmm", "bmm", "matmul", "einsum", "grid_sampler", "lstm"}) {
        if (has(frame, fmt::format(".{}(", op)) || has(frame, fmt::format(".{}_nd(", op))) return op;
    }
    return kSomeOp;
}

}  // namespace

Reading notImplementedForDType(std::string_view before, Cursor& after) {
    if (before.ends_with('\\')) before.remove_suffix(1);
    std::string_view label =
        logs::afterLast(before.substr(before.size() - std::min<std::size_t>(before.size(), 120)), "\"");
    const DType dtype = takeDType(after, "'");
    if (label.empty() || dtype == DType::Unknown) return std::nullopt;
    std::vector<LabelUse> uses = usesOf(label);
    const Symbol device = deviceOfLabel(label, uses);
    const std::string op(uses.empty() ? label : uses[0].entry->op.view());
    LogEntry entry = failureOf(op, before, {dtype});
    const std::vector<DType> taken = uses.empty() ? std::vector<DType>() : dtypesOf(uses[0]);
    const std::string lack =
        fmt::format("The {}kernel of {} has no {}.", device.empty() ? "" : device.str() + " ", op, dtype);
    if (isAboutTarget(label, dtype)) {
        entry = labelsAreNoLong("nll_loss", before, dtype);
    } else if (!uses.empty() && !uses[0].slot.empty()) {
        entry.refused = true;
        entry.diagnosis = fmt::format(
            "{} of {} is an index, a label or a mask, and must be {}, not {}. Cast that tensor, and leave the others.",
            uses[0].slot, op, logs::listedDTypes(taken), dtype);
    } else {
        const bool cameLater = std::ranges::count(taken, dtype) > 0 &&
                               !lists(uses[0].entry->details["unsure"], nameOf(dtype)) &&
                               !lists(uses[0].entry->details["unseen"], nameOf(dtype));
        entry.diagnosis = fmt::format("{} {}", lack, castAdvice(dtype, taken, device));
        if (cameLater) {
            entry.diagnosis += fmt::format(
                " PyTorch {} has that kernel on {}, so yours is an older release, and an upgrade cures it too.",
                newestRegistry().info.version, uses[0].entry->backend);
        }
    }
    if (!device.empty()) entry.options.set("device", lowered(device.view()));
    entry.message = fmt::format("\"{}", label);
    return entry;
}

Reading matricesDiffer(std::string_view before, Cursor& after) {
    const std::string_view subject = trimmed(before.substr(before.size() - std::min<std::size_t>(before.size(), 40)));
    if (!after.skipPast("but got", 3)) return std::nullopt;
    if (after.take("query.dtype:")) {
        const DType query = takeDType(after, "key.dtype:"), key = takeDType(after, "and value.dtype:"),
                    value = takeDType(after);
        LogEntry entry = mismatchOf("scaled_dot_product_attention", before, {query, key, value},
                                    fmt::format("Query, key and value are {}, {} and {}, and attention does not "
                                                "promote. A rotary embedding or a norm in "
                                                "float32 mostly causes it: cast query and key to the value's dtype.",
                                                query, key, value));
        entry.message = "Expected query, key, and value to ";
        return entry;
    }
    const bool usesSign = after.take(":");
    const DType first = takeDType(after, usesSign ? "!=" : " and "), second = takeDType(after);
    if (first == DType::Unknown || second == DType::Unknown || !has(subject, "2 ")) return std::nullopt;
    const bool isBias = has(subject, "self and");
    LogEntry entry = mismatchOf("linear", before, {first, second},
                                differenceText(isBias ? "The bias" : "The input, or first matrix,", first,
                                               isBias ? "the weight" : "the weight, or second matrix,", second));
    entry.withoutModel = kFindIt;
    entry.message =
        fmt::format("{} ", logs::afterLast(subject, ": ").empty() ? subject : logs::afterLast(subject, ": "));
    return entry;
}

Reading expectedScalarType(std::string_view before, Cursor& after) {
    // Releases before 1.5 write `Long but got scalar type Float`.
    const DType wanted = takeDType(after, " but ");
    after.take(after.take("got") ? "scalar type" : "found");
    const DType found = takeDType(after);
    if (wanted == DType::Unknown || found == DType::Unknown) return std::nullopt;
    const std::string_view op = lastCallIn(before);
    if (wanted == DType::Int64 && (op.ends_with("_loss") || has(after.rest().substr(0, 40), "'target'")))
        return labelsAreNoLong(op, before, found);
    LogEntry entry =
        mismatchOf(op, before, {wanted, found}, differenceText("Its first operand", wanted, "another", found));
    if (wanted == DType::Int64 && (op == kSomeOp || isWhole(found))) {
        entry.inputs = {{found}};
        entry.diagnosis = fmt::format(
            "A tensor is {} where int64 is wanted. Mostly these are the labels of a loss, or indices: cast them with "
            ".long(). "
            "If the op is a layer with weights, it is its input that is int64, and that one needs .float().",
            found);
    }
    entry.withoutModel = kFindIt;
    return entry;
}

Reading inputAndWeightDiffer(std::string_view before, Cursor& after) {
    const std::string_view input = after.until(") and", 80);
    const std::string_view other = after.until("type (", 20), weight = after.until(") should be the same", 80);
    const DType first = dtypeInMessage(input), second = dtypeInMessage(weight);
    if (first == DType::Unknown || second == DType::Unknown) return std::nullopt;
    const auto placeOf = [](std::string_view type) {
        const std::string name = lowered(type);
        return has(name, "cuda") ? "CUDA" : has(name, "mps") ? "MPS" : has(name, "xpu") ? "XPU" : "the CPU";
    };
    LogEntry entry =
        mismatchOf(lastCallIn(before) == kSomeOp ? "convolution" : lastCallIn(before), before, {first, second}, "");
    if (std::string_view(placeOf(input)) != placeOf(weight)) {
        entry.diagnosis = fmt::format(
            "The input lies on {} and the {} on {}: move both to one device with .to(device). {}", placeOf(input),
            other, placeOf(weight), first == second ? "The dtypes agree, so no cast helps." : "");
    }
    if (first != second) entry.diagnosis += differenceText("The input", first, fmt::format("the {}", other), second);
    return entry;
}

Reading mixedNormParameters(std::string_view before, Cursor& /*after*/) {
    LogEntry entry = mismatchOf(lastCallIn(before), before, {},
                                "A norm's input and its weights differ in dtype. On the CPU only one mix is allowed: "
                                "a 16-bit input with float32 "
                                "weights. Keep the norm's weights in float32, or cast the input to their dtype.");
    entry.options.set("device", "cpu");
    return entry;
}

Reading indicesAreNoIntegers(std::string_view before, Cursor& after) {
    const DType found = after.skipPast("but got", 60) ? takeDType(after) : DType::Unknown;
    if (found == DType::Unknown) return std::nullopt;
    const std::string_view op = after.skipPast("arguments for", 60) ? after.until(")", 60) : "";
    return mismatchOf(
        op.empty() ? "embedding" : op, before, {found},
        fmt::format(
            "The indices are {}, and must be int64 or int32. Keep token ids out of any .to(dtype) or .half() of the "
            "inputs, "
            "since a float cannot hold large ids exactly. If they are whole numbers still, cast them with .long().",
            found));
}

Reading targetIsNoLong(std::string_view before, Cursor& after) {
    const DType found = after.skipPast("but got", 20) ? takeDType(after) : DType::Unknown;
    return found == DType::Unknown ? Reading() : labelsAreNoLong("nll_loss", before, found);
}

Reading foundOtherDType(std::string_view before, Cursor& after) {
    const DType found = takeDType(after, "but expected"), wanted = takeDType(after);
    if (found == DType::Unknown || wanted == DType::Unknown) return std::nullopt;
    return mismatchOf(
        kSomeOp, before, {found, wanted},
        fmt::format("One operand is {} where the other is {}. Mostly it is the target of a loss such as mse_loss or "
                    "binary_cross_entropy, which holds values, not class numbers: cast it with .to({}).",
                    found, wanted, pythonNameOf(wanted)));
}

Reading resultCannotBeCast(std::string_view before, Cursor& after) {
    const DType result = dtypeInMessage(logs::afterLast(before, "result type ").substr(0, 40)),
                wanted = takeDType(after);
    if (result == DType::Unknown || wanted == DType::Unknown) return std::nullopt;
    LogEntry entry = mismatchOf(
        kSomeOp, before, {wanted},
        fmt::format(
            "An op works in place on a tensor of {}, and its result is {}. Write x = x * y for x *= y, or give the "
            "other "
            "operand the same dtype. In binary_cross_entropy_with_logits, it is the target that needs .float().",
            wanted, result));
    entry.message = fmt::format("result type {} ", trimmed(logs::afterLast(before, "result type ")));
    return entry;
}

}  // namespace kernelscope::pytorch
