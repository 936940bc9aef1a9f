#include "gpu/probe.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "host/files.h"
#include "model/text.h"

namespace divvy {

std::string uuid_text(const std::array<unsigned char, 16>& bytes) {
    if (bytes == std::array<unsigned char, 16>{}) return {};
    std::string text = fmt::format("{:02x}", fmt::join(bytes, ""));
    for (const int dash : {20, 16, 12, 8}) text.insert(dash, "-");
    return text;
}

std::optional<bool> has_connected_display(const std::string& pci_address,
                                          const std::filesystem::path& pci_devices) {
    std::optional<bool> has_one;
    for (const Path& card : entries_of(pci_devices / pci_address / "drm")) {
        for (const Path& connector : entries_of(card)) {
            const Result<std::string> status = read_file(connector / "status");
            if (status) has_one = has_one.value_or(false) || trim(*status) != "disconnected";
        }
    }
    return has_one;
}

}  // namespace divvy
