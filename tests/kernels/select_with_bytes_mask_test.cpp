#include <QTest>

#include "kernels/execution/threads.h"
#include "kernels/movement/movement.h"
#include "kernels/select_with_bytes_mask/select.h"
#include "tests/kernels/random_tensors.h"
#include "tests/support/suites.h"

using namespace kernelscope;
using namespace kernelscope::kernels;
using namespace kernelscope::testing;

namespace {

/// Against Where, with its operands the other way round.
bool everySetAgrees(const Tensor& source, const Tensor& scalar, const Tensor& mask) {
    const Tensor used = slice(mask, {{-1, 0, source.shape().dims.back()}});
    const Tensor maskBefore = mask.copy();
    return std::ranges::all_of(instructionSets(), [&](InstructionSet set) {
        return identical(selectWithBytesMask(source, scalar, mask, set), where(used, scalar, source)) &&
               identical(selectWithBytesMask(scalar, source, mask, set), where(used, source, scalar)) &&
               identical(mask, maskBefore);
    });
}

}  // namespace

class SelectWithBytesMaskTest : public QObject {
    Q_OBJECT
private slots:
    void zeroPicksTheFirstOperandAndTheWholeElementCounts() {
        const Tensor source = Tensor::fromNumbers(DType::Float32, {8}, {1, 2, 3, 4, 5, 6, 7, 8});
        const Tensor scalar = Tensor::scalar(DType::Float32, -1);
        const Tensor mask =
            Tensor::fromNumbers(DType::UInt32, {16}, {0, 1, 0x10000, 0, 0, 0, 0, 0x80000000, 1, 1, 1, 1, 1, 1, 1, 1});
        QCOMPARE(textOf(selectWithBytesMask(source, scalar, mask)), "1 -1 -1 4 5 6 7 -1");
        QCOMPARE(textOf(selectWithBytesMask(scalar, source, mask)), "-1 2 3 -1 -1 -1 -1 8");
    }

    void tunedEqualsScalarOnAllFourteenPairs() {
        std::mt19937_64 random(3);
        for (const DType sourceDType : kSelectSourceDTypes) {
            for (const DType maskDType : kSelectMaskDTypes) {
                for (int round = 0; round < 40; ++round) {
                    const Dim rows = round % 4;
                    const Dim columns = (round / 4) * 256 / bitsOf(sourceDType);
                    const Dim maskColumns = (columns + 31) / 32 * 32 + (round % 3 == 0 ? 32 : 0);
                    const Tensor source = awkwardTensor(sourceDType, {2, rows, columns}, random);
                    const Tensor mask = perturbed(awkwardTensor(maskDType, {2, rows, maskColumns}, random), random);
                    QVERIFY2(everySetAgrees(source, awkwardTensor(sourceDType, {}, random), mask),
                             (typeText(source) + " " + typeText(mask)).c_str());
                }
            }
        }
    }

    void threadsAndStreamingChangeNothing() {
        std::mt19937_64 random(5);
        const ThreadSettings settings(3);
        const Tensor source = tile(awkwardTensor(DType::Float32, {7, 1056}, random), {600, 1});
        for (const Dim maskColumns : {1056, 1088}) {
            const Tensor mask = tile(awkwardTensor(DType::Int8, {6, maskColumns}, random), {700, 1});
            QVERIFY(everySetAgrees(source, Tensor::scalar(DType::Float32, -0.0), mask));
        }
    }

    void eachRuleRefusesWithItsNumber() {
        const auto refusal = [](Dim sourceSize, DType maskDType, Dim maskSize, SelectShapeInfo shape) {
            const Tensor source(DType::Float32, {sourceSize});
            Tensor result(DType::Float32, {sourceSize});
            return refusalOf([&] {
                selectWithBytesMaskInto(source, Tensor(DType::Float32, {}), Tensor(maskDType, {maskSize}), shape,
                                        result);
            });
        };
        QCOMPARE(refusal(10, DType::Bool, 32, {1, 10, 32}),
                 "a source row has 40 bytes, which is no multiple of 32; srcLastAxis 16 would pass");
        QCOMPARE(refusal(16, DType::Bool, 16, {1, 16, 16}),
                 "a mask row has 16 bytes, which is no multiple of 32; maskLastAxis 32 would pass");
        QCOMPARE(refusal(8, DType::Int32, 8, {1, 8, 8}),
                 "maskLastAxis is 8, which is no multiple of 16; 16 would pass");
        QCOMPARE(refusal(24, DType::Bool, 64, {2, 8, 32}),
                 "the source has 24 elements, but firstAxis times srcLastAxis is 16");
        QCOMPARE(refusal(16, DType::Bool, 32, {2, 8, 32}),
                 "the mask has 32 elements, but firstAxis times maskLastAxis is 64");
        QCOMPARE(refusal(40, DType::Bool, 32, {1, 40, 32}),
                 "maskLastAxis is 32, which is less than srcLastAxis; 64 would pass");
        QCOMPARE(refusal(32, DType::Int64, 32, {1, 32, 32}),
                 "the mask is int64, but must be bool or an integer of at most 32 bits");
    }

    void theSuggestedPaddingAlwaysPasses() {
        for (const DType source : kSelectSourceDTypes) {
            for (const DType mask : kSelectMaskDTypes) {
                for (Dim columns = 1; columns < 70; ++columns) {
                    const SelectShapeInfo padded = paddedForSelect({source, mask, 0, 0, {1, columns, 70 - columns}});
                    QVERIFY(selectRefusals({source, mask, padded.srcLastAxis, padded.maskLastAxis, padded}).empty());
                }
            }
        }
    }
};

KERNELSCOPE_SUITE(SelectWithBytesMaskTest)
#include "select_with_bytes_mask_test.moc"
