#include <iterator>

#include "cli/commands.h"
#include "cli/output/as_json.h"
#include "cli/output/check_text.h"
#include "gpu/detect.h"
#include "host/process/terminal.h"
#include "model/base/text.h"

namespace divvy {

bool run_check(const std::vector<std::string>& paths, bool as_json) {
    std::optional<std::vector<Device>> detected;
    const DeviceSource devices = [&] {
        if (!detected) detected = detect_devices().devices;
        return *detected;
    };
    std::vector<FileCheck> checks;
    for (const std::string& path : paths)
        std::ranges::move(check_path(path, devices), std::back_inserter(checks));
    fmt::print("{}\n", as_json ? checks_as_json(checks)
                               : join(render_checks(checks, {wants_colour()}), "\n"));
    return std::ranges::all_of(checks, &FileCheck::is_usable);
}

}  // namespace divvy
