#include "host/process/descriptor_limit.h"

#include <fcntl.h>
#include <sys/resource.h>

#include <cstdlib>
#include <string>
#include <vector>

#include "host/process/child_process.h"
#include "model/base/text.h"

namespace divvy {
namespace {

// Keepers inherit it.
constexpr const char* first_limit_variable = "DIVVY_FIRST_DESCRIPTOR_LIMIT";

}  // namespace

void raise_descriptor_limit() {
    rlimit limit{};
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
    setenv(first_limit_variable, std::to_string(limit.rlim_cur).c_str(), 1);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
}

void restore_descriptor_limit() {
    const std::optional<int> first = parse_integer(environment_value(first_limit_variable));
    unsetenv(first_limit_variable);
    rlimit limit{};
    if (!first || getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
    limit.rlim_cur = *first;
    setrlimit(RLIMIT_NOFILE, &limit);
}

bool has_spare_descriptors(int count) {
    std::vector<Descriptor> held;
    held.emplace_back(open("/", O_PATH | O_CLOEXEC));
    while (held.back() && std::ssize(held) < count)
        held.emplace_back(fcntl(held.front().get(), F_DUPFD_CLOEXEC, 0));
    return static_cast<bool>(held.back());
}

}  // namespace divvy
