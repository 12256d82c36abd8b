// A file that another program shortens after it was opened, as a restarted job does to its log.
#include <QTemporaryDir>
#include <QTest>

#include "engine/catalog.h"
#include "engine/run/tensor_files.h"
#include "tests/support/suites.h"
#include "tests/support/test_files.h"
#include "tests/support/text_checks.h"

using namespace kernelscope;
using namespace kernelscope::testing;

namespace {

/// The message that reading gives.
std::string readShortened(const std::string& start, const std::function<void(const Input&)>& read) {
    const QTemporaryDir folder;
    const std::filesystem::path path = folder.filePath("shrinks").toStdString();
    writeBytes(path, start + std::string(std::size_t{12} << 20U, '\n'));
    const Input input = Input::open(path);
    std::filesystem::resize_file(path, 1U << 17U);
    try {
        read(input);
    } catch (const Error& error) {
        return error.what();
    }
    return "nothing was noticed";
}

}  // namespace

class ShrinkingFileTest : public QObject {
    Q_OBJECT

private slots:
    void aDocumentIsRefused() {
        for (const char* file : {"tests/data/logs/ascend-1.8.log", "resources/samples/tie.graph.json",
                                 "tests/data/mindspore/ascend-1.3.ir"}) {
            Progress progress;
            VERIFY_HOLDS(readShortened(fileBytes(sourcePath(file)),
                                       [&progress](const Input& input) { readDocument(input, progress); }),
                         "shrinks: the file changed while it was read");
        }
    }

    void aTensorIsRefused() {
        const std::string header = "{'descr': '|u1', 'fortran_order': False, 'shape': (12582912,), }\n";
        const std::string start =
            std::string("\x93NUMPY\x01\x00", 8) + static_cast<char>(header.size()) + '\0' + header;
        VERIFY_HOLDS(readShortened(start, [](const Input& input) { readTensorFile(input); }),
                     "the file changed while it was read");
    }

    void theNextFileIsReadAsUsual() {
        Progress progress;
        QVERIFY(
            !readDocument(Input::open(sourcePath("resources/samples/tie.graph.json")), progress).graph.ops().empty());
    }
};

KERNELSCOPE_SUITE(ShrinkingFileTest)
#include "shrinking_file_test.moc"
