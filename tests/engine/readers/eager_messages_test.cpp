#include <QTest>
#include <map>

#include "engine/base/json_parser.h"
#include "engine/base/text.h"
#include "tests/engine/readers/opened_text.h"
#include "tests/support/suites.h"
#include "tests/support/text_checks.h"

using namespace kernelscope;
using namespace kernelscope::testing;

namespace {

/// Each node's op and diagnosis, and the notices.
std::string readingOf(std::string_view message) {
    const Document document = documentOf(pasted(std::string(message)));
    std::string text;
    for (const NodeId op : document.graph.ops())
        text += fmt::format("{}: {} ", document.graph[op].op, document.graph[op].recorded->diagnosis);
    return fmt::format("{}{}", text, fmt::join(document.notices, " "));
}

void compareWithRecorded(std::string_view file, const std::map<std::string_view, std::string_view>& expected) {
    const Json messages = parseJson(dataFile(file), file);
    QCOMPARE(messages.members().size(), expected.size());
    for (const JsonMember& message : messages.members())
        VERIFY_HOLDS(readingOf(message.value.text()), expected.at(message.key));
}

}  // namespace

/// The messages of PyTorch and Paddle 3.
class EagerMessagesTest : public QObject {
    Q_OBJECT

private slots:
    void whatPyTorchReallyWritesIsUnderstood() {
        compareWithRecorded(
            "pytorch/messages.json",
            {
                {"half pooling",
                 "avg_pool3d: The CPU kernel of avg_pool3d has no float16. Cast its inputs and weights to float32"},
                {"long matrices", "addmm: The CUDA kernel of addmm has no int64."},
                {"float8 product", "mul has no float8e4m3fn. float8 is mostly for storage"},
                {"float8 promotion", "float8 never promotes"},
                {"float bits", "no other float helps: cast the tensor with .bool()"},
                {"long scores", "If it holds indices or labels, it was passed in the wrong place"},
                {"float labels", "it is float32: cast it with target.long()"},
                {"int labels on cuda", "it is int32: cast it with target.long()"},
                {"float ids", "embedding: The indices are float32, and must be int64 or int32."},
                {"float index", "Cast positions with .long()"},
                {"long target", "holds values, not class numbers: cast it with .to(torch.float32)"},
                {"in place", "in place on a tensor of int64, and its result is float32"},
                {"linear", "is float32 and the weight, or second matrix, is float16"},
                {"bias", "The bias is float32 and the weight is float16"},
                {"double input", "float64 mostly comes from NumPy"},
                {"int8 weight", "dequantise them with their scale"},
                {"bmm", "Its first operand is float32 and another is bfloat16"},
                {"convolution", "convolution: The input is uint8 and the bias is float32"},
                {"convolution on two devices", "different devices"},
                {"norm", "a 16-bit input with float32 weights"},
                {"other half", "Use one 16-bit float throughout"},
                {"banned loss", "binary_cross_entropy_with_logits"},
                {"two devices", "No dtype is at fault"},
                {"histogram", "histogram has no CUDA kernel here, only CPU. Move"},
                {"sparse", "The layout is at fault"},
                {"quantised input", "DeQuantStub"},
                {"attention dtypes", "Query, key and value are float32, float32 and float16"},
                {"attention mask", "needs .bool()"},
                {"attention bias", "mask.to(query.dtype)"},
                {"flash in float32", "the flash backend refused the call: it does not take their dtype"},
                {"flash with a mask", "the flash backend refused the call: it takes no mask"},
                {"no backend", "add SDPBackend.MATH"},
            });
    }

    void whatPaddleReallyWritesIsUnderstood() {
        compareWithRecorded("paddle-3/messages.json",
                            {
                                {"dtype check", "cosh: Its input x is float16"},
                                {"double list", "the attribute scale of bilinear_interp or nearest_interp"},
                                {"norm", "layer_norm: It normalises over more than the last axis"},
                                {"other dtype", "reads one input as float32, but it is float64"},
                                {"integer and float", "does not promote"},
                                {"promotion", "This is no failure."},
                            });
    }

    void messagesOfOtherReleasesAndDevices_data() {
        QTest::addColumn<QString>("message");
        QTest::addColumn<QString>("reading");
        const auto row = [](const char* message, const char* reading) { QTest::newRow(message) << message << reading; };
        row("\"LayerNormKernelImpl\" not implemented for 'Half'", "an upgrade cures it too");
        row("\"nll_loss_forward_reduce_cuda_kernel_2d_index\" not implemented for 'Float'", "target.long()");
        row("File \"f.py\", line 2, in f return torch._C._nn.cross_entropy_loss(input) RuntimeError: expected scalar "
            "type Long but found Float",
            "target.long()");
        row("Input type (torch.FloatTensor) and weight type (torch.cuda.FloatTensor) should be the same",
            "The dtypes agree, so no cast helps.");
        row("Could not run 'aten::empty_strided' with arguments from the 'CUDA' backend.",
            "this build of PyTorch lacks CUDA");
        row("Could not run 'torchvision::nms' with arguments from the 'CUDA' backend.",
            "The package torchvision was built without CUDA");
        row("Could not run 'quantized::linear' with arguments from the 'CPU' backend.", "put a QuantStub");
        row("The operator 'aten::_pdist_forward' is not currently implemented for the MPS device.",
            "_pdist_forward has no MPS kernel, for any dtype");
        row("The operator 'aten::cumsum.out' is not currently supported on the MPS backend and will fall back to run "
            "on the CPU.",
            "PyTorch 2.16.0 lists a MPS kernel");
        row("CAUTION: The operator 'aten::im2col' is not currently supported on the NPU backend and will fall back to "
            "run on the CPU.",
            "This is no failure: torch_npu has no kernel for this op");
        row("Expected object of scalar type Long but got scalar type Float for argument #2 'target'", "target.long()");
        row("value cannot be converted to type c10::Half without overflow", "torch.finfo(scores.dtype).min");
        row("masked_fill_ only supports boolean masks, but got mask with dtype float", "cast it with .bool()");
        row("mixed dtype (CPU): all inputs must share same datatype.", "An op: A norm's input");
        row("embedding input only support int32 and int64, but get float32", "cast it to int64");
        row("Aten Op fallback from XPU to CPU happends.", "PYTORCH_DEBUG_XPU_FALLBACK=1");
        row("Cannot convert a MPS Tensor to float64 dtype", "MPS has no float64");
        row("op [pd_op.conv2d] kernel output args (0) defs should equal op outputs (1)",
            "conv2d: This is how Paddle 3 says that it has no kernel");
        row("Type of attribute: scale is not right.", "a later release saved it");
    }

    void messagesOfOtherReleasesAndDevices() {
        QFETCH(QString, message);
        QFETCH(QString, reading);
        VERIFY_HOLDS(readingOf(message.toStdString()), reading.toStdString());
    }

    void aLogFindsItsNodeInTheModel() {
        Progress progress;
        const LoggedDocument logged =
            attachLog(documentOf(Input::open(sourcePath("tests/data/pytorch/shifted.pt2"))),
                      pasted("RuntimeError: mat1 and mat2 must have the same dtype, but got Float and Half"), progress);
        QCOMPARE(logged.nodes, std::vector{logged.document.graph.find("layers/1/linear_1")});
        QCOMPARE(analysed(logged.document)->agreesWithRecord(logged.nodes[0]), true);
    }
};

KERNELSCOPE_SUITE(EagerMessagesTest)
#include "eager_messages_test.moc"
