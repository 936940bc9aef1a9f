// Divvy's API for C++11 and later. app.h describes each call.
#pragma once

#include <cstddef>
#include <memory>
#include <new>

#include "divvy/app.h"

namespace divvy {

class ShareWatch {
public:
    // As of the last look.
    const DivvyShare& share() const { return known_; }
    bool has_changed() { return divvy_share_changed(&known_) != 0; }

private:
    DivvyShare known_ = divvy_share();
};

inline void yield() {
    divvy_yield();
}

class Sizer {
public:
    Sizer() {
        if (!sizer_) throw std::bad_alloc{};
    }

    DivvySizer* get() const { return sizer_.get(); }

    std::size_t next_launch(std::size_t remaining, std::size_t granule) {
        return divvy_next_launch(get(), remaining, granule);
    }
    std::size_t launch_behind(std::size_t remaining, std::size_t granule) {
        return divvy_launch_behind(get(), remaining, granule);
    }
    void launch_done() { divvy_launch_done(get()); }

    // `launch(first, count)` computes those items and waits for their end. It may throw.
    template <class Launch>
    void run_range(std::size_t count, std::size_t granule, Launch launch) {
        for (std::size_t first = 0; first < count;) {
            const std::size_t size = next_launch(count - first, granule);
            launch(first, size);
            launch_done();
            first += size;
        }
    }

private:
    std::unique_ptr<DivvySizer, void (*)(DivvySizer*)> sizer_{divvy_sizer_new(), divvy_sizer_free};
};

}  // namespace divvy
