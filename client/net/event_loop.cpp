#include "net/event_loop.h"

#include <fcntl.h>

#include <algorithm>
#include <asio/executor_work_guard.hpp>
#include <asio/io_context.hpp>
#include <asio/posix/stream_descriptor.hpp>
#include <asio/post.hpp>
#include <asio/signal_set.hpp>
#include <asio/steady_timer.hpp>
#include <csignal>
#include <list>
#include <thread>
#include <utility>

namespace divvy {

struct EventLoop::Parts {
    asio::io_context context{1};
    asio::signal_set signals{context, SIGINT, SIGTERM, SIGQUIT};
    std::list<std::jthread> threads;
};

EventLoop::EventLoop() : parts_{std::make_unique<Parts>()} {
    // Under nohup the signal is ignored already, and should stay so.
    if (std::signal(SIGHUP, SIG_IGN) != SIG_IGN) parts_->signals.add(SIGHUP);
    std::signal(SIGPIPE, SIG_IGN);
}

// A signal that comes while the process winds up must not turn a clean exit into a kill.
EventLoop::~EventLoop() {
    sigset_t quitting;
    sigemptyset(&quitting);
    for (const int signal : {SIGINT, SIGTERM, SIGQUIT, SIGHUP}) sigaddset(&quitting, signal);
    sigprocmask(SIG_BLOCK, &quitting, nullptr);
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
    *thread =
        std::jthread{[&parts, thread, job = std::move(job), then = std::move(then)]() mutable {
            job();
            asio::post(parts.context, [&parts, thread, then = std::move(then)] {
                parts.threads.erase(thread);
                then();
            });
        }};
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
    unsigned setting = 0;  // tells a wait that had expired before it was cancelled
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
    Parts(asio::io_context& context, int original, Readiness readiness, Handler on_ready)
        : descriptor{context, fcntl(original, F_DUPFD_CLOEXEC, 0)},
          event{readiness == Readiness::readable ? asio::posix::descriptor_base::wait_read
                                                 : asio::posix::descriptor_base::wait_write},
          handler{std::move(on_ready)} {}

    // Closing one copy does not take it out of the kernel's poll set while another is open.
    ~Parts() { close(descriptor.release()); }

    static void arm(const std::shared_ptr<Parts>& self) {
        self->descriptor.async_wait(self->event,
                                    [weak = std::weak_ptr{self}](asio::error_code error) {
                                        if (error || weak.expired()) return;
                                        const Handler on_ready = weak.lock()->handler;
                                        on_ready();
                                        if (const std::shared_ptr<Parts> alive = weak.lock())
                                            arm(alive);
                                    });
    }

    asio::posix::stream_descriptor descriptor;
    asio::posix::descriptor_base::wait_type event;
    Handler handler;
};

Watch::Watch(EventLoop& loop, int descriptor, Readiness readiness, Handler handler)
    : parts_{std::make_shared<Parts>(loop.context(), descriptor, readiness, std::move(handler))} {
    Parts::arm(parts_);
}

}  // namespace divvy
