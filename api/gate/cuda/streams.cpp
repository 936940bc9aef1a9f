#include "gate/cuda/streams.h"

#include <algorithm>

namespace divvy::gate::cuda {
namespace {

std::atomic<int>& open_captures() {
    static constinit std::atomic<int> count = 0;
    return count;
}

const void*& stream_in_use() {
    static constinit thread_local const void* id = nullptr;
    return id;
}

// Default streams have the same handle in every thread or context.
const void* identity_of(Handle stream, Handle context) {
    if (stream == per_thread_stream()) return &stream_in_use();
    return stream < per_thread_stream() ? context : stream;
}

class InContext {
public:
    explicit InContext(Handle context) : is_pushed_{driver().push_current(context) == success} {}
    InContext(const InContext&) = delete;
    ~InContext() {
        Handle popped = nullptr;
        if (is_pushed_) driver().pop_current(&popped);
    }

private:
    bool is_pushed_;
    RelaxedCapture relaxed_;
};

class CudaStreams final : public StreamApi {
public:
    Marker mark(const Stream& stream, const Tail& /*tail*/) const override {
        constexpr unsigned without_timing = 2;
        const bool is_own = identity_of(stream.handle, stream.context) == stream.id;
        if (!is_own || (open_captures() > 0 && stream_in_use() != stream.id)) return {};
        const InContext inside{stream.context};
        if (!executes(stream.handle) && open_captures() > 0) return {};

        Handle event = nullptr;
        Status status = driver().create_event(&event, without_timing);
        if (status != success) return {.state = state_of(status)};
        status = driver().record_event(event, stream.handle);
        if (status == success) return {event};
        driver().destroy_event(event);
        return {.state = state_of(status)};
    }

    // Only Windows' driver holds work back, and a poll submits it.
    bool flush(const Stream& /*stream*/) const override { return true; }

    WorkState poll(const Stream& stream, void* event) const override {
        const InContext inside{stream.context};
        return state_of(driver().query_event(event));
    }

    void release(const Stream& stream, void* event) const override {
        const InContext inside{stream.context};
        driver().destroy_event(event);
    }
};

}  // namespace

// NOLINTNEXTLINE(performance-no-int-to-ptr): CUDA defines the handle as this number
Handle per_thread_stream() {
    return reinterpret_cast<Handle>(2);
}

Stream stream_of(Handle stream) {
    static constexpr CudaStreams api;
    Handle context = nullptr;
    driver().get_current(&context);
    return {.api = &api, .id = identity_of(stream, context), .handle = stream, .context = context};
}

// A driver without graphs has no such call. Any other failure is for the app to get from its own.
bool executes(Handle stream) {
    int capturing = 0;
    const Status status = driver().is_capturing(stream, &capturing);
    return capturing == 0 && (status == success || driver().is_capturing.address == nullptr);
}

bool is_loss(Status status) {
    constexpr std::array losses{46, 214, 702, 806, 807, 999};
    return std::ranges::count(losses, status) > 0;
}

WorkState state_of(Status status) {
    if (status == success) return WorkState::done;
    if (status == not_ready) return WorkState::pending;
    return is_loss(status) ? WorkState::lost : WorkState::failed;
}

UsingStream::UsingStream(const Stream& stream) : used_{stream_in_use()} {
    used_ = stream.id;
}

UsingStream::~UsingStream() {
    used_ = nullptr;
}

// The second `seal` waits for an event that another thread had begun to record.
Status begin_capture(Call begin) {
    Pacer* const pacer = Pacer::of_this_process();
    if (pacer != nullptr) pacer->seal(every_stream, Callbacks::none);
    ++open_captures();
    if (pacer != nullptr) pacer->seal(every_stream, Callbacks::none);
    const Status status = begin();
    if (status != success) --open_captures();
    return status;
}

// A capture that was spoilt ends with an error, and a call from the wrong thread ends none.
Status end_capture(Handle stream, Call end) {
    const bool was_capturing = !executes(stream);
    const Status status = end();
    if (was_capturing && executes(stream))
        update(open_captures(), [](int count) { return std::max(count - 1, 0); });
    return status;
}

}  // namespace divvy::gate::cuda
