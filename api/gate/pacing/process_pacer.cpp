#include "gate/pacing/process_pacer.h"

#include <algorithm>
#include <mutex>
#include <new>
#include <utility>

#include "gate/environment.h"

namespace divvy::gate {
namespace {

class SystemClock final : public Clock {
public:
    Nanoseconds now() const override { return monotonic_now(); }
    void nap(Nanoseconds duration) const override { gate::nap(duration); }
    void ring(Bell& bell) const override { bell.ring(); }
    void await(const Bell& bell, std::uint32_t heard, Nanoseconds longest) const override {
        bell.await(heard, longest);
    }
};

bool& is_in_driver() {
    static constinit thread_local bool inside = false;
    return inside;
}

bool& is_watcher() {
    static constinit thread_local bool is_it = false;
    return is_it;
}

Pacer& only_pacer() {
    static constinit Pacer only;
    return only;
}

struct Attachment {
    Mutex mutex;
    std::atomic<bool> was_tried = false;
    bool is_attached = false;
    bool is_in_child = false;  // the pacer is a copy of the parent's
    int page_file = 0;
    int own_page_file = 0;
};

Attachment& attachment() {
    static constinit Attachment only;
    return only;
}

// A forked child has no gate's thread, and would share its parent's entry in the page. It starts
// afresh at its first call to a driver, which most children never make.
void detach_in_child() {
    Attachment& own = attachment();
    if (own.was_tried && own.is_attached) {
        close_page(own.page_file);
        if (own.own_page_file != own.page_file) close_page(own.own_page_file);
    }
    new (&own) Attachment{.is_in_child = true};
    is_watcher() = false;
}

ControlPage* control_page_in(int file) {
    auto* const page = static_cast<ControlPage*>(map_page(file, sizeof(ControlPage)));
    return page != nullptr && page->layout == ControlPage::current_layout ? page : nullptr;
}

// The first entry that is free in both pages, or -1.
int claim_entry(int page_file, int own_page_file) {
    for (int index = 0; index < max_workers; ++index) {
        const int claim = claim_worker(page_file, index);
        if (claim < 0) continue;
        if (own_page_file == page_file || claim_worker(own_page_file, index) >= 0) return index;
        drop_claim(page_file, claim);
    }
    return -1;
}

// Its page is null if the process is no task's.
Place find_place() {
    const int frame_file = open_page(std::getenv(variable::frame_page));
    Place place{.frames = static_cast<FramePage*>(map_page(frame_file, sizeof(FramePage))),
                .seat = number_from_environment(variable::seat),
                .own_page_file = open_page(std::getenv(variable::own_page))};
    close_page(frame_file);
    place.own_page = control_page_in(place.own_page_file);
    if (place.own_page == nullptr || place.seat < 0 || place.seat >= max_seats) return {};

    place.page_file = place.own_page->is_alone ? -1 : open_page(std::getenv(variable::page));
    place.page = control_page_in(place.page_file);
    place.worker = place.page == nullptr ? -1 : claim_entry(place.page_file, place.own_page_file);
    if (place.worker >= 0) return place;

    // Another app has damaged the common page, or holds all of its entries.
    close_page(place.page_file);
    place.own_page->is_alone = true;
    place.page_file = place.own_page_file;
    place.worker = claim_entry(place.page_file, place.own_page_file);
    place.page = place.worker < 0 ? nullptr : place.own_page;
    return place;
}

bool attach_pacer() {
    static constexpr SystemClock clock;
    const Place place = find_place();
    if (place.page == nullptr) return false;
    attachment().page_file = place.page_file;
    attachment().own_page_file = place.own_page_file;
    attachment().is_in_child ? void(new (&only_pacer()) Pacer)
                             : run_in_forked_children(detach_in_child);
    const int planned = std::max(1, number_from_environment(variable::unit_count));
    const int first = std::max(0, number_from_environment(variable::first_unit));
    only_pacer().attach(
        clock, {.place = place,
                .planned = {first, planned, planned},
                .device_units = std::max(planned, number_from_environment(variable::device_units)),
                .follows_each_launch = number_from_environment(variable::each_launch) > 0});
    return start_thread(
        [](void*) -> void* {
            is_watcher() = true;
            only_pacer().watch();
            return nullptr;
        },
        nullptr);
}

}  // namespace

Pacer* Pacer::of_this_process() {
    Attachment& own = attachment();
    if (!own.was_tried) {
        const std::scoped_lock lock{own.mutex};
        if (!own.was_tried) own.is_attached = attach_pacer();
        own.was_tried = true;
    }
    const bool is_open =
        own.is_attached && !only_pacer().is_closed() && !other_threads_are_killed();
    return is_open && !is_in_driver() ? &only_pacer() : nullptr;
}

void Pacer::report_in() {
    if (Pacer* const pacer = of_this_process()) pacer->seat().has_reported_in = true;
}

InDriver::InDriver(bool is_inside)
    : flag_{is_in_driver()}, was_inside_{std::exchange(flag_, is_inside)} {}

InDriver::~InDriver() {
    flag_ = was_inside_;
}

bool is_gates_thread() {
    return is_watcher();
}

void close_pacer_at_exit() {
    static constinit std::atomic<bool> is_set = false;
    if (!is_set && !is_set.exchange(true)) std::atexit([] { only_pacer().close(); });
}

}  // namespace divvy::gate
