// What the gate gives a task that looks a function up by name.
#include <cstring>

#include "gate/cuda/hook.h"
#include "gate/interposing.h"
#include "gate/opencl/layer.h"

namespace divvy::gate {

bool may_stand_in_for(const char* name) {
    return std::strncmp(name, "cu", 2) == 0 || std::strncmp(name, "cl", 2) == 0;
}

void* stand_in_for(const char* name, void* found) {
    return name[1] == 'u' ? cuda::stand_in_for(name, found) : opencl_stand_in_for(name, found);
}

}  // namespace divvy::gate
