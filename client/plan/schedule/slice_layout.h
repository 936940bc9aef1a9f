// The slices of all cards as places to put tasks, and what is put in them.
#pragma once

#include <optional>
#include <vector>

#include "plan/schedule/run_list.h"

namespace divvy {

// A slice that has a share.
struct Bay {
    int card = 0;
    int slice = 0;  // among its card's
};

struct Layout {
    std::vector<GpuPlan> divisions;  // by card
    std::vector<Bay> bays;
    std::vector<std::vector<int>> bay_of;  // by card and then by project; -1 without a share

    const Slice& slice_of(int bay) const {
        return divisions[bays[bay].card].slices[bays[bay].slice];
    }
};

// `has_work` is by card and then by project.
Layout lay_out(std::span<const Card> cards, const std::vector<std::vector<bool>>& has_work,
               const World& world);

class Occupancy {
public:
    Occupancy(const Workload& load, const Layout& layout);

    // By the limits on usage, tasks and video memory, whichever app is there.
    std::optional<Wait> refusal(const Entry& entry, int bay) const;

    // Whether it is kept for another app.
    bool is_closed_to(const Entry& entry, int bay) const;

    // Its project may have lost its share, and with that its bay.
    void add(const Entry& entry, int card);

    int holder(int bay) const { return bays_[bay].app; }
    Share usage(int bay) const { return bays_[bay].usage; }

private:
    struct BayLoad {
        Share usage;
        int app = -1;  // of the first task
    };
    struct CardLoad {
        Bytes memory;
        std::vector<int> tasks;  // by project
    };

    const Workload* load_;
    const Layout* layout_;
    std::vector<BayLoad> bays_;
    std::vector<CardLoad> cards_;
};

}  // namespace divvy
