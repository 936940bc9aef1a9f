// Getting this library, and the gate's variables, into every child of a Windows process.
#pragma once

namespace divvy::gate {

// To be called once, as the library is loaded.
void follow_into_children(void* own_module);

}  // namespace divvy::gate
