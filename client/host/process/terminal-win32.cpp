#include "host/process/terminal.h"

#include <cstdio>

#include "host/system/win32.h"

namespace divvy {
namespace {

Key key_of(const KEY_EVENT_RECORD& event) {
    constexpr wchar_t control_c = 3;
    if (event.bKeyDown == 0) return Key::none;
    if (event.uChar.UnicodeChar == control_c) return Key::quit;
    switch (event.wVirtualKeyCode) {
        case 'Q': return Key::quit;
        case 'K':
        case VK_UP: return Key::up;
        case 'J':
        case VK_DOWN: return Key::down;
        case VK_PRIOR: return Key::page_up;
        case VK_SPACE:
        case VK_NEXT: return Key::page_down;
        case VK_HOME: return Key::home;
        case VK_END: return Key::end;
        default: return Key::none;
    }
}

}  // namespace

// A console understands escape sequences only once it is asked to.
std::optional<TerminalSize> terminal_size() {
    HANDLE output = GetStdHandle(STD_OUTPUT_HANDLE);
    DWORD mode = 0;
    CONSOLE_SCREEN_BUFFER_INFO screen{};
    if (GetConsoleMode(output, &mode) == 0 ||
        SetConsoleMode(output, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING) == 0 ||
        GetConsoleScreenBufferInfo(output, &screen) == 0) {
        return std::nullopt;
    }
    const SMALL_RECT& window = screen.srWindow;
    return TerminalSize{window.Right - window.Left + 1, window.Bottom - window.Top + 1};
}

// A console has a code page of its own. The call fails for anything else.
void show_now(std::string_view text) {
    const std::wstring characters = wide(text);
    if (DWORD count = 0; WriteConsoleW(GetStdHandle(STD_OUTPUT_HANDLE), characters.data(),
                                       static_cast<DWORD>(characters.size()), &count, nullptr) == 0)
        std::fwrite(text.data(), 1, text.size(), stdout);
    std::fflush(stdout);
}

struct Keyboard::Parts {
    HANDLE input = GetStdHandle(STD_INPUT_HANDLE);
    DWORD usual_mode = 0;
    bool is_console = GetConsoleMode(input, &usual_mode) != 0;
};

Keyboard::Keyboard() : parts_{std::make_unique<Parts>()} {
    if (parts_->is_console) SetConsoleMode(parts_->input, ENABLE_WINDOW_INPUT);
}

Keyboard::~Keyboard() {
    if (parts_->is_console) SetConsoleMode(parts_->input, parts_->usual_mode);
}

Key Keyboard::next(Seconds patience) {
    const auto milliseconds = static_cast<DWORD>(std::ceil(1000 * std::max(patience.count(), 0.0)));
    if (!parts_->is_console) Sleep(milliseconds);
    if (!parts_->is_console || WaitForSingleObject(parts_->input, milliseconds) != WAIT_OBJECT_0)
        return Key::none;
    INPUT_RECORD record{};
    if (DWORD count = 0; ReadConsoleInputW(parts_->input, &record, 1, &count) == 0)
        return Key::quit;
    return record.EventType == KEY_EVENT ? key_of(record.Event.KeyEvent) : Key::none;
}

// Windows has no job control, so no key asks for this.
void Keyboard::pause() {}

}  // namespace divvy
