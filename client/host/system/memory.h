// The client's own memory.
#pragma once

namespace divvy {

// After work that took much of it for a moment. The allocator would keep it.
void give_back_free_memory();

}  // namespace divvy
