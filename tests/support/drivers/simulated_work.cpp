#include "simulated_work.h"

#include <limits>
#include <mutex>
#include <thread>

#include "simulated_gpu.h"

namespace simulated {
namespace {

using Stage = Command::Stage;
using Lock = std::unique_lock<std::mutex>;

// The price of a flush that drains is an RX 6600's under Windows. The other two are assumed.
constexpr Nanoseconds draining_flush = 180'000;
constexpr Nanoseconds plain_flush = 5'000;
constexpr Nanoseconds event_price = 1'000;

struct Card {
    std::atomic<Nanoseconds> locked_at;
    TimeSlices slices;
};

// Tests stop and kill processes, so a lock that has been held for long is taken away.
class CardLock {
public:
    explicit CardLock(Card& card) : card_{card} {
        constexpr Nanoseconds abandoned = 100'000'000;
        for (;; std::this_thread::yield()) {
            Nanoseconds seen = card.locked_at;
            now = raw_now();
            const bool is_free = seen == 0 || now - seen > abandoned;
            if (is_free && card.locked_at.compare_exchange_strong(seen, now)) break;
        }
        card.slices.advance(now);
    }
    CardLock(const CardLock&) = delete;
    ~CardLock() { card_.locked_at.compare_exchange_strong(now, 0); }

    Nanoseconds now = 0;

private:
    Card& card_;
};

// This process's channel on a card, and its commands there.
class Link {
public:
    explicit Link(Card& card) : card_{card} {}

    void submit(const CommandPtr& command, Nanoseconds length) {
        const CardLock lock{card_};
        open();
        const Nanoseconds end = card_.slices.submit(index_, length);
        command->on_channel = {end - length, end};
        command->earliest_end = lock.now + end - channel().done;
        running_.push_back(command);
        if (command->work.has_event) card_.slices.submit(index_, event_price);
        collect();
    }

    // A marker ends with the command before it, even if other queues have added work since.
    void submit_marker(const CommandPtr& marker, const Command& before) {
        marker->on_channel = {before.on_channel.end, before.on_channel.end};
        marker->earliest_end = before.earliest_end.load();
        const auto end_of = [](const CommandPtr& each) { return each->on_channel.end; };
        running_.insert(std::ranges::upper_bound(running_, before.on_channel.end, {}, end_of),
                        marker);
        idle_for(event_price);
    }

    void idle_for(Nanoseconds length) {
        if (running_.empty()) return;
        const CardLock lock{card_};
        if (channel().owner == owner_) card_.slices.submit(index_, length);
    }

    void look(const Command& command) {
        if (running_.empty()) return;
        const CardLock lock{card_};
        const Nanoseconds left = command.on_channel.end - channel().done;
        if (left > 0) command.earliest_end = lock.now + left;
        collect();
    }

    void count_waiter(int change) {
        const CardLock lock{card_};
        waiters_ += change;
        open();
    }

    Nanoseconds slice = compute_slice;

private:
    Channel& channel() { return card_.slices.channel(index_); }

    // The channel of a process that has been idle for long may have gone to another.
    void open() {
        if (owner_ == 0 || channel().owner != owner_) {
            collect();
            index_ = card_.slices.open(slice, getpid());
            owner_ = channel().owner;
        }
        channel().slowness = quirks().computes_in_wait && waiters_ == 0 ? 2 : 1;
    }

    void collect() {
        for (; !running_.empty() && running_[0]->on_channel.end <= channel().done;
             running_.pop_front()) {
            Command& command = *running_[0];
            const auto [first, last] = command.on_channel;
            const Nanoseconds end = channel().end_of(last);
            command.span = {first == last ? end : channel().start_of(first), end};
            if (command.work.on_end) command.work.on_end(command.span);
            command.stage = Stage::over;
        }
    }

    Card& card_;
    int index_ = 0;
    std::int64_t owner_ = 0;
    int waiters_ = 0;
    std::deque<CommandPtr> running_;
};

struct Callback {
    CommandPtr command;
    std::function<void()> function;
};

struct Driver {
    std::mutex mutex;
    Card& card =
        *static_cast<Card*>(os::map_shared_file(setting("TEST_GPU_STATE").c_str(), sizeof(Card)));
    Link shared{card};
    Link own_units{*static_cast<Card*>(std::calloc(1, sizeof(Card)))};
    std::vector<Queue*> holding;
    std::vector<Callback> callbacks;
    std::int64_t submissions = 0;

    Link& link_of(const Command& command) {
        return command.work.part_of_units < 1 ? own_units : shared;
    }
};

// It is never destroyed, as other threads may call while the process exits.
Driver& driver() {
    static const std::reference_wrapper<Driver> only = *new Driver;
    return only;
}

constexpr Nanoseconds never = std::numeric_limits<Nanoseconds>::max();

bool is_doomed(const Command& command) {
    return command.fate == Fate::lost || command.fate == Fate::faulted ||
           command.earliest_end == never;
}

// A command that hangs or fails takes no time from other queues. Those behind it share its fate.
void doom(Command& command, Nanoseconds end, Fate fate) {
    command.span = {raw_now(), end};
    command.earliest_end = end;
    command.fate = fate;
}

void doom_by_iterations(Command& command) {
    const std::int64_t iterations = command.work.microseconds;
    if (iterations == never_ends) return doom(command, never, Fate::done);
    const bool is_lost =
        iterations == loses_device || (iterations == faults && quirks().out_of_resources);
    doom(command, raw_now() + (iterations == is_reset ? 2'000'000'000 : 1'000'000),
         is_lost ? Fate::lost : Fate::faulted);
}

void end_now(Command& command, Fate fate) {
    command.fate = fate;
    command.span.start = command.span.end = raw_now();
    if (command.work.on_end) command.work.on_end(command.span);
    command.stage = Stage::over;
}

void submit(const CommandPtr& command) {
    const CommandPtr previous = std::exchange(command->queue->last_submitted, command);
    const std::vector<CommandPtr> waits = std::exchange(command->work.after, {});
    const Command* latest = nullptr;
    const Command* doomed = nullptr;
    bool is_cancelled = false;
    const auto follow = [&](const Command& before) {
        if (is_doomed(before)) doomed = &before;
        if (before.stage == Stage::submitted &&
            (latest == nullptr || before.on_channel.end > latest->on_channel.end))
            latest = &before;
    };
    if (previous) follow(*previous);
    for (const CommandPtr& each : waits) {
        follow(*each);
        is_cancelled |= each->fate == Fate::cancelled;
    }

    Work& work = command->work;
    command->order = ++driver().submissions;
    if (doomed != nullptr) {
        doom(*command, doomed->span.end, doomed->fate);
    } else if (work.microseconds < 0) {
        doom_by_iterations(*command);
    } else if (is_cancelled || (work.microseconds == 0 && latest == nullptr)) {
        return end_now(*command, is_cancelled ? Fate::cancelled : Fate::done);
    } else if (work.microseconds == 0) {
        work.part_of_units = latest->work.part_of_units;
        driver().link_of(*command).submit_marker(command, *latest);
    } else {
        const auto length = static_cast<Nanoseconds>(static_cast<double>(work.microseconds) * 1000 /
                                                     work.part_of_units);
        ++counts().commands;
        counts().work += length;
        driver().link_of(*command).submit(command, length);
    }
    command->stage = Stage::submitted;
}

// Starts every command that is flushed and waits for nothing that is held.
void release() {
    const auto is_held = [](const CommandPtr& each) { return each->stage == Stage::held; };
    for (bool has_moved = true; std::exchange(has_moved, false);) {
        for (Queue* queue : driver().holding) {
            for (; queue->flushed > 0 && std::ranges::none_of(queue->held[0]->work.after, is_held);
                 --queue->flushed) {
                submit(queue->held[0]);
                queue->held.pop_front();
                has_moved = true;
            }
        }
    }
    std::erase_if(driver().holding, [](const Queue* queue) { return queue->held.empty(); });
}

void start_held(Queue& queue) {
    queue.flushed = queue.held.size();
    release();
    if (quirks().computes_in_flush) queue.flushed = 0;
}

bool has_ended(const Command& command) {
    if (command.stage != Stage::submitted) return command.stage == Stage::over;
    if (raw_now() < command.earliest_end) return false;
    if (is_doomed(command)) return true;
    driver().link_of(command).look(command);
    return command.stage == Stage::over;
}

// The thread ends with the last callback. Each stays listed while it runs.
void run_callbacks() {
    std::vector<Callback>& callbacks = driver().callbacks;
    for (Lock lock{driver().mutex}; !callbacks.empty();) {
        const auto due = std::ranges::find_if(
            callbacks, [](const Callback& each) { return has_ended(*each.command); });
        const auto place = due - callbacks.begin();
        const std::function<void()> function = due == callbacks.end() ? nullptr : due->function;
        lock.unlock();
        function ? function() : std::this_thread::sleep_for(std::chrono::microseconds{100});
        lock.lock();
        if (function) callbacks.erase(callbacks.begin() + place);
    }
}

// Work on the caller's thread lasts until that gets a CPU again, as on PoCL's "basic" device.
void compute_in_launch(const Command& command) {
    wait_for(command);
    if (command.work.microseconds > 0) counts().overrun += raw_now() - command.span.end;
}

}  // namespace

const Quirks& quirks() {
    static const Quirks chosen = [] {
        std::string names = setting("TEST_QUIRKS");
        const auto has = [&](const std::string& name) {
            const std::size_t place = names.find(name);
            if (place != std::string::npos) names.erase(place, name.size());
            return place != std::string::npos;
        };
        const Quirks found{
            has("holds_work"),        has("flush_drains"),      has("calls_it_submitted"),
            has("computes_in_wait"),  has("computes_in_flush"), has("computes_in_enqueue"),
            has("callbacks_in_line"), has("out_of_resources"),  has("sleeps_in_wait")};
        if (names.find_first_not_of(", ") == std::string::npos) return found;
        std::fprintf(stderr, "TEST_QUIRKS has an unknown name: %s\n", names.c_str());
        std::abort();
    }();
    return chosen;
}

Work copy(std::size_t bytes, const char* kind) {
    Work work{.microseconds = std::max<std::int64_t>(1, static_cast<std::int64_t>(bytes / 4000))};
    if (bytes < 1 << 20) return work;
    work.on_end = [kind](Span span) {
        note(kind + (' ' + std::to_string(span.start)) + ' ' + std::to_string(span.end));
    };
    return work;
}

CommandPtr enqueue(Queue& queue, Work work) {
    auto command = std::make_shared<Command>();
    if (work.has_event) ++counts().events;
    command->work = std::move(work);
    command->queue = &queue;
    Lock lock{driver().mutex};
    queue.has_news = true;
    if (queue.held.empty() && command->work.after.empty() && !quirks().holds_work) {
        submit(command);
    } else {
        if (queue.held.empty()) driver().holding.push_back(&queue);
        queue.held.push_back(command);
        if (!quirks().holds_work) start_held(queue);
    }
    lock.unlock();
    if (quirks().computes_in_enqueue && command->stage != Stage::held) compute_in_launch(*command);
    return command;
}

void flush(Queue& queue) {
    ++counts().flushes;
    Lock lock{driver().mutex};
    start_held(queue);
    const CommandPtr last = queue.last_submitted;
    if (!last) return;
    if (std::exchange(queue.has_news, false))
        driver().link_of(*last).idle_for(quirks().flush_drains ? draining_flush : plain_flush);
    lock.unlock();
    if (quirks().computes_in_flush) wait_for(*last);
}

CommandPtr last_in(Queue& queue) {
    const Lock lock{driver().mutex};
    if (!queue.held.empty()) return queue.held.back();
    if (!queue.last_submitted) {
        queue.last_submitted = std::make_shared<Command>();
        end_now(*queue.last_submitted, Fate::done);
    }
    return queue.last_submitted;
}

bool is_over(const Command& command) {
    if (command.stage != Stage::over && raw_now() < command.earliest_end) return false;
    const Lock lock{driver().mutex};
    const auto is_in_the_way = [&](const Callback& each) {
        return each.command->order > 0 && each.command->order < command.order;
    };
    return has_ended(command) &&
           !(quirks().callbacks_in_line && std::ranges::any_of(driver().callbacks, is_in_the_way));
}

Fate wait_for(const Command& command) {
    const auto count_waiter = [&](int change) {
        if (!quirks().computes_in_wait) return;
        const Lock lock{driver().mutex};
        driver().link_of(command).count_waiter(change);
    };
    count_waiter(1);
    while (!is_over(command)) {
        if (command.stage == Stage::held && command.queue != nullptr) {
            const Lock lock{driver().mutex};
            start_held(*command.queue);
        }
        if (command.stage != Stage::submitted) std::this_thread::yield();
        if (quirks().sleeps_in_wait)
            std::this_thread::sleep_for(std::chrono::nanoseconds{command.earliest_end - raw_now()});
        os::spin_until(command.earliest_end);
    }
    count_waiter(-1);
    return command.fate;
}

bool set_user_event(Command& event, Fate fate) {
    const Lock lock{driver().mutex};
    if (event.stage != Stage::held) return false;
    end_now(event, fate);
    release();
    return true;
}

void call_after(CommandPtr command, std::function<void()> callback) {
    const Lock lock{driver().mutex};
    driver().callbacks.push_back({std::move(command), std::move(callback)});
    if (driver().callbacks.size() == 1) std::thread{run_callbacks}.detach();
}

std::map<int, Nanoseconds> work_by_process() {
    const CardLock lock{driver().card};
    std::map<int, Nanoseconds> work;
    for (int index = 0; index < TimeSlices::channel_count; ++index) {
        const Channel& channel = driver().card.slices.channel(index);
        if (channel.owner != 0)
            work[static_cast<int>(channel.pid)] += channel.done - channel.done_by_others;
    }
    return work;
}

void use_graphics_channel() {
    driver().shared.slice = graphics_slice;
}

}  // namespace simulated
