#include <QTest>
#include <cmath>

#include "kernels/cast/cast.h"
#include "kernels/elementwise/elementwise.h"
#include "kernels/execution/threads.h"
#include "kernels/network/gemm.h"
#include "kernels/network/network.h"
#include "kernels/reduce/reduce.h"
#include "tests/kernels/random_tensors.h"
#include "tests/support/suites.h"

using namespace kernelscope;
using namespace kernelscope::kernels;
using namespace kernelscope::testing;

namespace {

Tensor floats(const Shape& shape, const std::vector<double>& numbers) {
    return Tensor::fromNumbers(DType::Float32, shape, numbers);
}

/// One element of a two-dimensional convolution, by its definition.
float convolvedAt(const Tensor& x, const Tensor& weights, const Window& window, Dim groups, const Integers& at) {
    const Shape& image = x.shape();
    const Shape& taps = weights.shape();
    const float* weight = weights.data<float>() + at[1] * productOf(taps, 1, 4);
    float sum = 0;
    for (Dim c = 0; c < taps[1]; ++c) {
        const Dim channel = at[1] / (taps[0] / groups) * taps[1] + c;
        for (Dim tap = 0; tap < taps[2] * taps[3]; ++tap, ++weight) {
            const Dim row = at[2] * window.strides[0] - window.padsBefore[0] + tap / taps[3] * window.dilations[0];
            const Dim column = at[3] * window.strides[1] - window.padsBefore[1] + tap % taps[3] * window.dilations[1];
            if (row < 0 || row >= image[2] || column < 0 || column >= image[3]) continue;
            sum += *weight * x.data<float>()[((at[0] * image[1] + channel) * image[2] + row) * image[3] + column];
        }
    }
    return sum;
}

}  // namespace

class NetworkKernelsTest : public QObject {
    Q_OBJECT
private slots:
    void convEqualsItsDefinition() {
        std::mt19937_64 random(9);
        const auto upTo = [&](Dim most) { return 1 + static_cast<Dim>(random() % most); };
        const ThreadSettings settings(3);
        for (int round = 0; round < 120; ++round) {
            // The first rounds are large enough for several bands and threads.
            const Dim side = round < 3 ? 150 : 7;
            const Dim groups = upTo(2);
            const Dim channels = round < 3 ? 16 : upTo(3);
            const Tensor x = smallIntegers(DType::Float32, {upTo(2), groups * channels, side + upTo(3), side}, random);
            const Tensor weights =
                smallIntegers(DType::Float32, {groups * upTo(3), channels, upTo(3), upTo(3)}, random);
            const Tensor bias = smallIntegers(DType::Float32, {weights.shape()[0]}, random);
            const Window window{
                {}, {upTo(2), upTo(3)}, {upTo(2), upTo(2)}, {upTo(3) - 1, upTo(5) - 1}, {upTo(2) - 1, upTo(5) - 1}};
            const Tensor result = conv(x, weights, bias, window, groups);
            for (std::int64_t i = 0; i < result.size(); ++i) {
                const Integers at = coordinatesOf(i, result.shape());
                QCOMPARE(result.data<float>()[i],
                         convolvedAt(x, weights, window, groups, at) + bias.data<float>()[at[1]]);
            }
        }
    }

    void everyMatrixProductEqualsTheIntegerOne() {
        std::mt19937_64 random(2);
        const ThreadSettings settings(3);
        for (const auto [m, n, k] :
             {std::array<Dim, 3>{1, 1, 1}, {5, 7, 0}, {0, 3, 2}, {301, 170, 210}, {170, 301, 210}}) {
            for (const int swaps : {0, 1, 2, 3}) {
                const bool swapA = swaps & 1;
                const bool swapB = swaps & 2;
                const Tensor a = smallIntegers(DType::Float32, swapA ? Shape{k, m} : Shape{m, k}, random);
                const Tensor b = smallIntegers(DType::Float32, swapB ? Shape{n, k} : Shape{k, n}, random);
                const Tensor exact = matMul(cast(a, DType::Int32), cast(b, DType::Int32), swapA, swapB);
                QVERIFY(identical(cast(matMul(a, b, swapA, swapB), DType::Int32), exact));
                Tensor plain(DType::Float32, {m, n});
                multiplyWithEigen<float>({m,
                                          n,
                                          k,
                                          {a.data<float>(), a.shape()[1], swapA},
                                          {b.data<float>(), b.shape()[1], swapB},
                                          {plain.mutableData<float>(), n}});
                QVERIFY(identical(cast(plain, DType::Int32), exact));
            }
        }
    }

    void matMulBroadcastsItsBatches() {
        const Tensor product = matMul(floats({2, 1, 1, 2}, {1, 2, 3, 4}), floats({3, 2, 1}, {1, 0, 0, 1, 1, 1}));
        QCOMPARE(toText(product.shape()), "[2, 3, 1, 1]");
        QCOMPARE(textOf(product), "1 2 3 3 4 7");
        QCOMPARE(textOf(matMul(floats({2}, {1, 2}), floats({2}, {3, 4}))), "11");
    }

    void float16AccumulatesWideAndRoundsOnce() {
        const Tensor ones = broadcastTo(Tensor::scalar(DType::Float16, 1), {4096});
        QCOMPARE(reduce(Reduction::Sum, ones, {0}, false).number(), 4096);
        QCOMPARE(matMul(ones, ones).number(), 4096);
    }

    void reductionsAndTheirGradients() {
        const Tensor x = floats({2, 3}, {1, 4, 4, 2, 0, -1});
        const Tensor gradient = floats({2}, {3, 6});
        const auto both = [&](Reduction op) {
            return textOf(reduce(op, x, {-1}, false)) + " | " + textOf(reduceGradient(op, x, gradient, {-1}));
        };
        QCOMPARE(both(Reduction::Sum), "9 1 | 3 3 3 6 6 6");
        QCOMPARE(both(Reduction::Mean), "3 0.33333334 | 1 1 1 2 2 2");
        QCOMPARE(both(Reduction::Max), "4 2 | 0 3 3 6 0 0");
        QCOMPARE(both(Reduction::Min), "1 -1 | 3 0 0 0 0 6");
        const Tensor ofProduct = reduceGradient(Reduction::Prod, x, gradient, {1});
        QCOMPARE(textOf(ofProduct.part(0, 3)), "48 12 12");
        QVERIFY(std::isnan(ofProduct.numbers()[4]));
        QCOMPARE(typeText(reduce(Reduction::Sum, x, {0}, true)), "float32 [1, 3]");
    }

    void vectorisedFunctionsEqualTheCLibrarys() {
        std::mt19937_64 random(4);
        const Tensor ramp = unary(Unary::Affine, cast(positions(4001), DType::Float32), 0.005, -10);
        const Tensor x = concat({ramp, awkwardTensor(DType::Float32, {999}, random)}, 0);
        const auto close = [](const Tensor& actual, const Tensor& exact) {
            return std::ranges::equal(actual.numbers(), exact.numbers(), [](double got, double wanted) {
                return std::isnan(wanted) ? std::isnan(got) : std::abs(got - wanted) <= 1e-6 * std::abs(wanted) + 1e-36;
            });
        };
        for (const Unary op : {Unary::Erf, Unary::Tanh})
            QVERIFY(close(unary(op, x), unary(op, cast(x, DType::Float64))));
        const Tensor logits = tile(floats({3, 4}, {0, -1, -INFINITY, -80, 5, NAN, 1, 1, -3e38, 7, 7.5, -200}), {1, 5});
        QVERIFY(close(softmax(logits, 1), softmax(cast(logits, DType::Float64), 1)));
    }

    void nanSurvivesMaximaAndRelu() {
        const Tensor x = floats({1, 1, 3}, {1, NAN, 2});
        QCOMPARE(textOf(reduce(Reduction::Max, x, {2}, false)), "nan");
        QCOMPARE(textOf(maxPool(x, {.size = {3}})), "nan");
        QCOMPARE(textOf(unary(Unary::Relu, x)), "1 nan 2");
        QCOMPARE(textOf(binary(Binary::Min, x, 0)), "0 nan 0");
    }

    void badOperandsAreRefusedNotRead() {
        const Tensor x = Tensor::fromIntegers({2}, {1, 0});
        QCOMPARE(refusalOf([&] { gather(x, Tensor::fromIntegers({1}, {2}), 0); }),
                 "the index 2 is outside an axis of 2");
        QCOMPARE(refusalOf([&] { binary(Binary::Div, x, x); }), "an integer is divided by zero");
        QCOMPARE(refusalOf([&] { transpose(x, {1}); }), "a tensor of rank 1 has no axis 1");
        QCOMPARE(refusalOf([&] { maxPool(x.reshaped({1, 1, 2}), {.size = {1}, .strides = {0}}); }),
                 "the strides [0] do not suit the image [1, 1, 2]");
    }
};

KERNELSCOPE_SUITE(NetworkKernelsTest)
#include "network_kernels_test.moc"
