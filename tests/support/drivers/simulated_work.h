// One process's commands on the simulated GPU, in queues that run in order. The GPU computes
// nothing: a kernel takes a microsecond for each of its iterations, and a copy or a fill moves 4 GB
// a second. Waits spin, as real drivers' do.
//
// TEST_QUIRKS lists ways in which real drivers differ:
//
//     holds_work           nothing starts before a flush or a wait (ROCm, rusticl, clover, Windows)
//     flush_drains         a flush idles the GPU for 180 microseconds, and not for 5 (ROCm)
//     calls_it_submitted   a command behind an open user event is CL_SUBMITTED (Intel)
//     computes_in_wait     work runs at half speed unless a thread waits for it (Intel's for CPUs)
//     computes_in_flush    a flush returns when its unblocked work is done (clover)
//     computes_in_enqueue  so does the call that queues it
//     callbacks_in_line    no later command ends while a callback runs (rusticl)
//     out_of_resources     a fault shows in the event, as CL_OUT_OF_RESOURCES (NVIDIA)
//     sleeps_in_wait       a wait does not spin (PoCL)
#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "time_slices.h"

namespace simulated {

struct Quirks {
    bool holds_work;
    bool flush_drains;
    bool calls_it_submitted;
    bool computes_in_wait;
    bool computes_in_flush;
    bool computes_in_enqueue;
    bool callbacks_in_line;
    bool out_of_resources;
    bool sleeps_in_wait;
};

const Quirks& quirks();

// Numbers of iterations with a meaning of their own.
inline constexpr int never_ends = -1;
inline constexpr int loses_device = -2;
inline constexpr int faults = -3;
inline constexpr int is_reset = -4;  // as by Windows: after 2 s, and with the errors of a fault

enum class Fate { done, lost, faulted, cancelled };

struct Span {
    Nanoseconds start = 0;
    Nanoseconds end = 0;
};

struct Queue;
struct Command;
using CommandPtr = std::shared_ptr<Command>;

// What a driver asks for. A marker has no length.
struct Work {
    std::int64_t microseconds = 0;
    double part_of_units = 1;  // on less than all it takes longer, and has them to itself
    bool has_event = false;
    std::vector<CommandPtr> after;
    std::function<void(Span)> on_end;  // must not call the driver
};

Work copy(std::size_t bytes, const char* kind = "copy");

// A user event is a command in no queue.
struct Command {
    enum class Stage { held, submitted, over };

    Work work;
    Queue* queue = nullptr;
    std::atomic<Stage> stage = Stage::held;
    mutable std::atomic<Nanoseconds> earliest_end = 0;
    Fate fate = Fate::done;
    Span span;        // once it is over
    Span on_channel;  // in the channel's count of work
    std::int64_t order = 0;
};

// It must outlive its commands.
struct Queue {
    std::deque<CommandPtr> held;
    std::size_t flushed = 0;  // how many of those may start
    CommandPtr last_submitted;
    bool has_news = false;  // since the last flush
};

CommandPtr enqueue(Queue& queue, Work work);
void flush(Queue& queue);
// The queue's latest command, or one that is over.
CommandPtr last_in(Queue& queue);

bool is_over(const Command& command);
// It flushes the command's queue.
Fate wait_for(const Command& command);

// False if it had been set before.
bool set_user_event(Command& event, Fate fate);
// On a thread of the driver's.
void call_after(CommandPtr command, std::function<void()> callback);

// All that the GPU has done for each process so far.
std::map<int, Nanoseconds> work_by_process();

// Makes this process a renderer, before its first command.
void use_graphics_channel();

}  // namespace simulated
