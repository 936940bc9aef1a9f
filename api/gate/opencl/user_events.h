// Keeps commands that wait for a user event from the pacer, until the app completes that event.
#pragma once

#include "gate/opencl/commands.h"
#include "gate/opencl/queue_table.h"

namespace divvy::gate {

// Gives 0 if the command could run now. Otherwise `submit_blocked` must follow.
Dependencies::Id note_if_blocked(const Command& command, const QueueFacts& queue);
cl_int submit_blocked(Pacer& pacer, Dependencies::Id id, const Command& command,
                      const QueueFacts& queue, Enqueue enqueue);

bool has_open_user_events();
bool has_blocked(cl_command_queue queue);
void forget_blocked(cl_command_queue queue);

// Whether the app has ever set a user event to an error, which commands then end with.
bool has_app_failed_an_event();

}  // namespace divvy::gate
