#include "host/computer/desktop_session.h"

#include "host/system/win32.h"

namespace divvy {

// Windows answers at once, for the session that the client runs in. Session 0 is that of services
// and has no user. The count of milliseconds wraps round after 49 days.
Time DesktopSession::last_input(bool /*takes_hints*/, Time now) {
    DWORD session = 0;
    ProcessIdToSessionId(GetCurrentProcessId(), &session);
    if (LASTINPUTINFO last{.cbSize = sizeof last}; session != 0 && GetLastInputInfo(&last) != 0)
        exact_ = {now - std::chrono::milliseconds{GetTickCount() - last.dwTime}, now};
    return exact_.input;
}

bool DesktopSession::sees_input(Time /*now*/) const {
    return exact_.heard != Time{};
}

}  // namespace divvy
