// A renderer's side of the frame page, for the hooks of every graphics API.
#pragma once

#include "gate/function_ref.h"

namespace divvy::gate {

// For any call that draws. The first after a frame marks the start of the next.
void note_drawing();

// Ends a frame. `finish` must wait until the GPU has drawn it, and is called only while there are
// tasks to give way.
void end_frame(FunctionRef<void()> finish, FunctionRef<void()> present);

}  // namespace divvy::gate
