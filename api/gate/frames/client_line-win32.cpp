#include <cstring>

#include "gate/control_page.h"
#include "gate/environment.h"
#include "gate/frame_pipe.h"
#include "gate/frames/client_line.h"
#include "gate/win32.h"

namespace divvy::gate {
namespace {

// Anyone may have made a pipe of that name, so it is not allowed to act as this user.
int call_client() {
    const auto name = frame_pipe_name(number_from_environment(variable::client_port));
    return file_of_handle(CreateFileA(name.data(), GENERIC_READ, 0, nullptr, OPEN_EXISTING,
                                      SECURITY_SQOS_PRESENT | SECURITY_ANONYMOUS, nullptr));
}

// Nor may its owner make the renderer write to some other program's memory.
FramePage* page_in(const PipeInvitation& invitation) {
    if (invitation.page_path.back() != 0) return nullptr;
    const char* const name = std::strrchr(invitation.page_path.data(), '\\');
    if (name == nullptr || std::strstr(name, section_prefix) != name) return nullptr;
    const int file = open_page(invitation.page_path.data());
    void* const page = map_page(file, sizeof(FramePage));
    close_page(file);
    return static_cast<FramePage*>(page);
}

}  // namespace

void ClientLine::attend() {
    if (connection_ < 0) connection_ = call_client();
    if (connection_ < 0) return;
    PipeInvitation invitation;
    DWORD size = 0;
    if (PeekNamedPipe(handle_of_file(connection_), &invitation, sizeof invitation, &size, nullptr,
                      nullptr) == 0) {
        return hang_up();
    }
    if (size == 0) return;
    const bool is_taken =
        page_ == nullptr && size == sizeof invitation &&
        ReadFile(handle_of_file(connection_), &invitation, size, &size, nullptr) != 0;
    if (!is_taken) return hang_up();
    page_ = page_in(invitation);
    index_ = invitation.index;
    if (page_ == nullptr || index_ >= page_->renderers.size()) hang_up();
}

void ClientLine::hang_up() {
    if (page_ != nullptr) UnmapViewOfFile(page_);
    CloseHandle(handle_of_file(connection_));
    page_ = nullptr;
    connection_ = -1;
}

}  // namespace divvy::gate
