#include "kernels/tensor/dtype.h"

#include <QTest>

#include "kernels/tensor/shape.h"
#include "tests/support/suites.h"

using namespace kernelscope;

class DTypeTest : public QObject {
    Q_OBJECT
private slots:
    void everyNameReadsBack() {
        for (const std::string_view name : dtypeNames()) QCOMPARE(nameOf(parseDType(name).value()), name);
    }

    void aliasesAndLetterCaseAreAccepted() {
        for (const char* text : {"fp16", "half", "Float16", "F16", "mstype.float16", "kNumberTypeFloat16"}) {
            QCOMPARE(parseDType(text), DType::Float16);
        }
        QCOMPARE(parseDType("float"), DType::Float);
        QCOMPARE(parseDType("flaot32"), std::nullopt);
    }

    void onnxTypesKeepTheirNames() {
        QCOMPARE(nameOf(parseDType("seq(tensor(float))").value()), "seq(tensor(float))");
        QCOMPARE(bitsOf(namedDType("int4")), 4);
        QVERIFY(!isFloat(namedDType("int4")));
    }

    void shapesBroadcastWithSymbolicDimensions() {
        const Dim batch = namedDim("batch");
        QCOMPARE(toText(broadcastShapes({batch, 1, 4}, {3, 1}).value()), "[batch, 3, 4]");
        QCOMPARE(toText(broadcastShapes({batch}, {namedDim("other")}).value()), "[?]");
        QCOMPARE(broadcastShapes({2}, {3}), std::nullopt);
        QCOMPARE(Shape({1LL << 40, 1LL << 40}).elements(), std::nullopt);
    }
};

KERNELSCOPE_SUITE(DTypeTest)
#include "dtype_test.moc"
