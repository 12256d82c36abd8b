#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/base/files.h"

struct zip;

namespace kernelscope {

/// Reads a ZIP archive from memory. Everything throws `Error`.
class ZipArchive {
public:
    static bool recognises(const Input& input) {
        return input.bytes.starts_with("PK\3\4") || input.bytes.starts_with("PK\5\6");
    }

    explicit ZipArchive(Input input);

    std::vector<std::string> names() const;
    /// An entry that says it is larger than `limit` is refused unread, and none is unpacked past what it says.
    Input read(const std::string& name, std::uint64_t limit) const;

private:
    Input m_input;
    std::unique_ptr<zip, void (*)(zip*)> m_zip;
};

}  // namespace kernelscope
