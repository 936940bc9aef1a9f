#include "net/system.h"

#include <csignal>
#include <thread>

namespace divvy {
namespace {

// Windows ends the process as soon as the message is answered, so the answer waits for the exit.
LRESULT CALLBACK hear_message(HWND window, UINT message, WPARAM is_certain, LPARAM more) {
    const bool ends_session = message == WM_ENDSESSION && is_certain != 0;
    if (message != WM_CLOSE && !ends_session)
        return DefWindowProcW(window, message, is_certain, more);
    std::raise(SIGTERM);
    if (ends_session) Sleep(INFINITE);
    return 0;
}

BOOL WINAPI hear_console(DWORD event) {
    if (event != CTRL_CLOSE_EVENT) return FALSE;
    std::raise(SIGTERM);
    Sleep(INFINITE);
    return TRUE;
}

// Only a window is told of a logoff, a shutdown or taskkill. This one is never shown.
void run_window() {
    const WNDCLASSW kind{.lpfnWndProc = hear_message, .lpszClassName = L"DivvyClient"};
    RegisterClassW(&kind);
    CreateWindowExW(0, kind.lpszClassName, L"Divvy", 0, 0, 0, 0, 0, nullptr, nullptr, nullptr,
                    nullptr);
    for (MSG message; GetMessageW(&message, nullptr, 0, 0) > 0;) DispatchMessageW(&message);
}

}  // namespace

void catch_quit_signals(asio::signal_set& signals) {
    for (const int signal : {SIGINT, SIGTERM, SIGBREAK}) signals.add(signal);
    // The highest level for a program, so that the client hears of a shutdown before its apps.
    SetProcessShutdownParameters(0x3FF, 0);
    SetConsoleCtrlHandler(hear_console, TRUE);
    std::thread{run_window}.detach();
}

void ignore_quit_signals(asio::signal_set& signals) {
    signals.clear();
    for (const int signal : {SIGINT, SIGTERM, SIGBREAK}) std::signal(signal, SIG_IGN);
}

int copy_socket(int socket) {
    WSAPROTOCOL_INFOW info{};
    WSADuplicateSocketW(socket, GetCurrentProcessId(), &info);
    return static_cast<int>(WSASocketW(FROM_PROTOCOL_INFO, FROM_PROTOCOL_INFO, FROM_PROTOCOL_INFO,
                                       &info, 0, WSA_FLAG_OVERLAPPED | WSA_FLAG_NO_HANDLE_INHERIT));
}

void close_socket(int socket) {
    closesocket(socket);
}

const bool port_needs_reuse_option = false;

}  // namespace divvy
