#include "state/rules/app_holds.h"

#include <algorithm>

#include "state/rules/backoff.h"

namespace divvy {

const AppHold* hold_of(const Project& project, const AppVersion& version) {
    if (project.holds.empty()) return nullptr;
    const auto found = std::ranges::find(project.holds, build_of(version), &AppHold::build);
    return found == project.holds.end() ? nullptr : &*found;
}

AppHold& hold_for(Project& project, const AppVersion& version) {
    const auto found = std::ranges::find(project.holds, build_of(version), &AppHold::build);
    return found == project.holds.end() ? project.holds.emplace_back(AppHold{build_of(version)})
                                        : *found;
}

Admission admission_under(const AppHold& hold, Time now) {
    if (now < hold.until) return Admission::none;
    return hold.pauses == 0 || hold.is_on_trial ? Admission::all : Admission::one;
}

// Tasks that were running together fail together, and that counts once.
void pause_app(AppHold& hold, const std::string& start_error, Time now) {
    using namespace std::chrono_literals;
    if (hold.pauses == 0 || hold.is_on_trial) ++hold.pauses;
    hold.is_on_trial = false;
    hold.start_error = start_error;
    // Trying costs nothing while the computer is at fault, and a task while the app is.
    hold.until = now + (start_error.empty() ? doubling_backoff(2s, 1h, hold.pauses, 1)
                                            : doubling_backoff(1s, 30s, hold.pauses, 1));
}

void begin_trial(AppHold& hold, Time now) {
    using namespace std::chrono_literals;
    if (admission_under(hold, now) != Admission::one) return;
    hold.is_on_trial = true;
    hold.until = now + std::min<Seconds>(2s + 2 * hold.longest_failure, 10min);
}

}  // namespace divvy
