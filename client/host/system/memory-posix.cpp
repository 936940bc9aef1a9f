#include "host/system/memory.h"

#include <malloc.h>

namespace divvy {

void give_back_free_memory() {
    malloc_trim(0);
}

}  // namespace divvy
