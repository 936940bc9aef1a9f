// Real pacers on a virtual clock: apps, their gates and the client's page, with no process.
#pragma once

#include <memory>

#include "gate/pacing/pacer.h"
#include "virtual_driver.h"

namespace divvy::gate::test {

// An app that for ever queues some kernels, does something else, and waits.
struct Load {
    Nanoseconds kernel = millisecond;
    int queued = 4;
    Nanoseconds overlap = 0;  // work on the CPU before the wait
    Nanoseconds gap = 0;      // and after it
    bool waits = true;        // otherwise it only flushes
};

class App {
public:
    App(VirtualClock& clock, Device& device, Starts starts, const Pacer::Setup& setup);

    void start_thread(std::function<void()> body) { clock_.start(this, std::move(body)); }
    App& run(const Load& load, int stream = 0);

    // These are for the app's threads.
    void launch(Nanoseconds length, Kind kind = 1, int stream = 0,
                Callbacks callbacks = Callbacks::none);
    void finish(int stream = 0);
    void work(Nanoseconds duration) { clock_.spend(duration); }

    Pacer& pacer() { return *pacer_; }
    VirtualDriver& driver() { return driver_; }
    const VirtualDriver& driver() const { return driver_; }
    const Worker& worker() const { return worker_; }

private:
    VirtualClock& clock_;
    VirtualDriver driver_;
    std::unique_ptr<Pacer> pacer_ = std::make_unique<Pacer>();
    const Worker& worker_;
};

struct Shares {
    double used = 0;   // by the device's own times
    double shown = 0;  // by the lane's meter
};

class VirtualGpu {
public:
    explicit VirtualGpu(Starts starts = Starts::at_once);

    VirtualClock& clock() { return clock_; }
    Device& device() { return device_; }
    ControlPage& page() { return *page_; }

    App& add_app(int lane = 0, bool follows_each_launch = false);
    // A renderer under divvy-run. Its frames are drawn on the same device.
    void add_renderer(Nanoseconds period, Nanoseconds frame);
    double frames_on_time() const { return static_cast<double>(frames_on_time_) / frames_; }

    VirtualGpu& limit(double share, int lane = 0);
    VirtualGpu& run_for(Nanoseconds duration);
    // Runs until the app has started that many more kernels, and stops at the start of the last.
    VirtualGpu& run_kernels(App& app, int count);

    // Shares are counted from the last call of `start_counting`.
    VirtualGpu& start_counting();
    Shares shares(int lane = 0) const;

private:
    Nanoseconds busy_total(int lane) const;

    VirtualClock clock_;
    Device device_;
    Starts starts_;
    std::unique_ptr<ControlPage> page_ = std::make_unique<ControlPage>();
    std::unique_ptr<FramePage> frame_page_ = std::make_unique<FramePage>();
    std::deque<App> apps_;
    Nanoseconds counting_since_ = 0;
    std::array<Nanoseconds, max_seats> busy_before_{};
    int frames_ = 0;
    int frames_on_time_ = 0;
};

}  // namespace divvy::gate::test
