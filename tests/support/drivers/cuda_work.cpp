// The CUDA test driver's kernels, memory, streams and events. Data moves when its command is
// queued.
//
// Like the real driver it lets a query spoil another thread's capture, and it aborts on an event
// whose context has gone, or on a stream that has.
#include <bit>
#include <utility>

#include "cuda_state.h"

using namespace test_cuda;

namespace {

using simulated::CommandPtr;
using simulated::Fate;

constexpr Status not_ready = 600;
constexpr Status launch_timeout = 702;
constexpr Status launch_failed = 719;
constexpr Status capture_spoiled = 901;

struct Event {
    Context* context;
    CommandPtr record;
};

Stream& stream_of(Handle handle, bool is_per_thread = false) {
    const auto number = reinterpret_cast<std::uintptr_t>(handle);
    if (number == 2 || (number == 0 && is_per_thread)) return thread().stream;
    Stream& stream = number < 2 ? process().legacy_stream : *static_cast<Stream*>(handle);
    if (stream.is_destroyed) std::abort();
    return stream;
}

Event& event_of(Handle handle) {
    Event& event = *static_cast<Event*>(handle);
    if (event.context->is_destroyed) std::abort();
    return event;
}

// Device memory is host memory.
char* memory_at(Address address) {
    return std::bit_cast<char*>(address);
}

CommandPtr enqueue(Stream& stream, simulated::Work work) {
    Context* const context = thread().contexts.back();
    if (context != nullptr && stream.context != context &&
        stream.context.exchange(context) == nullptr) {
        const std::scoped_lock lock{process().mutex};
        process().streams.push_back(&stream);
    }
    return simulated::enqueue(stream.commands, std::move(work));
}

// An event in the legacy stream also waits for the streams that block with it.
std::vector<CommandPtr> implicit_waits(const Stream& stream) {
    std::vector<CommandPtr> waits;
    if (&stream != &process().legacy_stream) return waits;
    const std::scoped_lock lock{process().mutex};
    for (Stream* other : process().streams) {
        if (other == &stream || !other->is_blocking || other->context != &current()) continue;
        const CommandPtr last = simulated::last_in(other->commands);
        if (last->stage == simulated::Command::Stage::held) simulated::flush(other->commands);
        waits.push_back(last);
    }
    return waits;
}

Status wait_for(const CommandPtr& command) {
    const Fate fate = command ? simulated::wait_for(*command) : Fate::done;
    if (fate == Fate::faulted) return launch_failed;
    return fate == Fate::lost ? launch_timeout : 0;
}

Status wait_for(Stream& stream) {
    return wait_for(simulated::last_in(stream.commands));
}

Status query(const CommandPtr& command) {
    if (process().captures > 0 && thread().capture_mode == 0) process().is_capture_spoiled = true;
    return !command || simulated::is_over(*command) ? wait_for(command) : not_ready;
}

Status execute(const Kernel& kernel, Stream& stream) {
    if (stream.capture != nullptr) {
        stream.capture->push_back(kernel);
        return 0;
    }
    const int sms = std::min(current().sms, process().mps_sms);
    const std::int64_t length =
        kernel.name == "mark" ? 10 : kernel.iterations * (kernel.name == "rate_twofold" ? 2 : 1);
    simulated::Work work{length, 1.0 * sms / all_sms};
    if (kernel.name == "mark") std::memset(memory_at(kernel.out), 1, sms);
    if (kernel.name == "stamp") {
        work.on_end = [out = memory_at(kernel.out)](simulated::Span span) {
            std::memcpy(out, &span, sizeof span);
        };
    }
    enqueue(stream, std::move(work));
    return 0;
}

Status launch(Handle function, Stream& stream, void** arguments) {
    constexpr Status invalid_handle = 400;
    if (&stream == &thread().stream && current().is_green) return invalid_handle;
    return execute({*static_cast<std::string*>(function), *static_cast<Address*>(arguments[0]),
                    *static_cast<int*>(arguments[1])},
                   stream);
}

Status launch_graph(Handle graph, Stream& stream) {
    for (const Kernel& kernel : *static_cast<std::vector<Kernel>*>(graph)) execute(kernel, stream);
    return 0;
}

Status copy(void* to, const void* from, std::size_t size, Stream& stream) {
    enqueue(stream, simulated::copy(size));
    std::memcpy(to, from, size);
    return 0;
}

template <class Value>
Status fill(Address to, Value value, std::size_t count, Stream& stream) {
    enqueue(stream, simulated::copy(count * sizeof value, "fill"));
    simulated::fill(memory_at(to), &value, sizeof value, count * sizeof value);
    return 0;
}

Status copy_batch(const Address* to, const Address* from, const std::size_t* sizes,
                  std::size_t count, Handle stream) {
    if (reinterpret_cast<std::uintptr_t>(stream) < 2) return invalid;
    for (std::size_t i = 0; i < count; ++i)
        copy(memory_at(to[i]), memory_at(from[i]), sizes[i], stream_of(stream));
    return 0;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are CUDA's
extern "C" {

Status cuCtxSynchronize() {
    std::unique_lock lock{process().mutex};
    const std::vector<Stream*> streams = process().streams;
    lock.unlock();
    Status status = 0;
    for (Stream* stream : streams) {
        if (stream->context == &current()) status = std::max(status, wait_for(*stream));
    }
    return status;
}

Status cuModuleLoadData(Handle* module, const char* source) {
    const std::string copy = simulated::setting("TEST_PTX_COPY");
    if (!copy.empty()) std::ofstream{copy} << source;
    return answer(module, new std::string{source});
}
Status cuModuleUnload(Handle) {
    return 0;
}
Status cuModuleGetFunction(Handle* function, Handle module, const char* name) {
    const bool is_there = static_cast<std::string*>(module)->find(std::string{".entry "} + name +
                                                                  '(') != std::string::npos;
    return is_there ? answer(function, new std::string{name}) : not_found;
}

Status cuMemAlloc_v2(Address* address, std::size_t size) {
    const std::scoped_lock lock{process().mutex};
    *address = std::bit_cast<Address>(std::calloc(size, 1));
    return answer(&process().allocations[*address], size);
}
Status cuMemGetAddressRange_v2(Address* base, std::size_t* size, Address address) {
    const std::scoped_lock lock{process().mutex};
    auto found = process().allocations.upper_bound(address);
    if (found == process().allocations.begin()) return not_found;
    --found;
    if (address >= found->first + found->second) return not_found;
    if (base != nullptr) *base = found->first;
    return size == nullptr ? 0 : answer(size, found->second);
}
Status cuMemcpyBatchAsync(Address* to, Address* from, std::size_t* sizes, std::size_t count, void*,
                          std::size_t*, std::size_t, std::size_t*, Handle stream) {
    return copy_batch(to, from, sizes, count, stream);
}
Status cuMemcpyBatchAsync_v2(Address* to, Address* from, std::size_t* sizes, std::size_t count,
                             void*, std::size_t*, std::size_t, Handle stream) {
    return copy_batch(to, from, sizes, count, stream);
}
#define FILLS(bits)                                                                              \
    Status cuMemsetD##bits##_v2(Address to, std::uint##bits##_t value, std::size_t count) {      \
        return fill(to, value, count, stream_of(nullptr));                                       \
    }                                                                                            \
    Status cuMemsetD##bits##Async(Address to, std::uint##bits##_t value, std::size_t count,      \
                                  Handle stream) {                                               \
        return fill(to, value, count, stream_of(stream));                                        \
    }                                                                                            \
    Status cuMemsetD##bits##Async_ptsz(Address to, std::uint##bits##_t value, std::size_t count, \
                                       Handle stream) {                                          \
        return fill(to, value, count, stream_of(stream, true));                                  \
    }
FILLS(8)
FILLS(16)
FILLS(32)
Status cuMemFree_v2(Address) {
    return 0;
}
Status cuMemcpyHtoDAsync_v2(Address to, const void* from, std::size_t size, Handle stream) {
    return copy(memory_at(to), from, size, stream_of(stream));
}
Status cuMemcpyHtoD_v2(Address to, const void* from, std::size_t size) {
    return copy(memory_at(to), from, size, stream_of(nullptr)) + wait_for(stream_of(nullptr));
}
Status cuMemcpyDtoH_v2(void* to, Address from, std::size_t size) {
    const Status status = wait_for(enqueue(stream_of(nullptr), simulated::copy(size)));
    std::memcpy(to, memory_at(from), size);
    return status;
}

Status cuStreamCreate(Handle* stream, unsigned flags) {
    return answer(stream, new Stream{.is_blocking = (flags & 1) == 0});
}
Status cuStreamDestroy_v2(Handle stream) {
    if (simulated::quirks().holds_work) simulated::flush(stream_of(stream).commands);
    return answer(&stream_of(stream).is_destroyed, true);
}
Status cuStreamQuery(Handle stream) {
    simulated::flush(stream_of(stream).commands);
    return query(simulated::last_in(stream_of(stream).commands));
}
Status cuStreamSynchronize(Handle stream) {
    return wait_for(stream_of(stream));
}
Status cuStreamSynchronize_ptsz(Handle stream) {
    return wait_for(stream_of(stream, true));
}
Status cuStreamIsCapturing(Handle stream, int* status) {
    return answer(status, stream_of(stream).capture != nullptr);
}
Status cuThreadExchangeStreamCaptureMode(int* mode) {
    return answer(mode, std::exchange(thread().capture_mode, *mode));
}
Status cuStreamBeginCapture_v2(Handle stream, int) {
    ++process().captures;
    return answer(&stream_of(stream).capture, new std::vector<Kernel>);
}
Status cuStreamEndCapture(Handle stream, Handle* graph) {
    --process().captures;
    *graph = std::exchange(stream_of(stream).capture, nullptr);
    return process().is_capture_spoiled ? capture_spoiled : 0;
}
Status cuGraphInstantiateWithFlags(Handle* ready, Handle graph, unsigned long long) {
    return answer(ready, graph);
}

Status cuEventCreate(Handle* event, unsigned) {
    return answer(event, new Event{&current()});
}
Status cuEventRecord(Handle event, Handle handle) {
    Stream& stream = stream_of(handle);
    if (stream.capture != nullptr) process().is_capture_spoiled = true;
    return answer(&event_of(event).record,
                  enqueue(stream, {.has_event = true, .after = implicit_waits(stream)}));
}
Status cuStreamWaitEvent(Handle stream, Handle event, unsigned) {
    if (event_of(event).record) enqueue(stream_of(stream), {.after = {event_of(event).record}});
    return 0;
}
// A driver that holds work back starts it when it is asked about it.
Status cuEventQuery(Handle event) {
    ++simulated::counts().queries;
    const CommandPtr record = event_of(event).record;
    if (record && record->stage == simulated::Command::Stage::held)
        simulated::flush(*record->queue);
    return query(record);
}
Status cuEventSynchronize(Handle event) {
    return wait_for(event_of(event).record);
}
Status cuEventElapsedTime(float* milliseconds, Handle start, Handle end) {
    const CommandPtr first = event_of(start).record;
    const CommandPtr last = event_of(end).record;
    if (!first || !last) return invalid;
    if (!simulated::is_over(*first) || !simulated::is_over(*last)) return not_ready;
    return answer(milliseconds, static_cast<float>(last->span.end - first->span.end) / 1e6F);
}
Status cuEventDestroy_v2(Handle event) {
    delete &event_of(event);
    return 0;
}

using Size = unsigned;
#define LAUNCHES(suffix, is_per_thread)                                                            \
    Status cuLaunchKernel##suffix(Handle function, Size, Size, Size, Size, Size, Size, Size,       \
                                  Handle stream, void** arguments, void**) {                       \
        return launch(function, stream_of(stream, is_per_thread), arguments);                      \
    }                                                                                              \
    Status cuLaunchCooperativeKernel##suffix(Handle function, Size, Size, Size, Size, Size, Size,  \
                                             Size, Handle stream, void** arguments) {              \
        return launch(function, stream_of(stream, is_per_thread), arguments);                      \
    }                                                                                              \
    Status cuLaunchKernelEx##suffix(const LaunchConfig* config, Handle function, void** arguments, \
                                    void**) {                                                      \
        return launch(function, stream_of(config->stream, is_per_thread), arguments);              \
    }                                                                                              \
    Status cuGraphLaunch##suffix(Handle graph, Handle stream) {                                    \
        return launch_graph(graph, stream_of(stream, is_per_thread));                              \
    }
LAUNCHES(, false)
LAUNCHES(_ptsz, true)
}
// NOLINTEND(readability-identifier-naming)
