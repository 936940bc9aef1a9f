#include "plan/schedule/pauses.h"

namespace divvy {

void pause_cards(Plan& plan, std::span<const Card> cards) {
    for (std::size_t i = 0; i < cards.size(); ++i) {
        const Card& card = cards[i];
        GpuPlan& division = plan.gpus[i];
        if (!card.is_paused() || division.boinc_part.share.is_zero()) continue;
        division.shrunk_because = card.senses.shrinkage.reason;
        division.shrunk_for = card.senses.shrinkage.program;
        division.boinc_part.share = division.boinc_part.time = {};
        for (Slice& slice : division.slices) slice.share = slice.time = {};
        std::erase_if(plan.placements, [&](const Placement& placement) {
            if (!placement.assignment || !placement.assignment->is_on(card.gpu->id)) return false;
            plan.paused.insert(placement.task);
            plan.waiting.insert_or_assign(
                placement.task, wait::NoShare{card.gpu->label(), division.shrunk_because});
            return true;
        });
    }
}

}  // namespace divvy
