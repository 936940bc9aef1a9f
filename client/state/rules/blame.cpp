#include "state/rules/blame.h"

namespace divvy {
namespace {

constexpr int most_interruptions = 8;
constexpr int failures_that_hold_an_app = 3;

}  // namespace

Blame blame_for(const Mishap& mishap) {
    if (const auto* transfer = std::get_if<FailedTransfer>(&mishap)) {
        if (transfer->has_met_bad_disk) return Blame::computer;
        if (transfer->is_bad_url) return Blame::task;
        // A Wi-Fi login page answers in the place of any server.
        if (transfer->is_other_page || !transfer->has_answer) return Blame::network;
        return transfer->is_denied ? Blame::task : Blame::server;
    }
    const auto& run = std::get<FailedRun>(mishap);
    if (run.lacks_resources || run.has_met_bad_disk || run.has_unproved_files ||
        (run.is_interrupted && run.earlier_interruptions + 1 < most_interruptions))
        return Blame::computer;
    return run.earlier_failures + 1 < failures_that_hold_an_app ? Blame::task : Blame::app;
}

}  // namespace divvy
