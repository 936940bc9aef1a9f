// The client's one deciding thread waits here for timers, descriptors and signals. This header
// keeps asio, which is slow to compile, out of everything else.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <type_traits>

#include "model/base/units.h"

namespace asio {
class io_context;
}

namespace divvy {

using Handler = std::function<void()>;

class EventLoop {
public:
    // From now on, a signal that asks the process to end is kept for `on_quit_signal`.
    EventLoop();
    ~EventLoop();
    EventLoop(const EventLoop&) = delete;
    EventLoop& operator=(const EventLoop&) = delete;

    void run();
    void stop();

    // For each SIGINT, SIGTERM, SIGHUP and SIGQUIT, and for what stands for them on Windows.
    void on_quit_signal(Handler handler);

    // Runs `job`, which must touch nothing but its own values, on a thread of its own. `then` gets
    // the result, on the loop.
    template <class Job, class Then>
    void in_background(Job job, Then then) {
        const auto result = std::make_shared<std::optional<std::invoke_result_t<Job>>>();
        start_thread([result, job = std::move(job)] { result->emplace(job()); },
                     [result, then = std::move(then)] { then(std::move(**result)); });
    }

    bool has_background_work() const;

    asio::io_context& context();

private:
    void start_thread(Handler job, Handler then);

    struct Parts;
    std::unique_ptr<Parts> parts_;
};

// Calls its handler once, unless it is set again, cancelled or destroyed first. It runs on the
// monotonic clock.
class Timer {
public:
    explicit Timer(EventLoop& loop);

    // An infinite delay cancels the timer.
    void after(Seconds delay, Handler handler);
    void cancel();
    bool is_set() const;

private:
    struct Parts;
    std::shared_ptr<Parts> parts_;
};

enum class Readiness { readable, writable, failed };

// Calls its handler whenever a socket is ready, until it is destroyed, which the handler may
// do. If the process is out of descriptors, it calls it ten times a second, ready or not.
class Watch {
public:
    Watch(EventLoop& loop, int descriptor, Readiness readiness, Handler handler);

private:
    struct Parts;
    std::shared_ptr<Parts> parts_;
};

}  // namespace divvy
