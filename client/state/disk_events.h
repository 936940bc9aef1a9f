// What follows from the room on the disk: who has filled it, and who may go on once there is more.
#pragma once

#include <vector>

#include "model/state/state.h"
#include "state/effects.h"

namespace divvy {

// A task that has a slot.
struct DiskUser {
    TaskId task;
    Bytes used;
    bool has_lost_writes = false;  // it has written since the disk was last known to have room
    Bytes in_project;              // what its app has made in the project's folder since it started
};

// Other tasks may share what is in the project's folder, so it counts only if it has taken most of
// the room.
inline bool has_filled_project(const DiskUser& user, const task_state::Running& running) {
    return user.in_project > running.room_at_start.times(0.5);
}

// Fails the tasks that are past their bounds. If there is none, and running tasks have taken most
// of the room, the one that took most gives it back.
struct DiskFull {
    std::vector<DiskUser> users;
};
Effects apply(State& state, const DiskFull& event, Time now);

struct RoomFound {
    Bytes free;
};
Effects apply(State& state, RoomFound event, Time now);

}  // namespace divvy
