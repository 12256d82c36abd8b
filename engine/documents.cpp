// The catalog's ways to read a document, add records to it and write it.
#include <algorithm>

#include "engine/base/limits.h"
#include "engine/base/mapped_pages.h"
#include "engine/base/text.h"
#include "engine/base/zip_archive.h"
#include "engine/catalog.h"
#include "engine/graph/stored_data.h"
#include "engine/loose_references.h"
#include "engine/readers/graph_json/graph_json.h"
#include "engine/readers/graph_json/references.h"
#include "engine/records/log_entry.h"
#include "engine/records/log_reader.h"
#include "engine/records/profile_reader.h"
#include "engine/session/session_request.h"

namespace kernelscope {

namespace {

Document readByContent(const Input& input, Progress& progress) {
    const std::string head = input.head();
    const auto readers = allReaders();
    const auto reader = std::ranges::find_if(readers, [&](const Reader& one) { return one.recognises(input, head); });
    if (reader == readers.end()) {
        if (!input.isFolder && trimmed(head).empty()) throw Error({.file = input.name, .cause = "the file is empty"});
        if (std::ranges::any_of(allRegistryFormats(),
                                [&](const RegistryFormat& format) { return format.recognises(head); })) {
            throw Error({.file = input.name,
                         .cause = "this is a registry, not a graph",
                         .hint = "Open a graph, and give this file with --registry."});
        }
        const bool isText = !input.isFolder && head.find('\0') == std::string::npos;
        std::vector<std::string> titles;
        for (const Reader& one : readers) {
            if (!one.title.empty()) titles.emplace_back(one.title);
        }
        throw Error({.file = input.name,
                     .cause = "this is no kind of file that Kernelscope reads",
                     .hint = fmt::format("It reads: {}.{}", fmt::join(titles, "; "),
                                         isText ? " " + logs::whatIsLookedFor() : "")});
    }
    // An archive's weights are never unpacked, a text has a limit of its own, and the last reader reads nothing.
    if (input.bytes.size() >= limits::kModelFileBytes && !ZipArchive::recognises(input) &&
        head.find('\0') != std::string::npos && reader != readers.end() - 1) {
        throw Error({.file = input.name,
                     .cause = fmt::format("larger than the limit of {} GiB on a model", limits::kModelFileBytes >> 30U),
                     .hint = "Save it with external data, which has no limit."});
    }
    Document document = reader->read(input, progress);
    if (document.format.empty()) document.format = reader->name;
    if (document.path.empty()) document.path = input.path;
    if (document.name.empty()) document.name = input.stem();
    if (isGraphFile(document)) tieLooseReferences(document, progress);
    return document;
}

}  // namespace

Document readDocument(const Input& input, Progress& progress) {
    try {
        Document document = readByContent(input, progress);
        refuseIfAnInputShrank();
        return document;
    } catch (const Error&) {
        refuseIfAnInputShrank();  // the likelier cause
        throw;
    }
}

LoggedDocument attachLog(const Document& model, const Input& log, Progress& progress) {
    const auto predict = [&progress](const Document& document) {
        const auto analysis = analyse(std::make_shared<const Document>(withSessionRequest(document, {})), progress);
        return Prediction{analysis->graph, [analysis](NodeId op) { return analysis->trace(op).verdict.status; },
                          [analysis](NodeId op) { return analysis->isRefused(op); },
                          [analysis](NodeId op) { return analysis->trace(op).verdict.fellBack; }};
    };
    LoggedDocument result{model};
    result.nodes = recordLog(result.document, log, predict, progress);
    result.document.companions.push_back(log.path);
    if (!model.sessionRequest) return result;
    SessionRequest request = *model.sessionRequest;
    request.placements.clear();
    for (const logs::LogEntry& entry : logs::entriesIn(log, progress)) {
        if (!entry.backend.empty() && !entry.fails())
            request.placements.push_back({entry.node, entry.op, entry.backend});
    }
    result.document = withSessionRequest(std::move(result.document), std::move(request));
    return result;
}

Document attachProfile(const Document& model, const Input& profile, Progress& progress) {
    Document document = model;
    joinProfile(document, profile, progress);
    document.companions.push_back(profile.path);
    return document;
}

std::string graphFileText(const Document& document) { return writeGraphJson(document); }

std::string graphFileTextAt(const Document& document, const std::filesystem::path& path, Progress& progress) {
    const std::vector<const TensorData*> stored = storedDataOf(document.graph);
    for (std::size_t done = 0; done < stored.size(); ++done) {
        progress.step("Reading the weights", done, stored.size());
        checksumOf(*stored[done]);
    }
    const References from(document.path), to(path);
    const std::filesystem::path registry = registryFileOf(document);
    std::error_code missing;
    const bool isRelative = std::filesystem::path(document.target.registry).is_relative();
    if (from == to || !isRelative || !is_regular_file(registry, missing)) return writeMovedGraphJson(document, to);
    Document moved = document;
    moved.target.registry = to.spell(registry);
    return writeMovedGraphJson(moved, to);
}

bool isGraphFile(const Document& document) { return document.format == kGraphJsonReader.name; }

Document newDocument() {
    return {.name = "untitled",
            .target = {std::string(allPolicies().front()->info().name)},
            .format = std::string(kGraphJsonReader.name)};
}

}  // namespace kernelscope
