#include "net/event_loop.h"

#include <algorithm>
#include <array>
#include <asio/executor_work_guard.hpp>
#include <asio/generic/stream_protocol.hpp>
#include <asio/io_context.hpp>
#include <asio/post.hpp>
#include <asio/steady_timer.hpp>
#include <list>
#include <thread>
#include <utility>

#include <system_error>
#include "net/system.h"

namespace divvy {

struct EventLoop::Parts {
    asio::io_context context{1};
    asio::signal_set signals{context};
    std::list<std::jthread> threads;
};

EventLoop::EventLoop() : parts_{std::make_unique<Parts>()} {
    catch_quit_signals(parts_->signals);
}

EventLoop::~EventLoop() {
    ignore_quit_signals(parts_->signals);
}

void EventLoop::run() {
    const auto work = asio::make_work_guard(parts_->context);
    parts_->context.run();
}

void EventLoop::stop() {
    parts_->context.stop();
}

void EventLoop::on_quit_signal(Handler handler) {
    parts_->signals.async_wait([this, handler = std::move(handler)](asio::error_code error, int) {
        if (error) return;
        on_quit_signal(handler);
        handler();
    });
}

void EventLoop::start_thread(Handler job, Handler then) {
    Parts& parts = *parts_;
    const auto thread = parts.threads.emplace(parts.threads.end());
    const auto work = std::make_shared<Handler>(
        [&parts, thread, job = std::move(job), then = std::move(then)]() mutable {
            job();
            asio::post(parts.context, [&parts, thread, then = std::move(then)] {
                parts.threads.erase(thread);
                then();
            });
        });
    try {
        *thread = std::jthread{[work] { (*work)(); }};
    } catch (const std::system_error&) {
        // The computer has no thread to spare, so everything else waits for the job.
        asio::post(parts.context, [work] { (*work)(); });
    }
}

bool EventLoop::has_background_work() const {
    return !parts_->threads.empty();
}

asio::io_context& EventLoop::context() {
    return parts_->context;
}

struct Timer::Parts {
    explicit Parts(asio::io_context& context) : timer{context} {}

    asio::steady_timer timer;
    Handler handler;
    unsigned setting = 0;  // tells a stale wait from the current one
};

Timer::Timer(EventLoop& loop) : parts_{std::make_shared<Parts>(loop.context())} {}

void Timer::after(Seconds delay, Handler handler) {
    cancel();
    if (std::isinf(delay.count()) && delay.count() > 0) return;
    parts_->handler = std::move(handler);
    const Seconds bounded = std::clamp<Seconds>(delay, Seconds{0}, std::chrono::years{1});
    parts_->timer.expires_after(std::chrono::ceil<std::chrono::microseconds>(bounded));
    parts_->timer.async_wait(
        [weak = std::weak_ptr{parts_}, setting = parts_->setting](asio::error_code) {
            const std::shared_ptr<Parts> parts = weak.lock();
            if (parts && parts->setting == setting) std::exchange(parts->handler, nullptr)();
        });
}

void Timer::cancel() {
    ++parts_->setting;
    parts_->handler = nullptr;
    parts_->timer.cancel();
}

bool Timer::is_set() const {
    return parts_->handler != nullptr;
}

// Each watch has its own copy of the descriptor, so that two can wait on one socket.
struct Watch::Parts {
    using Socket = asio::generic::stream_protocol::socket;

    Parts(asio::io_context& context, int original, Readiness readiness, Handler on_ready)
        : descriptor{context},
          pause{context},
          event{std::array{Socket::wait_read, Socket::wait_write, Socket::wait_error}.at(
              static_cast<std::size_t>(readiness))},
          handler{std::move(on_ready)} {
        const int copy = copy_socket(original);
        if (copy < 0) return;
        asio::error_code error;
        descriptor.assign({AF_INET, 0}, Socket::native_handle_type(copy), error);
        if (error) close_socket(copy);
    }

    // Closing one copy does not take it out of the kernel's poll set while another is open.
    ~Parts() {
        if (descriptor.is_open()) close_socket(static_cast<int>(descriptor.release()));
    }

    static void arm(const std::shared_ptr<Parts>& self) {
        const auto then = [weak = std::weak_ptr{self}](asio::error_code error) {
            if (error || weak.expired()) return;
            const Handler on_ready = weak.lock()->handler;
            on_ready();
            if (const std::shared_ptr<Parts> alive = weak.lock()) arm(alive);
        };
        if (self->descriptor.is_open()) return self->descriptor.async_wait(self->event, then);
        self->pause.expires_after(std::chrono::milliseconds{100});
        self->pause.async_wait(then);
    }

    Socket descriptor;
    asio::steady_timer pause;
    Socket::wait_type event;
    Handler handler;
};

Watch::Watch(EventLoop& loop, int descriptor, Readiness readiness, Handler handler)
    : parts_{std::make_shared<Parts>(loop.context(), descriptor, readiness, std::move(handler))} {
    Parts::arm(parts_);
}

}  // namespace divvy
