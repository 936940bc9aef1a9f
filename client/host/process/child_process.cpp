#include "host/process/child_process.h"

#include <cstdlib>

namespace divvy {

std::string environment_value(const char* name) {
    const char* const value = std::getenv(name);
    return value == nullptr ? "" : value;
}

void put_first(Environment& environment, const char* name, const std::string& entry) {
    std::string& value = environment.try_emplace(name, environment_value(name)).first->second;
    value = value.empty() ? entry : entry + path_list.separator + value;
}

ChildProcess::ChildProcess(ChildProcess&& other) noexcept
    : pid_{std::exchange(other.pid_, 0)}, link_{std::move(other.link_)} {}

ChildProcess::~ChildProcess() {
    if (pid_ != 0) finish();
}

std::optional<std::string> ChildProcess::receive_all(Seconds patience) const {
    using Clock = std::chrono::steady_clock;
    std::string all;
    for (const auto deadline = Clock::now() + patience; Clock::now() < deadline;) {
        const std::optional<std::string> more = receive(deadline - Clock::now());
        if (!more) return all;
        all += *more;
    }
    return std::nullopt;
}

void ChildProcess::abandon() {
    pid_ = 0;
    link_.reset();
}

}  // namespace divvy
