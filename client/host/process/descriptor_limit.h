// The limit on open files. Each running task takes two of the client's, and the usual limit is
// 1,024. Windows has none.
#pragma once

namespace divvy {

// As far as this process may. To be called before it has threads.
void raise_descriptor_limit();

// For an app, in whose `select` a descriptor above 1,023 would overrun memory.
void restore_descriptor_limit();

// Whether this process could open that many more.
bool has_spare_descriptors(int count);

}  // namespace divvy
