#include "engine/catalog.h"

#include "engine/policies/ascend/ascend_policy.h"
#include "engine/policies/ascend_1_10/ascend_1_10_policy.h"
#include "engine/policies/mindspore_cpu/mindspore_cpu_policy.h"
#include "engine/policies/mindspore_cpu_2/mindspore_cpu_2_policy.h"
#include "engine/policies/onnxruntime/policy.h"
#include "engine/policies/onnxruntime/registry_format.h"
#include "engine/policies/paddle/paddle_policy.h"
#include "engine/readers/failure_log/log_reader.h"
#include "engine/readers/graph_json/graph_json.h"
#include "engine/readers/mindspore_ir/mindspore_readers.h"
#include "engine/readers/onnx/onnx_reader.h"
#include "engine/readers/paddle_model/paddle_model_reader.h"
#include "engine/readers/profile/profile_reader.h"
#include "engine/readers/unread/unread_files.h"
#include "engine/registry/op_info.h"
#include "engine/registry/registry_json.h"
#include "engine/reports/json_report.h"
#include "engine/reports/picture_reports.h"
#include "engine/reports/table_reports.h"
#include "engine/reports/text_report.h"

namespace kernelscope {

std::span<const Policy* const> allPolicies() {
    static const std::vector<const Policy*> policies{
        &ascendPolicy(),       &ascend110Policy(),     &onnxRuntimePolicy(),
        &mindSporeCpuPolicy(), &mindSporeCpu2Policy(), &paddlePolicy(),
    };
    return policies;
}

// Each is asked in turn, so those that are surest of their files come first.
std::span<const Reader> allReaders() {
    static const std::vector<Reader> readers{
        kMindIrReader,     kBinaryGraphReader, kPaddleModelReader, kOnnxReader,
        kGraphJsonReader,  kDumpFolderReader,  kIrDumpReader,      kProfileReader,
        kFailureLogReader,  // reads all of any text
        kUnreadFiles,       // stays last
    };
    return readers;
}

std::span<const RegistryFormat> allRegistryFormats() {
    static const std::vector<RegistryFormat> formats{
        {isRegistryJson, readRegistryJson},
        {isOnnxRuntimeRegistry, readOnnxRuntimeRegistry},
        {isOpInfo, readOpInfo},
    };
    return formats;
}

std::span<const ReportFormat> allReportFormats() {
    static const std::vector<ReportFormat> formats{
        kTextReport, kJsonReport, kCsvReport, kMarkdownReport, kHtmlReport,
        kSvgReport,  kPngReport,  kPdfReport, kDotReport,
    };
    return formats;
}

LoggedDocument attachLog(const Document& model, const Input& log, Progress& progress) {
    const auto predict = [&progress](const Document& document) {
        const auto analysis = analyse(std::make_shared<const Document>(document), progress);
        return Prediction{analysis->graph, [analysis](NodeId op) { return analysis->trace(op).verdict.status; }};
    };
    LoggedDocument result{model};
    result.nodes = recordLog(result.document, log, predict, progress);
    return result;
}

Document attachProfile(const Document& model, const Input& profile, Progress& progress) {
    Document document = model;
    joinProfile(document, profile, progress);
    return document;
}

std::string graphFileText(const Document& document) { return writeGraphJson(document); }

bool isGraphFile(const Document& document) { return document.format == kGraphJsonReader.name; }

Document newDocument() {
    return {.name = "untitled",
            .target = {std::string(allPolicies().front()->info().name)},
            .format = std::string(kGraphJsonReader.name)};
}

}  // namespace kernelscope
