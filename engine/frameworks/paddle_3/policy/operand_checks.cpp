#include "engine/frameworks/paddle_3/policy/operand_checks.h"

#include "engine/frameworks/paddle_3/op_table.h"

namespace kernelscope::paddle3 {
namespace {

constexpr Rule kDiffers{"paddle-3.operand-differs",
                        "the key of {op} is {dtype}, but {port} is {own}, and this op casts nothing",
                        "dense_tensor.cc: DenseTensor::data", Rule::Role::Plain, "{op} gets both {dtype} and {own}"};
constexpr Rule kNoIndex{"paddle-3.no-index", "{slot} of {op} holds indices, so it must be int32 or int64, not {own}",
                        "", Rule::Role::Plain, "{op} gets its indices as {own}"};
constexpr Rule kMayDiffer{"paddle-3.operand-may-differ",
                          "{op} is taken to read {port} as {own}, although its key is {dtype}", ""};

/// Their kernels read every operand in the key's dtype.
bool needsOneDType(Symbol op, DType key) {
    // Beside a 16-bit input, a norm's weights are float32.
    const bool isNorm = isAmong(op.view(), {"layer_norm", "batch_norm", "batch_norm_", "group_norm", "instance_norm"});
    return (isNorm && bitsOf(key) > 16) ||
           isAmong(op.view(), {"conv2d", "conv3d", "depthwise_conv2d", "conv2d_transpose", "bmm", "concat", "stack",
                               "where", "add", "bce_loss", "sigmoid_cross_entropy_with_logits"});
}

}  // namespace

LateCheck checkOperands(const Query& query, const Json& row, DType key) {
    LateCheck check;
    for (std::size_t input = 0; input < query.inputs.size(); ++input) {
        const std::string_view slot = slotOf(row, query.slots, input);
        const DType own = query.inputs[input].device.dtype;
        if (own == DType::Unknown || slot == "condition" || isAmong(slot, row["tensor_attributes"]) ||
            isAmong(slot, row["casts"]))
            continue;
        const auto about = [&](const Rule& rule) {
            return Reason{
                &rule, inputPort(input), {{"op", query.op}, {"slot", Symbol(slot)}, {"own", own}, {"dtype", key}}};
        };
        if (!isInteger(own) && own != DType::Bool &&
            (slot == "index" || slot == "indices" || (query.op == "embedding" && slot == "x")))
            return {about(kNoIndex)};
        if (own == key) continue;
        if (needsOneDType(query.op, key) && (isFloat(key) || isFloat(own))) return {about(kDiffers)};
        if (isFloat(own) && isFloat(key) && bitsOf(key) > 16) check.assumption = about(kMayDiffer);
    }
    return check;
}

}  // namespace kernelscope::paddle3
