#include <fmt/format.h>

#include <QTemporaryDir>
#include <QTest>
#include <cmath>

#include "engine/catalog.h"
#include "engine/run/executor.h"
#include "engine/run/tensor_files.h"
#include "tests/support/suites.h"
#include "tests/support/test_files.h"

using namespace kernelscope;
using namespace std::string_literals;
namespace fs = std::filesystem;

namespace {

const fs::path kNodeTests = "/usr/share/libonnx-testdata/data/node";

std::string causeOf(const std::function<void()>& call) {
    try {
        call();
    } catch (const Error& error) {
        return error.diagnostic().cause;
    }
    return "not refused";
}

Tensor npyOf(std::string_view header, std::string_view elements) {
    return readTensorFile(Input::fromBytes("a.npy", "\x93NUMPY\1\0"s + static_cast<char>(header.size()) + '\0' +
                                                        std::string(header) + std::string(elements)));
}

/// Within ONNX's own tolerances.
bool matches(const Tensor& actual, Tensor expected) {
    const bool isBFloat16 = actual.dtype() == DType::BFloat16;
    if (isBFloat16)
        expected = Tensor::fromBytes(actual.dtype(), expected.shape(), expected.data(), expected.byteCount());
    if (typeText(actual) != typeText(expected)) return false;
    if (!isFloat(actual.dtype())) return identical(actual, expected);
    return std::ranges::equal(actual.numbers(), expected.numbers(), [&](double got, double wanted) {
        return got == wanted || (std::isnan(got) && std::isnan(wanted)) ||
               std::abs(got - wanted) <= 1e-7 + (isBFloat16 ? 0x1p-6 : 1e-3) * std::abs(wanted);
    });
}

/// `right`, `refused`, or what went wrong.
std::string verdictOn(const fs::path& test) {
    Progress progress;
    const auto document = std::make_shared<const Document>(readDocument(Input::open(test / "model.onnx"), progress));
    const auto fileOf = [&](std::string_view kind, std::size_t index) {
        return test / fmt::format("test_data_set_0/{}_{}.pb", kind, index);
    };
    RunRequest request;
    for (const NodeId id : document->graph.sources()) {
        if (document->graph[id].kind != NodeKind::Input || document->graph[id].subgraph != 0) continue;
        const TensorRecipe recipe{TensorRecipe::Kind::File, fileOf("input", request.recipes.size())};
        request.recipes[document->graph[id].name] = recipe;
    }
    try {
        const RunResult result = runGraph(analyse(document, progress), request, progress);
        for (std::size_t index = 0; fs::exists(fileOf("output", index)); ++index) {
            const Tensor expected = readTensorFile(Input::open(fileOf("output", index)));
            const auto& [declared, selected] = result.outputs.at(index).value;
            if (!matches(declared, expected) || !matches(selected, expected))
                return fmt::format("output {} is wrong", index);
        }
        return "right";
    } catch (const Error& error) {
        const std::string text = error.diagnostic().place + error.diagnostic().cause;
        const auto isNamed = [&](NodeId op) { return text.find(document->graph[op].op.view()) != std::string::npos; };
        return text.find("no reference kernel") != std::string::npos &&
                       std::ranges::any_of(document->graph.ops(), isNamed)
                   ? "refused"
                   : text;
    }
}

}  // namespace

class RunTensorsTest : public QObject {
    Q_OBJECT
private slots:
    void onnxNodeTestsAreRightOrRefusedByName() {
        if (!fs::exists(kNodeTests)) QSKIP("libonnx-testdata is not installed");
        int right = 0;
        std::string failures;
        for (const fs::path& test : fs::directory_iterator(kNodeTests)) {
            const std::string verdict = verdictOn(test);
            right += verdict == "right";
            if (verdict != "right" && verdict != "refused")
                failures += fmt::format("{}: {}\n", test.filename().string(), verdict);
        }
        QVERIFY2(failures.empty(), failures.c_str());
        QVERIFY(right >= 650);
    }

    void npyFilesReadBackAndNeverCrashWhenCutOff() {
        const QTemporaryDir folder;
        const fs::path path = folder.filePath("t.npy").toStdString();
        for (const DType dtype : {DType::Bool, DType::Int16, DType::UInt64, DType::Float16, DType::Complex128}) {
            for (const Shape& shape : {Shape{}, Shape{3}, Shape{0, 2}, Shape{2, 1, 3}}) {
                const Tensor tensor = makeSample(parseRecipe("edges"), {"t", dtype, shape});
                writeNpy(path, tensor);
                QVERIFY(identical(readTensorFile(Input::open(path)), tensor));
            }
        }
        const std::string bytes = testing::fileBytes(path);
        for (std::size_t size = 0; size < bytes.size(); ++size) {
            QVERIFY_THROWS_EXCEPTION(Error, readTensorFile(Input::fromBytes("t.npy", bytes.substr(0, size))));
        }
    }

    void aTensorProtoWithANegativeDimensionIsRefused() {
        const std::string bytes = "\x08\x80\x80\xFF\xFF\xFF\xFF\xFF\xFF\xFF\x01\x10\x01";
        QCOMPARE(causeOf([&] { readTensorFile(Input::fromBytes("t.pb", bytes)); }), "a dimension is negative");
    }

    void npyFilesMayBeBigEndianOrColumnMajor() {
        const Tensor tensor =
            npyOf("{'descr': '>i2', 'fortran_order': True, 'shape': (2, 3), }", "\0\1\0\4\0\2\0\5\0\3\1\0"s);
        QCOMPARE(typeText(tensor), "int16 [2, 3]");
        QCOMPARE(tensor.integers(), (std::vector<std::int64_t>{1, 2, 3, 4, 5, 256}));
        QCOMPARE(causeOf([] { npyOf("{'descr': '|O', 'fortran_order': False, 'shape': (), }", ""); }),
                 "the dtype is no number or bool");
        QCOMPARE(causeOf([] { npyOf("{'descr': '<f4', 'fortran_order': False, 'shape': (1000000000,), }", "abcd"); }),
                 "float32 [1000000000] takes 4000000000 bytes, but there are 4");
    }

    void samplesFollowTheirRecipes() {
        const auto made = [](std::string_view recipe, DType dtype, Dim size) {
            return makeSample(parseRecipe(recipe), {"x", dtype, {size}});
        };
        QCOMPARE(made("ramp:-1,1", DType::Float32, 3).numbers(), (std::vector<double>{-1, 0, 1}));
        QCOMPARE(made("values:[1; -inf]", DType::Float16, 4).numbers(),
                 (std::vector<double>{1, -INFINITY, 1, -INFINITY}));
        QCOMPARE(made("values:9007199254740993", DType::Int64, 1).integers()[0], 9007199254740993);
        QCOMPARE(made("edges", DType::Int8, 5).numbers(), (std::vector<double>{0, 1, -1, 127, -128}));
        const Histogram dice = histogramOf(made("random:1,6", DType::Int32, 600), 6);
        QCOMPARE(std::pair(dice.least, dice.greatest), std::pair(1.0, 6.0));
        QVERIFY(std::ranges::min(dice.bins) > 70);
        QCOMPARE(causeOf([&] { made("values:300", DType::UInt8, 1); }), "300 does not fit uint8");
        QCOMPARE(causeOf([&] { made("values:1,2", DType::Float32, 3); }), "2 values cannot fill the shape [3]");
        QCOMPARE(causeOf([&] { made("random:a,b", DType::Float32, 3); }), "\"a\" is no number");
    }

    void theWorstElementIsTheFirstThatIsLost() {
        const Deviation difference =
            compare(Tensor::fromNumbers(DType::Float32, {6}, {1, 10, 2, 3, NAN, INFINITY}),
                    Tensor::fromNumbers(DType::Float32, {6}, {1.5, 12, INFINITY, NAN, NAN, INFINITY}));
        QCOMPARE(difference.differing, 4);
        QCOMPARE(std::pair(difference.overflows, difference.nans), (std::pair<std::int64_t, std::int64_t>(1, 1)));
        QCOMPARE(std::pair(difference.absolute, difference.relative), std::pair(2.0, 0.2));
        QCOMPARE(difference.first, 0);
        QCOMPARE(difference.worst, 2);
    }
};

KERNELSCOPE_SUITE(RunTensorsTest)
#include "run_tensors_test.moc"
