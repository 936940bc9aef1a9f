#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>

#include "gate/control_page.h"
#include "gpu/shared_memory.h"

namespace divvy {

// Whoever is sent the file can map it.
Result<SharedMemory> SharedMemory::create(std::size_t size, Users /*users*/) {
    SharedMemory shared;
    shared.file_ = Descriptor{memfd_create("divvy", MFD_CLOEXEC | MFD_ALLOW_SEALING)};
    const bool is_sized =
        ftruncate(shared.file(), static_cast<off_t>(size)) == 0 &&
        fcntl(shared.file(), F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) == 0;
    void* const memory = is_sized ? gate::map_page(shared.file(), size) : nullptr;
    if (memory == nullptr) return failure("cannot make shared memory: {}", std::strerror(errno));
    shared.memory_ = {memory, [size](void* mapped) { munmap(mapped, size); }};
    shared.path_ = fmt::format("/proc/{}/fd/{}", getpid(), shared.file());
    return shared;
}

}  // namespace divvy
