#include "plan/work_fetch/overstock.h"

#include <algorithm>

namespace divvy {
namespace {

double tasks_at_once(const Offer& offer, const Workload& load) {
    const std::optional<int> most =
        offer.queue->app < 0 ? std::nullopt : load.apps[offer.queue->app].max_concurrent;
    return most ? std::min<double>(*most, offer.flow->most_at_once) : offer.flow->most_at_once;
}

}  // namespace

void guard_against_overstock(WorkRequest& request, const Offer& wanted,
                             std::span<const Offer> offers, const Workload& load) {
    for (const Offer& offer : offers) {
        const Flow& flow = *offer.flow;
        const double tasks = tasks_at_once(offer, load);
        const bool is_unwanted =
            std::ranges::count(request.unwanted_apps, offer.queue->version->app_name) > 0;
        const bool is_narrower =
            tasks * flow.footprint < tasks_at_once(wanted, load) * wanted.flow->footprint;
        if (flow.time_allowed <= Seconds{0} || tasks <= 0 || !(is_unwanted || is_narrower))
            continue;
        // For each second by the server's estimate, the time that its queue grows by.
        const double growth =
            offer.queue->version->speed() / offer.queue->speed / flow.pace / tasks;
        const Seconds room = flow.time_allowed / 3 - flow.work / tasks;
        const Seconds most = std::max(room, flow.time_allowed / 16) / growth * flow.footprint;
        request.duration = std::min(request.duration, std::max(most, Seconds{1}));
        if (is_unwanted && room <= Seconds{0})
            request.overstocked_apps[offer.queue->version->app_name] = growth;
    }
}

}  // namespace divvy
