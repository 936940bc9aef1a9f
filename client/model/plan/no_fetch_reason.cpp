#include "model/plan/no_fetch_reason.h"

#include <array>

#include "model/base/text.h"

namespace divvy {
namespace {

struct Wording {
    std::string_view code;
    std::string_view phrase;
};

// In the order of NoFetchReason::Cause.
constexpr auto wordings = std::to_array<Wording>({
    {"no_account", "there is no account key"},
    {"network_suspended", "the network is suspended"},
    {"project_suspended", "the project is suspended"},
    {"no_new_tasks", "it is set to get no new tasks"},
    {"project_ended", "the project has ended"},
    {"disk_full", "projects have all the disk space that the preferences allow"},
    {"server_delay", "the server has asked for a pause"},
    {"unreachable", "the server could not be reached"},
    {"held", ""},
    {"no_apps", "it has no app for that"},
    {"refused_in_preferences", "its preferences say not to"},
    {"refused_by_manager", "the account manager says not to"},
    {"had_no_work", "it had no such work"},
    {"sent_unusable_work", "it sent work that cannot use the idle device"},
    {"task_suspended", "one of its tasks is suspended"},
    {"task_postponed", "one of its tasks is postponed"},
    {"download_stalled", "one of its downloads is stalled"},
    {"uploads_pending", "too many of its results await upload"},
    {"too_many_tasks", "it has too many tasks already"},
    {"cannot_run", "a new task could not run"},
    {"at_limit", "it has enough work for its limit"},
    {"deadlines_at_risk", "more work would put deadlines at risk"},
    {"others_are_owed", "it has had more than its share, and other projects have work"},
    {"backup", "it is a backup project, and nothing that it could use would stay idle"},
    {"minimal_work", "fetch_minimal_work is set, and nothing is idle"},
    {"buffer_full", "its part of the work buffer is full"},
});
static_assert(wordings.size() == static_cast<std::size_t>(NoFetchReason::Cause::buffer_full) + 1);

const Wording& wording_of(const NoFetchReason& reason) {
    return wordings.at(static_cast<std::size_t>(reason.cause));
}

}  // namespace

std::string describe(const NoFetchReason& reason, Time now) {
    std::string text{wording_of(reason).phrase};
    if (reason.wait) text += (text.empty() ? "" : ": ") + describe(*reason.wait);
    if (reason.until > now) text += "; backing off for " + duration_phrase(reason.until - now);
    return text;
}

std::string_view code_of(const NoFetchReason& reason) {
    return wording_of(reason).code;
}

}  // namespace divvy
