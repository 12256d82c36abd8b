#include <QTest>

#include "engine/base/text.h"
#include "tests/engine/onnx/onnx_text.h"
#include "tests/support/suites.h"

using namespace kernelscope;
using namespace kernelscope::testing;

namespace {

/// The type of `y`.
std::string inferred(std::string_view inputs, std::string_view nodes, int opset = 17) {
    return outputTypesOf(
        *analysed(readBytes(onnxBytes(fmt::format("g ({}) => (any y) {{ {} }}", inputs, nodes), opset))));
}

}  // namespace

class OnnxInferenceTest : public QObject {
    Q_OBJECT
private slots:
    void dtypesFollowTheSignatureOfTheModelsOpset() {
        QCOMPARE(inferred("float16[2] x", "z, y = Dropout(x)", 7), "float16 [2]");
        QCOMPARE(inferred("float16[2] x", "z, y = Dropout(x)", 13), "bool [2]");
        QCOMPARE(inferred("int8[2] x, float16 s", "y = DequantizeLinear(x, s)", 13), "float32 [2]");
        QCOMPARE(inferred("int8[2] x, float16 s", "y = DequantizeLinear(x, s)", 19), "float16 [2]");
        QCOMPARE(inferred("int8[2] x, float16 s", "y = DequantizeLinear <output_dtype = 16> (x, s)", 23),
                 "bfloat16 [2]");
    }

    void opsAndDTypesNewerThanTheLibraryAreKnown() {
        QCOMPARE(inferred("float16[2] x", "g = Gelu(x) y = Cast <to = 17> (g)", 20), "float8e4m3fn [2]");
        QCOMPARE(inferred("float[2] x, float s", "y = QuantizeLinear <output_dtype = 22> (x, s)", 21), "int4 [2]");
        QCOMPARE(inferred("float[2, 5, 24] q, float[2, 7, 16] k, float[2, 7, 20] v",
                          "y = Attention <q_num_heads = 3, kv_num_heads = 2> (q, k, v)", 23),
                 "float32 [2, 5, 30]");
        QCOMPARE(inferred("float[2] x", "y = Cast <to = 99> (x)"), "unknown [2]");
    }

    void onnxRuntimesFusedOpsAreKnown() {
        QCOMPARE(inferred("float16[b, 4, 8] a, float16[6, 8] w", "y = com.microsoft.FusedMatMul <transB = 1> (a, w)"),
                 "float16 [b, 4, 6]");
        QCOMPARE(inferred("float16[b, 8] x, float16[8] g", "z, y = com.microsoft.SkipLayerNormalization(x, x, g)"),
                 "float32 [...]");
    }

    void windowsHonourDilationPaddingAndRounding() {
        QCOMPARE(inferred("float[n, 3, 224, h] x, float[8, 3, 7, 3] w",
                          "y = Conv <strides = [2, 1], pads = [3, 1, 3, 1]> (x, w)"),
                 "float32 [n, 8, 112, h]");
        QCOMPARE(inferred("float[1, 1, 4] x", "y = AveragePool <kernel_shape = [2], dilations = [2]> (x)", 19),
                 "float32 [1, 1, 2]");
        QCOMPARE(inferred("float[1, 1, 4] x", "y = MaxPool <kernel_shape = [3], strides = [2], ceil_mode = 1> (x)"),
                 "float32 [1, 1, 2]");
        QCOMPARE(inferred("float[1, 1, 2] x", "y = MaxPool <kernel_shape = [1], strides = [2], ceil_mode = 1> (x)"),
                 "float32 [1, 1, 1]");
        QCOMPARE(inferred("float[1, 4, 5] x, float[4, 3, 4] w",
                          "y = ConvTranspose <strides = [2], pads = [1, 1], group = 2> (x, w)"),
                 "float32 [1, 6, 10]");
    }

    void shapesComputedInTheGraphAreFollowed() {
        QCOMPARE(inferred("float[b, s, 384] x, int64[1] zero = {0}, int64[1] two = {2}, int64[2] tail = {-1, 32}",
                          "d = Shape(x) h = Slice(d, zero, two) t = Concat <axis = 0> (h, tail) y = Reshape(x, t)"),
                 "float32 [b, s, 12, 32]");
        QCOMPARE(inferred("float[b, 3] x, float[1, 1] v, int64 none = {-1}, int64 one = {1}",
                          "d = Shape(x) e = Equal(d, none) t = Where(e, one, d) y = Expand(v, t)"),
                 "float32 [b, 3]");
    }

    void whatDependsOnRunTimeDataStaysUnknown() {
        QCOMPARE(inferred("float[6] x, int64[2] t", "y = Reshape(x, t)"), "float32 [?, ?]");
        QCOMPARE(inferred("float[n, 1] x", "y = Squeeze(x)"), "float32 [...]");
        QCOMPARE(inferred("float[4, 5] x, int64[1] axes", "y = ReduceSum(x, axes)"), "float32 [?, ?]");
    }

    void theLibraryGivesTheShapesLeftToIt() {
        QCOMPARE(inferred("float16[t, 2, 8] x, float16[1, 20, 8] w, float16[1, 20, 5] r",
                          "y = LSTM <hidden_size = 5> (x, w, r)", 22),
                 "float16 [t, 1, 2, 5]");
        QCOMPARE(inferred("float x", "y = RNN(x, x, x)", 1), "float32 [...]");
        QCOMPARE(inferred("float[1, 8, 2, 2] x", "y = DepthToSpace <blocksize = 4294967296> (x)"), "float32 [...]");
    }

    void sequencesKeepTheirElementType() {
        QCOMPARE(inferred("double[2] x", "y = SequenceConstruct(x, x)"), "seq(tensor(double)) [...]");
        QCOMPARE(inferred("double[2] x, int64 i", "s = SequenceConstruct(x) y = SequenceAt(s, i)"), "float64 [...]");
    }

    void aScanStacksWhatItsBodyGives() {
        QCOMPARE(inferred("float[2] s, float[7, 2] x",
                          "last, y = Scan(s, x) <num_scan_inputs = 1, body = b (any a, any e) => (any n, any o) { n = "
                          "Add(a, e) o = Less(a, e) }>"),
                 "bool [7, 2]");
    }

    void inputsThatDoNotFitGiveAWarningAndNoShape() {
        const auto analysis = analysed(readBytes(onnxBytes("g (float[2] a, float[3] b) => (any y) { y = Add(a, b) }")));
        QCOMPARE(outputTypesOf(*analysis), "float32 [...]");
        QVERIFY(warningsOf(analysis->warnings).find("[2] and [3] do not broadcast") != std::string::npos);
        QCOMPARE(inferred("float[1, 1, 4] x", "y = MaxPool <kernel_shape = [2], strides = [0]> (x)"), "float32 [...]");
        QCOMPARE(inferred("float[2, 3] x", "y = Transpose <perm = [0, 5]> (x)"), "float32 [...]");
    }
};

KERNELSCOPE_SUITE(OnnxInferenceTest)
#include "onnx_inference_test.moc"
