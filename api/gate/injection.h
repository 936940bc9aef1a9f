// Loading a library into a Windows process that was created suspended. The work is queued for its
// first thread, which does it once the program's own libraries are loaded and before its entry
// point. If the library cannot be loaded, the program runs without it.
#pragma once

#include <span>

namespace divvy::gate {

// False for a process that cannot take the library, such as a 32-bit one. It is left as it was.
bool inject(void* process, void* main_thread, const wchar_t* library);

// Each of `settings` is a name and then its value, both ended by a null.
bool set_variables_in(void* process, void* main_thread, std::span<const wchar_t> settings);

}  // namespace divvy::gate
