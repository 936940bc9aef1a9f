#include "cli/run/run_hooks.h"
#include "gate/library_names.h"

namespace divvy {

std::string_view hooked_graphics_apis() {
    return "Vulkan, GLX or EGL";
}

void add_frame_hooks(Environment& environment) {
    preload(environment, gate::library::frames);
    // Vulkan's loader looks for layers below each of these, and setting one replaces its default.
    if (environment_value("XDG_DATA_DIRS").empty())
        environment["XDG_DATA_DIRS"] = "/usr/local/share:/usr/share";
    put_first(environment, "XDG_DATA_DIRS", helper_path("").parent_path().string());
}

}  // namespace divvy
