#include <array>

#include "daemon/gpu/renderers.h"
#include "gate/frame_pipe.h"
#include "host/system/win32.h"

namespace divvy {

// One instance of the pipe. It always has one operation under way, which only its caller can end.
class FramePipe {
public:
    FramePipe() = default;
    FramePipe(const FramePipe&) = delete;
    ~FramePipe() {
        if (!is_pending_) return;
        CancelIoEx(pipe(), &operation_);
        // The event may be another pipe's doing.
        while (!HasOverlappedIoCompleted(&operation_)) Sleep(1);
    }

    bool open(const char* name, int index, const std::string& page_path, HANDLE on_progress) {
        const DWORD first = index == 0 ? FILE_FLAG_FIRST_PIPE_INSTANCE : 0;
        pipe_ = descriptor_of(CreateNamedPipeA(
            name, PIPE_ACCESS_DUPLEX | FILE_FLAG_OVERLAPPED | first, PIPE_REJECT_REMOTE_CLIENTS,
            gate::max_renderers, sizeof invitation_, 1, 0, nullptr));
        invitation_.index = static_cast<unsigned char>(index);
        page_path.copy(invitation_.page_path.data(), invitation_.page_path.size() - 1);
        operation_.hEvent = on_progress;
        return static_cast<bool>(pipe_);
    }

    bool has_caller() const { return stage_ == Stage::held; }

    // Begins the next operation if the last has ended, and says whether it did.
    bool advance() {
        if (is_pending_ && !HasOverlappedIoCompleted(&operation_)) return false;
        const DWORD error = begin_next() ? ERROR_SUCCESS : GetLastError();
        is_pending_ = error == ERROR_IO_PENDING;
        const bool was_called = error == ERROR_PIPE_CONNECTED || error == ERROR_NO_DATA;
        if (stage_ != Stage::listening || is_pending_ || was_called) return true;
        stage_ = Stage::closed;
        return false;
    }

private:
    enum class Stage { closed, listening, inviting, held };

    HANDLE pipe() const { return handle_of(pipe_); }

    // Once the caller has gone, each of these fails at once, which leads back to listening.
    bool begin_next() {
        switch (stage_) {
            case Stage::listening:
                stage_ = Stage::inviting;
                return WriteFile(pipe(), &invitation_, sizeof invitation_, nullptr, &operation_) !=
                       0;
            case Stage::inviting:
                stage_ = Stage::held;
                return ReadFile(pipe(), &ignored_, 1, nullptr, &operation_) != 0;
            default:
                if (std::exchange(stage_, Stage::listening) == Stage::held)
                    DisconnectNamedPipe(pipe());
                return ConnectNamedPipe(pipe(), &operation_) != 0;
        }
    }

    Descriptor pipe_;
    gate::PipeInvitation invitation_;
    OVERLAPPED operation_{};
    Stage stage_ = Stage::closed;
    bool is_pending_ = false;
    char ignored_ = 0;
};

// The loop waits only for sockets, so a thread of the system's turns the pipes' event into a byte.
class Renderers::RendererListener {
public:
    RendererListener(Renderers& owner, std::pair<Socket, Socket> ends)
        : owner_{owner},
          ends_{std::move(ends)},
          watch_{owner.loop_, ends_.first.get(), Readiness::readable, [this] { attend(); }} {}
    RendererListener(const RendererListener&) = delete;
    ~RendererListener() {
        if (relay_ != nullptr) UnregisterWaitEx(relay_, INVALID_HANDLE_VALUE);
    }

    bool open(int port, const std::string& page_path) {
        for (int index = 0; index < gate::max_renderers; ++index) {
            if (!pipes_.at(index).open(gate::frame_pipe_name(port).data(), index, page_path,
                                       handle_of(progress_))) {
                return false;
            }
        }
        const auto relay = [](void* socket, BOOLEAN /*has_timed_out*/) {
            send(static_cast<Socket*>(socket)->get(), "", 1, 0);
        };
        return RegisterWaitForSingleObject(&relay_, handle_of(progress_), relay, &ends_.second,
                                           INFINITE, WT_EXECUTEINWAITTHREAD) != 0;
    }

private:
    // Beginning an operation resets the event, so all pipes are looked at again after that.
    void attend() {
        std::array<char, 64> bytes{};
        recv(ends_.first.get(), bytes.data(), bytes.size(), 0);
        for (bool has_begun = true; std::exchange(has_begun, false);) {
            for (int index = 0; index < gate::max_renderers; ++index) has_begun |= advance(index);
        }
    }

    bool advance(int index) {
        FramePipe& pipe = pipes_.at(index);
        const bool had_caller = pipe.has_caller();
        const bool has_begun = pipe.advance();
        if (pipe.has_caller() && !had_caller) owner_.note_arrival(index);
        if (!pipe.has_caller() && had_caller) owner_.note_departure(index);
        return has_begun;
    }

    Renderers& owner_;
    std::pair<Socket, Socket> ends_;
    Watch watch_;
    // Set from the start, so that the pipes begin to listen once the loop runs.
    Descriptor progress_ = descriptor_of(CreateEventW(nullptr, FALSE, TRUE, nullptr));
    std::array<FramePipe, gate::max_renderers> pipes_;
    HANDLE relay_ = nullptr;
};

Result<> Renderers::open_listener(int port, const SharedMemory& page) {
    Result<std::pair<Socket, Socket>> ends = socket_pair();
    if (!ends) return error_of(ends);
    auto listener = std::make_shared<RendererListener>(*this, std::move(*ends));
    if (!listener->open(port, page.path())) return failure("{}", last_error());
    listener_ = std::move(listener);
    return {};
}

}  // namespace divvy
