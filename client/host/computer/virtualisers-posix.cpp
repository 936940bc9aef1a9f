#include <sstream>

#include "host/computer/virtualisers.h"
#include "host/process/child_process.h"
#include "model/base/text.h"

namespace divvy {
namespace {

// Absent if the program is missing, fails or hangs.
std::optional<std::string> output_of(const std::vector<std::string>& command) {
    constexpr Seconds patience{15};
    // The shell holds the output open until the program has ended, so its status is its own.
    std::vector<std::string> words{"-c", R"("$@" && echo succeeded)", "sh"};
    words.insert(words.end(), command.begin(), command.end());
    const Result<ChildProcess> child = ChildProcess::start({"/bin/sh", words});
    const std::optional<std::string> output = child ? child->receive_all(patience) : std::nullopt;
    return output && output->ends_with("succeeded\n") ? output : std::nullopt;
}

// As in "7.0.14r161095", "Docker version 24.0.7, build afdd53b" and "Compose version v2.21.0".
std::string version_from(const std::vector<std::string>& command) {
    std::istringstream words{replace_all(output_of(command).value_or(""), ",", " ")};
    for (std::string word; words >> word;) {
        if (word.starts_with('v')) word.erase(0, 1);
        if (contains(word, ".") && parse_integer(word.substr(0, word.find('.')))) return word;
    }
    return {};
}

}  // namespace

Virtualisers find_virtualisers(bool wants_virtualbox, bool wants_containers) {
    Virtualisers found;
    if (wants_virtualbox) found.virtualbox = version_from({"VBoxManage", "--version"});
    if (!wants_containers) return found;
    for (const auto& [program, engine] :
         {std::pair{"podman", Engine::podman}, {"docker", Engine::docker}}) {
        const std::string version = version_from({program, "--version"});
        // "info" fails where this user may not run containers.
        if (version.empty() || !output_of({program, "info"})) continue;
        found.containers = version;
        found.containers_engine = engine;
        found.compose = version_from({program, "compose", "version"});
        if (!found.compose.empty()) found.compose_engine = engine;
        break;
    }
    return found;
}

}  // namespace divvy
