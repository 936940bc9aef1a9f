// Numbers the slices of all cards, and tracks how full each is.
#pragma once

#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "plan/schedule/run_list.h"

namespace divvy {

// Where to find a slice whose share is not zero.
struct SliceRef {
    int card = 0;
    int slice = 0;  // among its card's
};

struct Layout {
    std::vector<GpuPlan> divisions;  // by card
    std::vector<SliceRef> slice_refs;
    std::vector<std::vector<int>> slice_id_of;  // by card and then by project; -1 without a share
    // By card and project: the video memory for a first task, where other projects' take it all.
    std::map<std::pair<int, int>, Bytes> memory_awaited;

    int size() const { return static_cast<int>(slice_refs.size()); }
    int card_of(int slice_id) const { return slice_refs[slice_id].card; }

    const Slice& slice_of(int slice_id) const {
        return divisions[slice_refs[slice_id].card].slices[slice_refs[slice_id].slice];
    }
};

// `has_work` is by card and then by project.
Layout lay_out(std::span<const Card> cards, const std::vector<std::vector<bool>>& has_work,
               const World& world);

class Occupancy {
public:
    Occupancy(const Workload& load, const Layout& layout);

    // Checks the limits on usage, tasks and video memory, but not whose turn it is.
    std::optional<Wait> refusal(const RunnableTask& job, int slice_id) const;

    // Whether it is another app's turn in the slice.
    bool is_closed_to(const RunnableTask& job, int slice_id) const;

    // This takes a card, as a running task's project may have lost its slice.
    void add(const RunnableTask& job, int card);

    int holder(int slice_id) const { return slices_[slice_id].app; }
    Share usage(int slice_id) const { return slices_[slice_id].usage; }

private:
    struct SliceLoad {
        Share usage;
        int app = -1;  // of the first task
    };
    struct CardLoad {
        Bytes memory;
        std::vector<int> tasks;     // by project
        bool has_newcomer = false;  // a task that has no process yet
    };

    const Workload* load_;
    const Layout* layout_;
    std::vector<SliceLoad> slices_;
    std::vector<CardLoad> cards_;
};

}  // namespace divvy
