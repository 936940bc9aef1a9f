#include "host/process/terminal.h"

#include <poll.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <termios.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>

#include "host/system/descriptor.h"

namespace divvy {
namespace {

// Takes one key off the front. Terminals differ in what they send for some.
Key take_key(std::string& typed) {
    constexpr auto keys = std::to_array<std::pair<std::string_view, Key>>({
        {"q", Key::quit},
        {"Q", Key::quit},
        {"k", Key::up},
        {"j", Key::down},
        {" ", Key::page_down},
        {"\033[A", Key::up},
        {"\033OA", Key::up},
        {"\033[B", Key::down},
        {"\033OB", Key::down},
        {"\033[5~", Key::page_up},
        {"\033[6~", Key::page_down},
        {"\033[H", Key::home},
        {"\033[1~", Key::home},
        {"\033[F", Key::end},
        {"\033[4~", Key::end},
        {"\033OQ", Key::none},
    });
    for (; !typed.empty(); typed.erase(0, 1)) {
        for (const auto& [sequence, key] : keys) {
            if (!typed.starts_with(sequence)) continue;
            typed.erase(0, sequence.size());
            return key;
        }
    }
    return Key::none;
}

}  // namespace

std::optional<TerminalSize> terminal_size() {
    winsize size{};
    if (environment_value("TERM") == "dumb" || ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0) {
        return std::nullopt;
    }
    return size.ws_col == 0 || size.ws_row == 0 ? TerminalSize{}
                                                : TerminalSize{size.ws_col, size.ws_row};
}

void show_now(std::string_view text) {
    std::fwrite(text.data(), 1, text.size(), stdout);
    std::fflush(stdout);
}

struct Keyboard::Parts {
    std::optional<termios> usual_mode;  // absent if the input is no terminal
    sigset_t usual_mask{};
    Descriptor signals;
    std::string typed;

    void seize() {
        termios mode{};
        if (tcgetattr(STDIN_FILENO, &mode) != 0) return;
        usual_mode = mode;
        mode.c_lflag &= ~static_cast<tcflag_t>(ICANON | ECHO);
        mode.c_cc[VMIN] = 1;
        mode.c_cc[VTIME] = 0;
        tcsetattr(STDIN_FILENO, TCSANOW, &mode);
    }

    void release() const {
        if (usual_mode) tcsetattr(STDIN_FILENO, TCSANOW, &*usual_mode);
    }
};

Keyboard::Keyboard() : parts_{std::make_unique<Parts>()} {
    sigset_t heard;
    sigemptyset(&heard);
    for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGTSTP, SIGWINCH})
        sigaddset(&heard, number);
    pthread_sigmask(SIG_BLOCK, &heard, &parts_->usual_mask);
    parts_->signals = Descriptor{signalfd(-1, &heard, SFD_CLOEXEC)};
    parts_->seize();
}

Keyboard::~Keyboard() {
    parts_->release();
    pthread_sigmask(SIG_SETMASK, &parts_->usual_mask, nullptr);
}

Key Keyboard::next(Seconds patience) {
    if (!parts_->typed.empty()) return take_key(parts_->typed);
    std::array<pollfd, 2> sources{
        {{parts_->signals.get(), POLLIN, 0}, {parts_->usual_mode ? STDIN_FILENO : -1, POLLIN, 0}}};
    const auto milliseconds = static_cast<int>(std::ceil(1000 * std::max(patience.count(), 0.0)));
    if (poll(sources.data(), sources.size(), milliseconds) <= 0) return Key::none;
    if (signalfd_siginfo heard{};
        sources[0].revents != 0 && read(sources[0].fd, &heard, sizeof heard) > 0) {
        if (heard.ssi_signo == SIGWINCH) return Key::none;
        return heard.ssi_signo == SIGTSTP ? Key::pause : Key::quit;
    }
    std::array<char, 256> bytes{};
    const ssize_t count = read(STDIN_FILENO, bytes.data(), bytes.size());
    if (count <= 0) return Key::quit;
    parts_->typed.assign(bytes.data(), count);
    return take_key(parts_->typed);
}

void Keyboard::pause() {
    parts_->release();
    raise(SIGSTOP);
    parts_->seize();
}

}  // namespace divvy
