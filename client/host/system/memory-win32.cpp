#include "host/system/memory.h"

#include <malloc.h>

namespace divvy {

void give_back_free_memory() {
    _heapmin();
}

}  // namespace divvy
