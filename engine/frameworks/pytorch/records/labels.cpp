#include "engine/frameworks/pytorch/records/labels.h"

#include <algorithm>
#include <map>
#include <set>

#include "engine/base/text.h"
#include "engine/frameworks/pytorch/overload.h"

namespace kernelscope::pytorch {
namespace {

struct Index {
    std::map<std::string_view, std::vector<LabelUse>> uses;
    std::map<std::string_view, std::set<std::string_view>> labelsOfOp;
};

const Index& labelIndex() {
    static const Index kIndex = [] {
        Index index;
        const auto add = [&index](const Json& labels, LabelUse use) {
            for (const Json& label : labels.items()) {
                index.uses[label.text()].push_back(use);
                index.labelsOfOp[use.entry->op.view()].insert(label.text());
            }
        };
        for (const Symbol op : newestRegistry().ops()) {
            for (const OpEntry& entry : newestRegistry().entriesOf(op)) {
                add(entry.details["labels"], {&entry});
                for (const JsonMember& port : entry.details["ports"].members())
                    add(port.value["labels"], {&entry, port.key});
            }
        }
        return index;
    }();
    return kIndex;
}

std::string lettersOf(std::string_view name) {
    std::string letters = lowered(name);
    std::erase(letters, '_');
    return letters;
}

}  // namespace

std::vector<LabelUse> usesOf(std::string_view label) {
    const auto found = labelIndex().uses.find(label);
    if (found == labelIndex().uses.end()) return {};
    std::vector<LabelUse> uses = found->second;
    // The longest name that the label spells out, else the shortest public one.
    std::ranges::stable_sort(uses, {}, [letters = lettersOf(label)](const LabelUse& use) {
        const std::string_view op = use.entry->op.view();
        const std::string own = lettersOf(op);
        const bool isSpelt = letters.find(own) != std::string::npos && (own.size() > 3 || letters.starts_with(own));
        return std::tuple(!isSpelt, isSpelt ? -std::ssize(own) : 0, op.starts_with('_'), op.size());
    });
    return uses;
}

bool mayReach(std::string_view op, std::string_view spoken) {
    if (lettersOf(op) == lettersOf(spoken)) return true;
    const auto needsIt = [spoken](const OpEntry& entry) {
        return std::ranges::any_of(entry.details["needs"].members(), [spoken](const JsonMember& need) {
            return split(need.value.text(), '.').front() == fmt::format("aten::{}", spoken);
        });
    };
    if (std::ranges::any_of(newestRegistry().entriesOf(Symbol(op)), needsIt)) return true;
    const auto own = labelIndex().labelsOfOp.find(op), other = labelIndex().labelsOfOp.find(spoken);
    return own != labelIndex().labelsOfOp.end() && other != labelIndex().labelsOfOp.end() &&
           std::ranges::find_first_of(own->second, other->second) != own->second.end();
}

}  // namespace kernelscope::pytorch
