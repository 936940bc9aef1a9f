#include "host/system/guarded_path.h"

namespace divvy {

GuardedPath::GuardedPath(const Path& path, For /*purpose*/, Access /*access*/) : path_{path} {}

bool is_in_reach_of_apps(const Path& /*path*/) {
    return false;
}

}  // namespace divvy
