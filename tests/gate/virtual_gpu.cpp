#include "virtual_gpu.h"

#include <cmath>

namespace divvy::gate::test {

App::App(VirtualClock& clock, Device& device, Starts starts, const Pacer::Setup& setup)
    : clock_{clock},
      driver_{clock, device, starts},
      worker_{setup.place.page->workers.at(setup.place.worker)} {
    pacer_->attach(clock, setup);
    start_thread([this] { pacer_->watch(); });
}

App& App::run(const Load& load, int stream) {
    start_thread([this, load, stream] {
        for (;;) {
            for (int i = 0; i < load.queued; ++i) launch(load.kernel, 1 + stream, stream);
            if (!load.waits) driver_.flush(driver_.stream(stream));
            work(load.overlap);
            if (load.waits) finish(stream);
            work(load.gap);
        }
    });
    return *this;
}

void App::launch(Nanoseconds length, Kind kind, int stream, Callbacks callbacks) {
    const Launch launch{.stream = driver_.stream(stream), .kind = kind, .callbacks = callbacks};
    pacer_->run(launch, [&](bool wants_event) {
        return Queued{true, driver_.launch(launch.stream, length, wants_event)};
    });
}

void App::finish(int stream) {
    pacer_->wait({.scope = {.stream = driver_.stream(stream).id}}, [&] {
        driver_.finish(driver_.stream(stream));
        return WorkState::done;
    });
}

VirtualGpu::VirtualGpu(Starts starts) : starts_{starts} {
    page_->enforcing = true;
    page_->follows_frames = true;
    for (Lane& lane : page_->lanes) set_time(lane, whole_time, clock_.now());
    start_counting();
}

App& VirtualGpu::add_app(int lane, bool follows_each_launch) {
    const int index = static_cast<int>(apps_.size());
    page_->seats.at(index).lane = lane;
    return apps_.emplace_back(
        clock_, device_, starts_,
        Pacer::Setup{.place = {page_.get(), frame_page_.get(), -1, index, index},
                     .planned = {0, 14, 14},
                     .device_units = 14,
                     .follows_each_launch = follows_each_launch});
}

// It claims the GPU as the frame hooks do, and a frame is late if it ends a millisecond after it
// would have alone.
void VirtualGpu::add_renderer(Nanoseconds period, Nanoseconds frame) {
    clock_.start(this, [this, period, frame] {
        Renderer& entry = frame_page_->renderers[0];
        for (Nanoseconds start = clock_.now();; start += period) {
            clock_.spend_until(start);
            entry.needed_from = clock_.now();
            entry.needed_until = clock_.now() + second;
            clock_.spend_until(device_.run(this, frame, clock_.now()).end);
            ++frames_;
            frames_on_time_ += clock_.now() <= start + frame + millisecond ? 1 : 0;
            entry.frame_done_at = clock_.now();
            entry.needed_from = start + period - 200 * microsecond;
            entry.needed_until = start + period + 50 * millisecond;
            clock_.ring(frame_page_->frame_done);
        }
    });
}

VirtualGpu& VirtualGpu::limit(double share, int lane) {
    set_time(page_->lanes.at(lane), std::llround(share * whole_time), clock_.now());
    return *this;
}

VirtualGpu& VirtualGpu::run_for(Nanoseconds duration) {
    clock_.run_for(duration);
    return *this;
}

VirtualGpu& VirtualGpu::run_kernels(App& app, int count) {
    const std::size_t wanted = app.driver().kernels().size() + count;
    const Nanoseconds deadline = clock_.now() + 3600 * second;
    while (app.driver().kernels().size() < wanted && clock_.now() < deadline)
        clock_.run_for(millisecond);
    return *this;
}

VirtualGpu& VirtualGpu::start_counting() {
    counting_since_ = clock_.now();
    for (int lane = 0; lane < max_seats; ++lane) busy_before_.at(lane) = busy_total(lane);
    frames_ = frames_on_time_ = 0;
    device_.longest_collision = 0;
    return *this;
}

Nanoseconds VirtualGpu::busy_total(int lane) const {
    Nanoseconds total = 0;
    for (const Seat& seat : page_->seats) total += seat.lane == lane ? seat.busy_total.load() : 0;
    return total;
}

Shares VirtualGpu::shares(int lane) const {
    Nanoseconds used = 0;
    for (const App& app : apps_) {
        if (lane_of(*page_, app.worker().seat) == lane)
            used += covered(app.driver().kernels(), counting_since_, clock_.now());
    }
    const auto elapsed = static_cast<double>(clock_.now() - counting_since_);
    const Nanoseconds shown = busy_total(lane) - busy_before_.at(lane);
    return {static_cast<double>(used) / elapsed, static_cast<double>(shown) / elapsed};
}

}  // namespace divvy::gate::test
