#include "gate/pacer.h"

#include <algorithm>
#include <mutex>
#include <utility>

#include "gate/environment.h"

namespace divvy::gate {
namespace {

// Where nobody else wants the device, a launch may go with this much work still ahead of it. That
// bounds how long a new limit takes to bite.
constexpr Nanoseconds free_lead = 30 * millisecond;
// Otherwise all the work in flight may take this long, unless one launch alone takes longer.
constexpr Nanoseconds contended_backlog = 15 * millisecond;

// Work in flight may be waiting for the very launch that is held back.
constexpr Nanoseconds least_patience = 2 * second;

constexpr Nanoseconds longest_timed_batch = 100 * millisecond;

constexpr Nanoseconds shortest_nap = 20 * microsecond;
constexpr Nanoseconds longest_contended_nap = 2 * millisecond;
constexpr Nanoseconds longest_free_nap = 15 * millisecond;
constexpr Nanoseconds stale_after = 200 * microsecond;
// The watcher keeps looking for this long after the last work, as waking it would slow a launch.
constexpr Nanoseconds watcher_linger = 100 * millisecond;

// Waking late costs about 0.1 ms, which is too much of a short wait. The driver gets its last part.
constexpr Nanoseconds short_wait = 12 * millisecond;
constexpr Nanoseconds drivers_part = 1500 * microsecond;

// A driver may be built on another API that the gate also hooks.
bool& is_in_driver() {
    static constinit thread_local bool inside = false;
    return inside;
}

Pacer& only_pacer() {
    static constinit Pacer only;
    return only;
}

Footprint footprint_of(bool is_confined) {
    const int planned = std::max(1, number_from_environment(variable::unit_count));
    const int all = std::max(planned, number_from_environment(variable::device_units));
    const int first = std::max(0, number_from_environment(variable::first_unit));
    return is_confined ? Footprint{first, planned, planned} : Footprint{0, all, planned};
}

}  // namespace

Pacer* Pacer::of_this_process() {
    static constinit bool is_attached = false;
    static constinit pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, [] { is_attached = only_pacer().attach(); });
    const bool is_open = is_attached && !only_pacer().is_closed_ && !other_threads_are_killed();
    return is_open && !is_in_driver() ? &only_pacer() : nullptr;
}

bool Pacer::attach() {
    const int frame_file = open_page(std::getenv(variable::frame_page));
    auto* const frames = static_cast<FramePage*>(map_page(frame_file, sizeof(FramePage)));
    close_page(frame_file);
    if (!arbiter_.attach(open_page(std::getenv(variable::page)),
                         number_from_environment(variable::seat), frames))
        return false;

    arbiter_.set_footprint(footprint_of(false));
    device_units_ = footprint_of(false).unit_count;
    planned_units_ = footprint_of(false).planned_count;
    const auto watcher = [](void* self) -> void* {
        static_cast<Pacer*>(self)->watch();
        return nullptr;
    };
    return start_thread(watcher, this);
}

void Pacer::report_in() {
    if (Pacer* const pacer = of_this_process()) pacer->seat().has_reported_in = true;
}

void Pacer::set_confined(bool is_confined) {
    const std::scoped_lock lock{mutex_};
    arbiter_.set_footprint(footprint_of(is_confined));
    (is_confined ? seat().proved_confinement : seat().escaped_confinement) = true;
}

void Pacer::run(Launch launch, FunctionRef<void*(bool)> enqueue) {
    const bool is_followed = admit(launch);
    is_in_driver() = true;
    launch.event = enqueue(is_followed);
    is_in_driver() = false;

    const std::scoped_lock lock{mutex_};
    const Nanoseconds now = monotonic_now();
    // Handlers run in reverse, so this one comes before those that the driver has set by now.
    if (!std::exchange(has_exit_handler_, true)) std::atexit([] { only_pacer().close(); });
    if (!is_followed) return;
    --enqueuing_;
    if (launch.event == nullptr) return settle(now, now);
    if (backlog_.is_empty()) arbiter_.worker().oldest_since = now;
    backlog_.add(launch);
}

// Says whether the backlog has a place for the launch.
bool Pacer::admit(Launch& launch) {
    const std::scoped_lock lock{mutex_};
    const Nanoseconds entered = monotonic_now();
    if (entered - last_poll_ > stale_after) poll(Timing::unattended);
    if (is_idle()) arbiter_.forfeit_idle_credit(entered);

    Nanoseconds now = 0;
    ++attending_;
    for (;;) {
        now = monotonic_now();
        launch.expected = durations_.expected(launch.kind);
        const Hold hold = is_stuck(launch, entered, now) ? Hold{} : hold_for(launch, now);
        if (!hold) break;
        wait_out(hold, now);
    }
    --attending_;
    if (backlog_.size() + enqueuing_ >= Backlog::capacity) return false;

    if (is_idle()) last_progress_ = last_poll_ = now;
    if (launch.expected == Durations::unknown) trusted_nap_ = 0;
    ++enqueuing_;
    arbiter_.occupy(now);
    if (std::exchange(watcher_is_parked_, false)) has_work_.ring();
    return true;
}

Hold Pacer::hold_for(const Launch& launch, Nanoseconds now) {
    if (!has_room_for(launch, now)) return {shortest_nap};
    return arbiter_.page().enforcing ? arbiter_.ask(launch.expected, work_ahead(now), now) : Hold{};
}

bool Pacer::has_room_for(const Launch& launch, Nanoseconds now) {
    if (is_idle()) return true;
    if (backlog_.size() + enqueuing_ >= Backlog::capacity) return false;
    if (!arbiter_.page().enforcing) return true;
    if (!arbiter_.is_contended(now)) return work_ahead(now) <= free_lead;
    const Nanoseconds for_desktop = arbiter_.page().longest_backlog;
    const Nanoseconds bound =
        for_desktop > 0 ? std::min(for_desktop, contended_backlog) : contended_backlog;
    const Nanoseconds ahead = is_timing_batch(now) ? backlog_.expected_total() : work_ahead(now);
    return ahead + launch.expected * (1 + enqueuing_) <= bound;
}

// Only the time from an idle device to an idle one is known well enough to show a slowdown. So
// where one is watched for, launches go in batches that end together.
bool Pacer::is_timing_batch(Nanoseconds now) {
    return arbiter_.page().times_batches && now - last_progress_ < longest_timed_batch;
}

bool Pacer::is_stuck(const Launch& launch, Nanoseconds waiting_since, Nanoseconds now) const {
    if (is_idle()) return false;
    const Nanoseconds patience =
        std::max(launch.may_wait_for_work ? least_patience : 0, 4 * backlog_.expected_total());
    return backlog_.is_blocked() || now - std::max(waiting_since, last_progress_) > patience;
}

void Pacer::wait_out(const Hold& hold, Nanoseconds now) {
    if (!is_idle()) {
        nap_unlocked(poll_interval(now));
        return poll(Timing::exact);
    }
    mutex_.unlock();
    hold.wait();
    mutex_.lock();
    const Nanoseconds later = monotonic_now();
    held_total_ += later - std::max(now, std::exchange(held_until_, later));
}

void Pacer::sleep_through(FunctionRef<bool()> is_done, FunctionRef<void()> wait) {
    mutex_.lock();
    if (monotonic_now() - last_poll_ > stale_after) poll(Timing::unattended);
    const auto left = [&] { return last_progress_ + backlog_.expected_total() - monotonic_now(); };
    const bool is_short = backlog_.expected_total() < short_wait;
    ++attending_;
    while (!backlog_.is_empty() && !(is_short && left() < drivers_part)) {
        const Nanoseconds interval =
            std::min(poll_interval(monotonic_now()), longest_contended_nap);
        mutex_.unlock();
        const bool has_ended = is_done();
        if (!has_ended) nap(interval);
        mutex_.lock();
        if (has_ended) break;
        poll(Timing::exact);
    }
    mutex_.unlock();
    wait();
    mutex_.lock();
    poll(Timing::exact);
    --attending_;
    mutex_.unlock();
}

void Pacer::note_failed_wait() {
    const std::scoped_lock lock{mutex_};
    const Nanoseconds now = monotonic_now();
    const bool is_stalled = !backlog_.is_empty() && may_end_in_reset(now - last_progress_);
    if (is_stalled || now < reset_suspected_until_) seat().lost_device = true;
}

bool Pacer::has_work_in(const void* owner) {
    const std::scoped_lock lock{mutex_};
    return backlog_.has_work_in(owner);
}

void Pacer::drain() {
    const std::scoped_lock lock{mutex_};
    for (poll(Timing::unattended); !backlog_.is_empty(); poll(Timing::exact)) {
        nap_unlocked(poll_interval(monotonic_now()));
    }
}

// A process that could not be confined has all units, and pays for them in time.
AppView Pacer::view() {
    const auto seconds = [](Nanoseconds time) { return static_cast<double>(time) / second; };
    const int units = seat().escaped_confinement ? device_units_ : planned_units_;
    AppView view{.units = units, .device_units = device_units_, .held_total = seconds(held_total_)};
    if (!arbiter_.page().enforcing) return view;
    view.time = arbiter_.time() * planned_units_ / units;
    view.longest_launch = seconds(arbiter_.longest_launch(monotonic_now()));
    return view;
}

void Pacer::yield() {
    const std::scoped_lock lock{mutex_};
    poll(Timing::unattended);
    arbiter_.end_turn();
    while (arbiter_.page().enforcing) {
        const Nanoseconds now = monotonic_now();
        const Hold hold = arbiter_.hold_between_launches(now);
        if (!hold) return;
        wait_out(hold, now);
    }
}

// The driver is asked without the lock, as its own threads may call the gate. Meanwhile others only
// add launches behind these.
void Pacer::poll(Timing timing) {
    if (backlog_.is_empty() || is_polling_.exchange(true)) return;
    const std::span<Launch> launches = backlog_.launches();
    mutex_.unlock();
    if (!is_closed_) poll_launches(launches);
    mutex_.lock();
    is_polling_ = false;

    const Nanoseconds now = monotonic_now();
    Worker& worker = arbiter_.worker();
    // Neither a stop of this process nor a wait for the app is time on the device.
    if (!is_awake(worker, now) || backlog_.is_blocked()) worker.busy_since = last_progress_ = now;
    if (backlog_.is_blocked()) worker.oldest_since = now;
    worker.seen_at = now;

    // Work that ended while nobody looked is taken to have ended when it was expected to.
    const bool all_are_over = std::ranges::all_of(launches, &Launch::is_over);
    Nanoseconds end = now;
    if (timing == Timing::unattended && all_are_over) {
        end = std::clamp(last_progress_ + backlog_.expected_total(), last_poll_, now);
    }
    last_poll_ = now;
    const bool any_is_over = std::ranges::any_of(launches, &Launch::is_over);
    if (is_timing_batch(now) ? all_are_over : any_is_over) retire(end, now);
}

// Launches that were seen to end together share the time as they were expected to.
void Pacer::retire(Nanoseconds end, Nanoseconds now) {
    const std::span<Launch> launches = backlog_.launches();
    double expected = 0;
    for (const Launch& launch : launches) {
        if (launch.is_over()) expected += static_cast<double>(launch.expected);
    }
    if (may_end_in_reset(now - last_progress_)) reset_suspected_until_ = now + second;
    const double scale = static_cast<double>(end - last_progress_) / expected;
    for (const Launch& launch : launches) {
        const double duration = scale * static_cast<double>(launch.expected);
        if (launch.is_over()) note_outcome(launch, static_cast<Nanoseconds>(duration));
    }

    const bool oldest_is_over = launches.front().is_over();
    backlog_.remove_finished();
    if (oldest_is_over) arbiter_.worker().oldest_since = backlog_.is_empty() ? 0 : now;
    last_progress_ = end;

    const bool has_overslept = backlog_.is_empty() && scale < 0.8;
    const Nanoseconds longer = std::min(trusted_nap_ * 5 / 4 + shortest_nap, longest_free_nap);
    trusted_nap_ = has_overslept ? trusted_nap_ / 8 : longer;
    settle(end, now);
}

void Pacer::settle(Nanoseconds end, Nanoseconds now) {
    arbiter_.charge(end, now);
    if (is_idle()) arbiter_.vacate();
}

void Pacer::note_outcome(const Launch& launch, Nanoseconds duration) {
    const bool is_reset =
        launch.state == LaunchState::failed && last_poll_ < reset_suspected_until_;
    if (launch.state == LaunchState::lost || is_reset) seat().lost_device = true;
    if (launch.state != LaunchState::done) return;
    const Durations::Lesson lesson =
        durations_.learn(launch.kind, duration, arbiter_.page().times_batches);
    if (!seat().proved_time_gate) seat().proved_time_gate = true;
    if (lesson.usual > seat().longest_kernel) seat().longest_kernel = lesson.usual;
    if (lesson.judged == 0) return;
    arbiter_.page().judged_total += lesson.judged;
    arbiter_.page().fastest_total += lesson.fastest;
}

void Pacer::nap_unlocked(Nanoseconds duration) {
    mutex_.unlock();
    nap(duration);
    mutex_.lock();
}

// Closes in on the moment at which the work should end, and backs off slowly after it.
Nanoseconds Pacer::poll_interval(Nanoseconds now) {
    const Nanoseconds left = last_progress_ + backlog_.expected_total() - now;
    const Nanoseconds longest =
        arbiter_.is_contended(now) ? longest_contended_nap : longest_free_nap;
    // Sleeping by an estimate that is too long would idle the device, and confirm the estimate.
    const Nanoseconds trusted = std::max(trusted_nap_, (now - last_progress_) / 8);
    return std::clamp(left > 0 ? std::min(left / 2, trusted) : -left / 16, shortest_nap, longest);
}

// A launch that is overdue still has a quarter of its time to go, for all that is known.
Nanoseconds Pacer::work_ahead(Nanoseconds now) const {
    const Nanoseconds oldest = backlog_.expected_of_oldest();
    const Nanoseconds running_for = now - last_progress_;
    if (backlog_.is_empty()) return 0;
    return backlog_.expected_total() - oldest +
           (running_for < oldest ? oldest - running_for : running_for / 4);
}

void Pacer::watch() {
    const std::scoped_lock lock{mutex_};
    for (;;) {
        const Nanoseconds now = monotonic_now();
        if (is_idle() && now - last_progress_ > watcher_linger) {
            const std::uint32_t heard = has_work_.rings;
            watcher_is_parked_ = true;
            mutex_.unlock();
            has_work_.await(heard, 3600 * second);
            mutex_.lock();
            continue;
        }
        if (backlog_.is_empty()) arbiter_.worker().seen_at = now;
        const bool is_needed = attending_ == 0 && !backlog_.is_empty();
        const bool is_contended = arbiter_.is_contended(now);
        const Nanoseconds lazily = is_contended ? longest_contended_nap : longest_free_nap;
        nap_unlocked(is_needed && is_contended ? poll_interval(now) : lazily);
        if (attending_ == 0 || monotonic_now() - last_poll_ > 2 * lazily) poll(Timing::unattended);
    }
}

// BOINC's library exits from a signal handler, perhaps with the lock held, so none is taken. Work
// in flight gets a moment to end: under MPS, a process that dies with some harms the others.
void Pacer::close() {
    if (arbiter_.worker().pid != process_id() || other_threads_are_killed()) return;
    const Nanoseconds deadline = monotonic_now() + second;
    while (arbiter_.worker().busy_since != 0 && monotonic_now() < deadline) nap(millisecond);
    is_closed_ = true;
    while (is_polling_ && monotonic_now() < deadline + second) nap(millisecond);
}

}  // namespace divvy::gate
