#include "engine/catalog.h"

#include "engine/framework.h"
#include "engine/frameworks/cann/framework.h"
#include "engine/frameworks/mindspore/framework.h"
#include "engine/frameworks/onnx/framework.h"
#include "engine/frameworks/paddle/framework.h"
#include "engine/frameworks/paddle_3/framework.h"
#include "engine/frameworks/pytorch/framework.h"
#include "engine/readers/graph_json/graph_json.h"
#include "engine/readers/unread/unread_files.h"
#include "engine/records/log_reader.h"
#include "engine/records/profile_reader.h"
#include "engine/registry/registry_json.h"
#include "engine/reports/json_report.h"
#include "engine/reports/picture_reports.h"
#include "engine/reports/table_reports.h"
#include "engine/reports/text_report.h"

namespace kernelscope {

std::span<const Framework> allFrameworks() {
    static const std::vector<Framework> kFrameworks{
        mindSporeFramework(), paddleFramework(),  onnxFramework(),
        cannFramework(),      paddle3Framework(), pyTorchFramework(),
    };
    return kFrameworks;
}

std::span<const Policy* const> allPolicies() {
    static const std::vector<const Policy*> kPolicies = fromAllFrameworks(&Framework::policies);
    return kPolicies;
}

// Each is asked in turn, so those that are surest of their files come first.
std::span<const Reader> allReaders() {
    static const std::vector<Reader> kReaders = [] {
        std::vector<Reader> readers = fromAllFrameworks(&Framework::modelReaders);
        readers.push_back(kGraphJsonReader);
        std::ranges::copy(fromAllFrameworks(&Framework::dumpReaders), std::back_inserter(readers));
        // The reader of logs reads all of any text, and the last reader only refuses.
        readers.insert(readers.end(), {kProfileReader, kFailureLogReader, kUnreadFiles});
        return readers;
    }();
    return kReaders;
}

std::span<const RegistryFormat> allRegistryFormats() {
    static const std::vector<RegistryFormat> kFormats = [] {
        std::vector<RegistryFormat> formats{{isRegistryJson, readRegistryJson}};
        std::ranges::copy(fromAllFrameworks(&Framework::registryFormats), std::back_inserter(formats));
        return formats;
    }();
    return kFormats;
}

std::span<const ReportFormat> allReportFormats() {
    static const std::vector<ReportFormat> kFormats{
        kTextReport, kJsonReport, kCsvReport, kMarkdownReport, kHtmlReport,
        kSvgReport,  kPngReport,  kPdfReport, kDotReport,
    };
    return kFormats;
}

}  // namespace kernelscope
