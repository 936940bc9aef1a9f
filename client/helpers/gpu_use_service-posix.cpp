#include "helpers/gpu_use_service.h"

#include <unistd.h>

#include <array>

#include "helpers/local_socket-posix.h"
#include "host/process/child_process.h"
#include "host/process/terminal.h"

namespace divvy {

void pass_on_services_samples() {
    const std::string path = environment_value("DIVVY_GPU_USE_SOCKET");
    const std::shared_ptr<Descriptor> service = path.empty() ? nullptr : open_socket(path);
    std::array<char, 1 << 14> block{};
    for (ssize_t size = 0;
         service && (size = read(service->get(), block.data(), block.size())) > 0;)
        show_now({block.data(), static_cast<std::size_t>(size)});
}

}  // namespace divvy
