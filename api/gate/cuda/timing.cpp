// Keeps the gate's waits out of the times that an app measures with its events. An app that tunes
// itself by them would otherwise choose by luck.
#include "gate/cuda/hook.h"
#include "gate/hash.h"

namespace divvy::gate::cuda {
namespace {

struct Record {
    std::atomic<Handle> event;
    std::atomic<Nanoseconds> held_total;
};

// If two events hash to one record, the earlier loses it and its time is not corrected.
Record& record_of(Handle event) {
    static constinit std::array<Record, 4096> records{};
    return records[hash_index(event, records.size())];
}

}  // namespace

void note_held_time(Handle event, Nanoseconds held_total) {
    record_of(event).held_total = held_total;
    record_of(event).event = event;
}

float without_gate_waits(float milliseconds, Handle start, Handle end) {
    if (record_of(start).event != start || record_of(end).event != end) return milliseconds;
    const Nanoseconds held = record_of(end).held_total - record_of(start).held_total;
    const float corrected = milliseconds - static_cast<float>(held) / millisecond;
    return held > 0 && corrected > 0 ? corrected : milliseconds;
}

}  // namespace divvy::gate::cuda
