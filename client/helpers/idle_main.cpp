// divvy-idle: see host/computer/desktop_session.h. With `--devices /dev` it watches the keyboards
// and mice instead, for a client that may not read them. It ends when its standard input does.
#include <poll.h>
#include <unistd.h>

#include <cstdio>
#include <set>
#include <thread>

#include "helpers/idle_sources.h"
#include "host/computer/desktop_session.h"
#include "host/computer/user_input.h"

namespace divvy {
namespace {

constexpr std::chrono::seconds interval{1};
constexpr std::chrono::seconds retry_interval{20};

void report(std::string_view word, Time input) {
    fmt::print("{} {:f}\n", word, input.time_since_epoch().count());
    std::fflush(stdout);
}

bool is_still_wanted_after(std::chrono::milliseconds pause) {
    pollfd client{STDIN_FILENO, POLLIN, 0};
    return poll(&client, 1, static_cast<int>(pause.count())) <= 0;
}

// Each source has a thread, as any of them may hang.
void follow(std::string_view word, IdleSource source) {
    std::thread{[word, source = std::move(source)] {
        for (;;) {
            const std::optional<Time> input = source();
            if (input) report(word, *input);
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

void watch_desktop() {
    follow(exact_input_word, mutter_source());
    follow(hinted_input_word, logind_source());
    if (const std::string path = environment_value("DIVVY_INPUT_SOCKET"); !path.empty())
        follow(exact_input_word, socket_source(path));
    std::set<std::string> followed;
    do {
        for (const std::string& display : displays()) {
            if (followed.insert(display).second) follow(exact_input_word, x11_source(display));
        }
    } while (is_still_wanted_after(retry_interval));
}

// The rhythm of typing gives away something of the text. So this looks only on the full second,
// and several watchers together tell no more than one.
void watch_devices(const Path& folder) {
    using namespace std::chrono;
    UserInput input{folder};
    const std::vector<std::string> all_terminals{folder.string()};
    for (bool is_wanted = true; is_wanted;) {
        const Time last = input.last_input(all_terminals, floor<seconds>(system_clock::now()));
        if (input.sees_input_devices()) report(exact_input_word, last);
        const auto now = system_clock::now();
        is_wanted = is_still_wanted_after(ceil<milliseconds>(floor<seconds>(now) + interval - now));
    }
}

}  // namespace
}  // namespace divvy

int main(int argc, char** argv) {
    if (argc == 3 && std::string_view{argv[1]} == "--devices") {
        divvy::watch_devices(argv[2]);
    } else {
        divvy::watch_desktop();
    }
    _exit(0);
}
