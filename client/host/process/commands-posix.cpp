#include "host/process/commands.h"

#include "host/process/child_process.h"

namespace divvy {

std::optional<std::string> output_of(const std::vector<std::string>& command) {
    constexpr Seconds patience{15};
    constexpr std::string_view last_line = "succeeded\n";
    // The shell holds the output open until the program has ended, so its status is its own.
    std::vector<std::string> words{"-c", R"("$@" && echo succeeded)", "sh"};
    words.insert(words.end(), command.begin(), command.end());
    const Result<ChildProcess> child = ChildProcess::start({"/bin/sh", words});
    const std::optional<std::string> output = child ? child->receive_all(patience) : std::nullopt;
    if (!output || !output->ends_with(last_line)) return std::nullopt;
    return output->substr(0, output->size() - last_line.size());
}

}  // namespace divvy
