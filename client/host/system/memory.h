// The client's own memory.
#pragma once

namespace divvy {

// Returns freed memory to the system after a peak, as the allocator would otherwise keep it.
void give_back_free_memory();

}  // namespace divvy
