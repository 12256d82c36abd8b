#include "kernels/equal/equal.h"

#include <QTest>
#include <cmath>

#include "kernels/execution/threads.h"
#include "kernels/movement/movement.h"
#include "tests/kernels/random_tensors.h"
#include "tests/support/suites.h"

using namespace kernelscope;
using namespace kernelscope::kernels;
using namespace kernelscope::testing;

namespace {

constexpr std::array kAicpuDTypes{DType::Int8,  DType::Int16,     DType::Int32,     DType::Int64,
                                  DType::UInt8, DType::Float16,   DType::Float32,   DType::Float64,
                                  DType::Bool,  DType::Complex64, DType::Complex128};

std::string compared(DType dtype, const std::vector<double>& x, const std::vector<double>& y, EqualVariant variant) {
    const Shape shape{std::ssize(x)};
    return textOf(equal(Tensor::fromNumbers(dtype, shape, x), Tensor::fromNumbers(dtype, shape, y), variant));
}

/// Against the scalar kernel on operands that were broadcast beforehand.
bool everySetAgrees(const Tensor& x, const Tensor& y) {
    const Shape shape = broadcastShapes(x.shape(), y.shape()).value();
    for (const EqualVariant variant : {EqualVariant::Exact, EqualVariant::Aicpu}) {
        const Tensor expected = equal(broadcastTo(x, shape), broadcastTo(y, shape), variant, InstructionSet::Scalar);
        for (const InstructionSet set : instructionSets()) {
            if (!identical(equal(x, y, variant, set), expected)) return false;
        }
    }
    return true;
}

}  // namespace

class EqualTest : public QObject {
    Q_OBJECT
private slots:
    void aicpuComparesFloatsWithATolerance() {
        QCOMPARE(compared(DType::Float32, {1, 1}, {1.000005, 1.00002}, EqualVariant::Aicpu), "true false");
        QCOMPARE(compared(DType::Float16, {1, 1}, {1.001, 1.002}, EqualVariant::Aicpu), "true false");
        QCOMPARE(compared(DType::Float64, {1, 1}, {1 + 5e-10, 1 + 2e-9}, EqualVariant::Aicpu), "true false");
        QCOMPARE(compared(DType::Complex64, {1, 1}, {1.000005, 1}, EqualVariant::Aicpu), "false true");
        QCOMPARE(compared(DType::Float32, {1, 1}, {1.000005, 1}, EqualVariant::Exact), "false true");
    }

    void infinityEqualsAllButItselfOnAicpu() {
        const std::vector<double> x{NAN, INFINITY, INFINITY, INFINITY, 0.0};
        const std::vector<double> y{NAN, INFINITY, 1, -INFINITY, -0.0};
        for (const DType dtype : {DType::Float16, DType::Float32, DType::Float64}) {
            QCOMPARE(compared(dtype, x, y, EqualVariant::Aicpu), "false false true true true");
            QCOMPARE(compared(dtype, x, y, EqualVariant::Exact), "false true false false true");
        }
        QCOMPARE(compared(DType::BFloat16, x, y, EqualVariant::Exact), "false true false false true");
    }

    void thePathFollowsTheShapes() {
        const auto path = [](const Shape& x, const Shape& y) {
            return equalPath(Tensor(DType::Int8, x), Tensor(DType::Int8, y));
        };
        QCOMPARE(path({2, 3}, {2, 3}), EqualPath::SameShape);
        QCOMPARE(path({}, {1, 1}), EqualPath::SameShape);
        QCOMPARE(path({1}, {2, 3}), EqualPath::XIsOneElement);
        QCOMPARE(path({2, 3}, {}), EqualPath::YIsOneElement);
        QCOMPARE(path({1, 6}, {6}), EqualPath::Broadcast);
        QCOMPARE(originalThreadThreshold(EqualPath::Broadcast), 6144);
        QCOMPARE(originalThreadThreshold(EqualPath::XIsOneElement), 7168);
    }

    void refusalsNameBothOperands() {
        const auto refusal = [](const Tensor& x, const Tensor& y) {
            return refusalOf([&] { equal(x, y, EqualVariant::Aicpu); });
        };
        QCOMPARE(refusal({DType::Int8, {1}}, {DType::Float32, {1}}),
                 "the operands are int8 and float32, but must have one dtype");
        QCOMPARE(refusal({DType::UInt16, {1}}, {DType::UInt16, {1}}), "AICPU's Equal does not take uint16 and uint16");
        QCOMPARE(refusal({DType::Int8, {2}}, {DType::Int8, {3}}), "the shapes [2] and [3] do not broadcast");
    }

    void tunedEqualsScalarOnEveryPathAndTail() {
        std::mt19937_64 random(7);
        for (const DType dtype : kAicpuDTypes) {
            for (Dim length = 0; length <= 131; ++length) {
                const Tensor x = awkwardTensor(dtype, {3, length}, random);
                const Tensor near = perturbed(x, random);
                const Tensor one = length > 0 ? near.part(0, 1) : awkwardTensor(dtype, {}, random);
                const Tensor column = awkwardTensor(dtype, {3, 1}, random);
                QVERIFY2(everySetAgrees(x, near) && everySetAgrees(x, one) && everySetAgrees(one, x) &&
                             everySetAgrees(x, near.part(length, length)) && everySetAgrees(column, x) &&
                             everySetAgrees(near.part(0, length), column),
                         typeText(x).c_str());
            }
        }
    }

    void tunedEqualsScalarOnEveryFloat16() {
        Tensor all(DType::Float16, {65536});
        for (int bits = 0; bits < 65536; ++bits) all.mutableData<std::uint16_t>()[bits] = bits;
        for (const std::int64_t gap : {0, 1, 2, 3, 32768}) {
            QVERIFY(everySetAgrees(all.part(0, 65536 - gap), all.part(gap, 65536 - gap)));
        }
        const Tensor edges = Tensor::fromNumbers(DType::Float16, {5, 1}, {0, 65504, -65504, INFINITY, NAN});
        QVERIFY(everySetAgrees(all, edges));
    }

    void threadsAndStreamingChangeNothing() {
        std::mt19937_64 random(11);
        const Tensor row = awkwardTensor(DType::Float32, {50'021}, random);
        const Tensor x = tile(row.reshaped({1, row.size()}), {150, 1});
        const Tensor near = perturbed(row, random);
        const Tensor answers = equal(row, near, EqualVariant::Aicpu, InstructionSet::Scalar);
        const ThreadSettings settings(3);
        QVERIFY(identical(equal(x, near, EqualVariant::Aicpu), broadcastTo(answers, x.shape())));
        QVERIFY(
            identical(equal(x, broadcastTo(near, x.shape()), EqualVariant::Aicpu), broadcastTo(answers, x.shape())));
    }

    void streamedRowsAndSingleElementsEqualScalar() {
        std::mt19937_64 random(13);
        for (const DType dtype : {DType::Int16, DType::Float64, DType::Complex64}) {
            const Tensor rows = awkwardTensor(dtype, {7, 192}, random);
            const Tensor x = tile(rows, {((Dim{36} << 20) / (rows.byteCount() + rows.size())) | 1, 1});
            for (const Tensor& y : {rows.part(192, 192), rows.part(5, 1)}) {
                const Tensor expected =
                    tile(equal(rows, y, EqualVariant::Aicpu, InstructionSet::Scalar), {x.shape()[0] / 7, 1});
                for (const InstructionSet set : instructionSets())
                    QVERIFY(identical(equal(x, y, EqualVariant::Aicpu, set), expected));
            }
        }
    }

    void aCheckpointStopsALongKernel() {
        const Tensor x = Tensor::zeros(DType::Float32, {1 << 23});
        const ThreadSettings settings(1, [] { throw KernelError("stopped"); });
        QCOMPARE(refusalOf([&] { equal(x, x, EqualVariant::Exact); }), "stopped");
    }
};

KERNELSCOPE_SUITE(EqualTest)
#include "equal_test.moc"
