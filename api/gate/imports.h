// The tables through which a Windows module calls the functions of others.
#pragma once

#include "gate/function_ref.h"

namespace divvy::gate {

// The module whose image holds the address, or null.
void* module_at(const void* address);

// Has the module call what `replace` gives for the name and address of each function it imports.
void replace_imports(void* module, FunctionRef<void*(const char* name, void* address)> replace);

// Writes to a table of functions, even where it is read-only.
void overwrite(void** slot, void* function);

}  // namespace divvy::gate
