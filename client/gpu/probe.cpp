#include "gpu/probe.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "host/system/files.h"
#include "model/base/text.h"

namespace divvy {
namespace {

// A writeback connector draws into memory. A virtual one, and the firmware's of unknown type, read
// "connected" at all times, and some real ones cannot tell, so these count only while they are
// used.
bool has_display(const Path& connector) {
    const std::string name = connector.filename().string();
    if (contains(name, "-Writeback-") || file_says(connector / "status", "disconnected"))
        return false;
    const bool is_socket = !contains(name, "-Virtual-") && !contains(name, "-Unknown-");
    return (is_socket && file_says(connector / "status", "connected")) ||
           file_says(connector / "enabled", "enabled");
}

// NVIDIA's own driver lists no connectors unless it is told to set modes.
bool lists_all_connectors(const Path& device) {
    std::error_code error;
    const Path driver = std::filesystem::read_symlink(device / "driver", error).filename();
    return driver == "amdgpu" || driver == "radeon" || driver == "i915" || driver == "xe";
}

}  // namespace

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
        if (!has_one && lists_all_connectors(pci_devices / pci_address)) has_one = false;
        for (const Path& connector : entries_of(card)) {
            if (read_file(connector / "status"))
                has_one = has_one.value_or(false) || has_display(connector);
        }
    }
    return has_one;
}

}  // namespace divvy
