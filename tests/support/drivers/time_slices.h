// How the simulated GPU divides its time between processes. Nothing here reads a clock.
//
// Each process has a channel of work. Channels with work pending get a time slice in turn, which
// may end in the middle of a kernel. docs/hardware.md compares this with a real card.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <utility>

namespace simulated {

using Nanoseconds = std::int64_t;

// These are fitted to the frame times and kernel rates of processes that share an NVIDIA H200.
inline constexpr Nanoseconds compute_slice = 2'000'000;
inline constexpr Nanoseconds graphics_slice = 20'000'000;
inline constexpr Nanoseconds switch_when_idle = 85'000;
inline constexpr Nanoseconds switch_by_preemption = 280'000;

// Work is counted in nanoseconds at full speed, from the channel's first use.
struct Channel {
    // From `time` on, the channel ran without a break, beginning at `work`.
    struct Run {
        Nanoseconds time;
        Nanoseconds work;
        std::int64_t slowness;
    };

    std::int64_t owner;
    std::int64_t pid;
    Nanoseconds done_by_others;  // before it went to this owner
    Nanoseconds last_use;
    Nanoseconds slice;
    std::int64_t slowness;
    Nanoseconds submitted;
    Nanoseconds done;
    std::uint64_t run_count;
    std::array<Run, 1024> runs;

    // When the nanosecond of work that follows `work` began. It must be done.
    Nanoseconds start_of(Nanoseconds work) const { return time_in(run_with(work), work); }
    Nanoseconds end_of(Nanoseconds work) const { return time_in(run_with(work - 1), work); }

    void run(Nanoseconds time, Nanoseconds work) {
        const Run& last = runs[(run_count - 1) % runs.size()];
        if (last.slowness != slowness || time_in(last, done) != time)
            runs[run_count++ % runs.size()] = {time, done, slowness};
        done += work;
    }

private:
    static Nanoseconds time_in(const Run& run, Nanoseconds work) {
        return run.time + (work - run.work) * run.slowness;
    }

    const Run& run_with(Nanoseconds work) const {
        std::uint64_t back = 1;
        while (back < runs.size() && runs[(run_count - back) % runs.size()].work > work) ++back;
        return runs[(run_count - back) % runs.size()];
    }
};

// It starts as zeroes, so that it can be a new file that processes share.
class TimeSlices {
public:
    Channel& channel(int index) { return channels_.at(index); }

    // Takes the channel that has been unused for longest.
    int open(Nanoseconds slice, std::int64_t pid = 0) {
        auto* const oldest = std::ranges::min_element(channels_, {}, [](const Channel& each) {
            return std::pair{each.submitted > each.done, each.last_use};
        });
        oldest->owner = ++owners_;
        oldest->pid = pid;
        oldest->done_by_others = oldest->submitted;
        oldest->last_use = time_;
        oldest->slice = slice;
        oldest->slowness = 1;
        return static_cast<int>(oldest - channels_.data());
    }

    // Adds work at the time of the last advance, and gives the channel's total.
    Nanoseconds submit(int index, Nanoseconds work) {
        if (work > 0) pending_ |= 1U << index;
        channel(index).last_use = time_;
        return channel(index).submitted += work;
    }

    void advance(Nanoseconds now) {
        while (time_ < now && pending_ != 0) {
            if (time_ >= slice_end_ || !is_pending(current_)) {
                begin_slice();
                continue;
            }
            Channel& running = channel(current_);
            const Nanoseconds room = std::min(now, slice_end_) - time_;
            const Nanoseconds work = std::min(running.submitted - running.done,
                                              (room + running.slowness - 1) / running.slowness);
            running.run(time_, work);
            time_ += work * running.slowness;
            busy_ += work * running.slowness;
            if (running.done >= running.submitted) pending_ &= ~(1U << current_);
        }
        time_ = std::max(time_, now);
    }

    static constexpr int channel_count = 32;

private:
    bool is_pending(int index) const { return (pending_ >> index & 1) != 0; }

    void begin_slice() {
        const int next =
            (current_ + 1 + std::countr_zero(std::rotr(pending_, current_ + 1))) % channel_count;
        if (next != current_)
            time_ += is_pending(current_) ? switch_by_preemption : switch_when_idle;
        current_ = next;
        slice_end_ = time_ + channel(next).slice;
    }

    Nanoseconds busy_;  // in all; thermal_card.py reads it from the file
    Nanoseconds time_;
    Nanoseconds slice_end_;
    std::int64_t owners_;
    std::uint32_t pending_;  // a bit for each channel
    int current_;
    std::array<Channel, channel_count> channels_;
};

}  // namespace simulated
