#include <QTest>
#include <cmath>

#include "kernels/cast/cast.h"
#include "kernels/elementwise/elementwise.h"
#include "kernels/equal/equal.h"
#include "kernels/movement/movement.h"
#include "kernels/transdata/transdata.h"
#include "tests/kernels/random_tensors.h"
#include "tests/support/suites.h"

using namespace kernelscope;
using namespace kernelscope::kernels;
using namespace kernelscope::testing;

namespace {

/// 1, 2, 3, ... so that no element looks like padding.
Tensor numbered(const Shape& shape) {
    return binary(Binary::Add, cast(positions(*shape.elements()), DType::Int32), 1).reshaped(shape);
}

int elementAt(const Tensor& tensor, const Integers& coordinates) {
    std::int64_t at = 0;
    for (std::size_t axis = 0; axis < tensor.rank(); ++axis) at = at * tensor.shape()[axis] + coordinates.at(axis);
    return tensor.data<std::int32_t>()[at];
}

/// The processor keeps a NaN's payload where Eigen does not.
Tensor withoutPayloads(const Tensor& x) {
    return where(equal(x, x, EqualVariant::Exact), x, Tensor::scalar(x.dtype(), NAN));
}

Integers placeInGates(std::int64_t row, std::int64_t column) {
    const std::int64_t padded = column / 18 * 32 + column % 18;
    return {row / 16, padded / 16, padded % 16, row % 16};
}

}  // namespace

class ConversionKernelsTest : public QObject {
    Q_OBJECT
private slots:
    void float16RoundsToEvenAndOverflows() {
        const Tensor x = Tensor::fromNumbers(DType::Float32, {6}, {2049, 2051, 65519, 65520, -1e9, 1e-8});
        QCOMPARE(textOf(cast(x, DType::Float16)), "2048 2052 65504 inf -inf 0");
        QCOMPARE(textOf(cast(x.part(0, 3), DType::BFloat16)), "2048 2048 65536");
    }

    void float64RoundsOnlyOnce() { QCOMPARE(Tensor::scalar(DType::Float16, 2049 + 1e-9).number(), 2050); }

    void integersWrapAndTruncate() {
        QCOMPARE(textOf(cast(Tensor::fromIntegers({2}, {(1LL << 32) + 5, -1}), DType::UInt16)), "5 65535");
        QCOMPARE(textOf(Tensor::fromNumbers(DType::Int32, {3}, {-2.9, NAN, 1e300})), "-2 0 2147483647");
        QCOMPARE(textOf(Tensor::fromNumbers(DType::Bool, {3}, {0.25, -0.0, NAN})), "true false true");
    }

    void tunedCastEqualsScalar() {
        std::mt19937_64 random(1);
        for (const Dim length : {0, 1, 7, 8, 9, 31, 200'003}) {
            for (const auto [from, to] :
                 {std::array{DType::Float32, DType::Float16}, {DType::Float16, DType::Float32}}) {
                const Tensor x = awkwardTensor(from, {length}, random);
                const Tensor expected = withoutPayloads(cast(x, to, InstructionSet::Scalar));
                for (const InstructionSet set : instructionSets()) {
                    QVERIFY(identical(withoutPayloads(cast(x, to, set)), expected));
                }
            }
        }
    }

    void deviceShapesAreMindSpores() {
        const auto shapeIn = [](const DeviceFormat& format, const Shape& shape) {
            return toText(toDeviceFormat(Tensor::zeros(DType::Int8, shape), format).shape());
        };
        QCOMPARE(shapeIn({"NC1HWC0"}, {1, 3, 224, 224}), "[1, 1, 224, 224, 16]");
        QCOMPARE(shapeIn({"NC1HWC0", 32}, {40}), "[1, 2, 1, 1, 32]");
        QCOMPARE(shapeIn({"FracZ"}, {64, 3, 7, 7}), "[49, 4, 16, 16]");
        QCOMPARE(shapeIn({"C1HWNCoC0"}, {1, 32, 3, 3}), "[2, 3, 3, 1, 16, 16]");
        QCOMPARE(shapeIn({"FRACTAL_NZ"}, {1, 1000}), "[63, 1, 16, 16]");
        QCOMPARE(shapeIn({"FRACTAL_NZ"}, {32}), "[32]");
        QCOMPARE(shapeIn({"FRACTAL_Z_C04"}, {64, 3, 7, 7}), "[13, 4, 16, 16]");
        QCOMPARE(shapeIn({"FRACTAL_Z_3D"}, {17, 17, 2, 3, 5}), "[60, 2, 16, 16]");
        QCOMPARE(shapeIn({"NHWC"}, {}), "[]");
        QCOMPARE(refusalOf([&] { shapeIn({"FRACTAL_NZ"}, {10}); }), "[10] has no device shape in FRACTAL_NZ");
        QCOMPARE(refusalOf([&] { shapeIn({"FRACTAL_ZN_LSTM"}, {4}); }), "[4] has no device shape in FRACTAL_ZN_LSTM");
    }

    void everyElementLandsWhereItsFormatSaysAndComesBack() {
        using At = const Integers&;
        struct Case {
            std::string_view format;
            Shape shape;
            Integers (*place)(At);
        };
        const Shape image{18, 19, 2, 3};
        const Shape volume{17, 18, 2, 3, 2};
        const std::vector<Case> cases{
            {"NHWC", image, [](At i) { return Integers{i[0], i[2], i[3], i[1]}; }},
            {"HWCN", image, [](At i) { return Integers{i[2], i[3], i[1], i[0]}; }},
            {"NC1HWC0", image, [](At i) { return Integers{i[0], i[1] / 16, i[2], i[3], i[1] % 16}; }},
            {"FRACTAL_Z", image,
             [](At i) { return Integers{i[1] / 16 * 6 + i[2] * 3 + i[3], i[0] / 16, i[0] % 16, i[1] % 16}; }},
            {"C1HWNCoC0", image, [](At i) { return Integers{i[1] / 16, i[2], i[3], i[0], i[1] % 16, i[1] % 16}; }},
            {"FRACTAL_NZ",
             {2, 18, 35},
             [](At i) { return Integers{i[0], i[2] / 16, i[1] / 16, i[1] % 16, i[2] % 16}; }},
            {"NC1HWC0_C04", {2, 3, 2, 3}, [](At i) { return Integers{i[0], 0, i[2], i[3], i[1]}; }},
            {"FRACTAL_Z_C04",
             {18, 3, 2, 3},
             [](At i) {
                 const std::int64_t column = (i[2] * 3 + i[3]) * 4 + i[1];
                 return Integers{column / 16, i[0] / 16, i[0] % 16, column % 16};
             }},
            // The input has 5 rows, and each gate 18.
            {"ND_RNN_BIAS", {54}, [](At i) { return Integers{i[0] / 18 * 32 + i[0] % 18}; }},
            {"FRACTAL_ZN_RNN", {18, 54}, [](At i) { return placeInGates(i[0], i[1]); }},
            {"FRACTAL_ZN_RNN", {23, 54}, [](At i) { return placeInGates(i[0] < 5 ? i[0] : i[0] + 11, i[1]); }},
            {"FRACTAL_ZN_LSTM", {72, 23, 1, 1}, [](At i) { return placeInGates(i[1] < 5 ? i[1] : i[1] + 11, i[0]); }},
            {"DHWCN", volume, [](At i) { return Integers{i[2], i[3], i[4], i[1], i[0]}; }},
            {"DHWNC", volume, [](At i) { return Integers{i[2], i[3], i[4], i[0], i[1]}; }},
            {"NDC1HWC0", volume, [](At i) { return Integers{i[0], i[2], i[1] / 16, i[3], i[4], i[1] % 16}; }},
            {"FRACTAL_Z_3D", volume,
             [](At i) {
                 return Integers{(i[2] * 2 + i[1] / 16) * 6 + i[3] * 2 + i[4], i[0] / 16, i[0] % 16, i[1] % 16};
             }},
        };
        for (const auto& [format, shape, place] : cases) {
            const Tensor x = numbered(shape);
            const Tensor device = toDeviceFormat(x, {format, 16, 5, 18});
            for (std::int64_t i = 0; i < x.size(); ++i)
                QCOMPARE(elementAt(device, place(coordinatesOf(i, shape))), i + 1);
            QCOMPARE(std::ranges::count(device.integers(), 0), device.size() - x.size());
            QVERIFY(identical(fromDeviceFormat(device, {format, 16, 5, 18}, shape), x));
        }
    }

    void aTensorTooLargeForMemoryIsRefused() {
        QVERIFY(refusalOf([] { Tensor(DType::Float64, {1 << 22, 1 << 22}); }).ends_with("does not fit in memory"));
        QVERIFY(refusalOf([] { Tensor(DType::Int8, {1LL << 40, 1LL << 40}); }).ends_with("does not fit in memory"));
    }
};

KERNELSCOPE_SUITE(ConversionKernelsTest)
#include "conversion_kernels_test.moc"
