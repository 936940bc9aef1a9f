#include "plan/work_fetch/overstock.h"

#include <algorithm>

namespace divvy {

void guard_against_overstock(WorkRequest& request, const Offer& wanted,
                             std::span<const Offer> offers, const Workload& load) {
    const double wanted_tasks = within_app_limit(wanted.flow->most_at_once, *wanted.queue, load);
    for (const Offer& offer : offers) {
        const Flow& flow = *offer.flow;
        const double tasks = within_app_limit(flow.most_at_once, *offer.queue, load);
        const bool is_unwanted =
            std::ranges::count(request.unwanted_apps, offer.queue->version->app_name) > 0;
        const bool is_narrower = tasks * flow.footprint < wanted_tasks * wanted.flow->footprint;
        if (flow.time_allowed <= Seconds{0} || tasks <= 0 || !(is_unwanted || is_narrower))
            continue;
        // This is how much longer its queue gets for each second of work by the server's estimate.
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
