#include "wire/gui_rpc/strict_reader.h"

#include <algorithm>
#include <array>

#include "model/base/text.h"

namespace divvy {

// BOINC's own tools end a request with a new line.
bool is_from_strict_reader(std::string_view request) {
    return request.starts_with("<boinc_gui_rpc_request>\n") &&
           request.ends_with("\n</boinc_gui_rpc_request>") && !contains(request, "<get_results/>");
}

std::string for_strict_reader(std::string_view reply) {
    constexpr auto unknown =
        std::to_array<std::string_view>({"<scheduler_wait", "<final_peak_", "<niu_", "<docker_",
                                         "<estimated_xfer_time_remaining>", "<gpu_ram>0<"});
    std::string kept;
    while (!reply.empty()) {
        const std::string_view line =
            reply.substr(0, std::min(reply.find('\n'), reply.size() - 1) + 1);
        const auto begins = [text = trim(line)](std::string_view tag) {
            return text.starts_with(tag);
        };
        if (std::ranges::none_of(unknown, begins)) kept += line;
        reply.remove_prefix(line.size());
    }
    return kept;
}

}  // namespace divvy
