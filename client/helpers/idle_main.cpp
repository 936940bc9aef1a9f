// divvy-idle: see host/desktop_session.h. Each source has a thread, as any of them may hang.
#include <poll.h>
#include <unistd.h>

#include <cstdio>
#include <set>
#include <thread>

#include "helpers/idle_sources.h"
#include "host/desktop_session.h"

namespace divvy {
namespace {

constexpr std::chrono::seconds interval{1};
constexpr std::chrono::seconds retry_interval{20};

void follow(std::string_view word, IdleSource source) {
    std::thread{[word, source = std::move(source)] {
        for (;;) {
            const std::optional<Time> input = source();
            if (input) fmt::print("{} {:f}\n", word, input->time_since_epoch().count());
            std::fflush(stdout);
            std::this_thread::sleep_for(input ? interval : retry_interval);
        }
    }}.detach();
}

// A service has no display of its own, and tries those that there are.
std::vector<std::string> displays() {
    if (const char* own = std::getenv("DISPLAY")) {
        return *own == '\0' ? std::vector<std::string>{} : std::vector<std::string>{own};
    }
    std::vector<std::string> names;
    for (const Path& socket : entries_of("/tmp/.X11-unix")) {
        names.push_back(':' + socket.filename().string().substr(1));
    }
    return names;
}

}  // namespace
}  // namespace divvy

int main() {
    using namespace divvy;
    follow(exact_input_word, mutter_source());
    follow(hinted_input_word, logind_source());
    std::set<std::string> followed;
    pollfd client{STDIN_FILENO, POLLIN, 0};
    do {
        for (const std::string& display : displays()) {
            if (followed.insert(display).second) follow(exact_input_word, x11_source(display));
        }
    } while (poll(&client, 1, std::chrono::milliseconds{retry_interval}.count()) <= 0);
    _exit(0);
}
