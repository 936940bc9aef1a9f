// A CUDA driver for the simulated GPU. It has TEST_CUDA_GPUS cards of 132 SMs, listed against the
// order of their PCI addresses. With TEST_GREEN_IS_HOLLOW, a green context succeeds and confines
// nothing.
//
// Like the real driver it lets a query spoil another thread's capture, and it aborts on an event
// whose context has gone.
#include <bit>
#include <cstring>
#include <map>
#include <mutex>
#include <utility>
#include <vector>

#include "gate/cuda/driver.h"
#include "gate/library_names.h"
#include "simulated_gpu.h"

using divvy::gate::cuda::Address;
using divvy::gate::cuda::Handle;
using divvy::gate::cuda::LaunchConfig;
using divvy::gate::cuda::Resource;
using divvy::gate::cuda::Status;

namespace {

constexpr int all_sms = 132;
constexpr Status invalid = 1;
constexpr Status not_found = 500;
constexpr Status not_ready = 600;
constexpr Status launch_timeout = 702;
constexpr Status launch_failed = 719;
constexpr Status capture_spoiled = 901;

struct Context {
    int device = 0;
    int sms = all_sms;
    bool is_destroyed = false;
    simulated::Span last;
};

struct Kernel {
    std::string name;
    Address out;
    int iterations;
};

struct Stream {
    simulated::Span last;
    std::vector<Kernel>* capture = nullptr;
};

struct Event {
    Context* context;
    simulated::Span span;
};

struct Process {
    std::array<Context, 2> primaries{Context{0}, Context{1}};
    int mps_sms = all_sms;
    Stream legacy_stream;
    std::mutex allocating;
    std::map<Address, std::size_t> allocations;
    std::atomic<int> captures = 0;
    std::atomic<bool> is_capture_spoiled = false;
};

struct Thread {
    std::vector<Context*> contexts{nullptr};
    int capture_mode = 0;
    Stream stream;
};

Process& process() {
    static Process only;
    return only;
}

Thread& thread() {
    static thread_local Thread own;
    return own;
}

Context& current() {
    return *thread().contexts.back();
}

int card_count() {
    return std::atoi(simulated::setting("TEST_CUDA_GPUS").c_str());
}

Stream& stream_of(Handle handle, bool is_per_thread = false) {
    const auto number = reinterpret_cast<std::uintptr_t>(handle);
    if (number == 2 || (number == 0 && is_per_thread)) return thread().stream;
    return number < 2 ? process().legacy_stream : *static_cast<Stream*>(handle);
}

// Device memory is host memory.
char* memory_at(Address address) {
    return std::bit_cast<char*>(address);
}

template <class T, class Value>
Status answer(T* out, Value value) {
    *out = value;
    return 0;
}

Status wait_for(const simulated::Span& span) {
    os::spin_until(span.end);
    if (span.fate == simulated::Fate::faulted) return launch_failed;
    return span.fate == simulated::Fate::lost ? launch_timeout : 0;
}

Status query(const simulated::Span& span) {
    if (process().captures > 0 && thread().capture_mode == 0) process().is_capture_spoiled = true;
    return span.is_over() ? wait_for(span) : not_ready;
}

Event& event_of(Handle handle) {
    Event& event = *static_cast<Event*>(handle);
    if (event.context->is_destroyed) std::abort();
    return event;
}

Status execute(const Kernel& kernel, Stream& stream) {
    if (stream.capture != nullptr) {
        stream.capture->push_back(kernel);
        return 0;
    }
    const int sms = std::min(current().sms, process().mps_sms);
    const std::int64_t length =
        kernel.name == "mark" ? 10 : kernel.iterations * (kernel.name == "rate_twofold" ? 2 : 1);
    const simulated::Span span = current().last = stream.last =
        simulated::run(length, 1.0 * sms / all_sms);
    if (kernel.name == "mark") std::memset(memory_at(kernel.out), 1, sms);
    if (kernel.name == "stamp") std::memcpy(memory_at(kernel.out), &span, 2 * sizeof span.start);
    return 0;
}

Status launch(Handle function, Stream& stream, void** arguments) {
    return execute({*static_cast<std::string*>(function), *static_cast<Address*>(arguments[0]),
                    *static_cast<int*>(arguments[1])},
                   stream);
}

Status launch_graph(Handle graph, Stream& stream) {
    for (const Kernel& kernel : *static_cast<std::vector<Kernel>*>(graph)) execute(kernel, stream);
    return 0;
}

Status copy(void* to, const void* from, std::size_t size, Stream& stream) {
    current().last = stream.last = simulated::copy(size);
    std::memcpy(to, from, size);
    return 0;
}

template <class Value>
Status fill(Address to, Value value, std::size_t count, Stream& stream) {
    current().last = stream.last = simulated::copy(count * sizeof value, "fill");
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

// A later version of a function has a suffix, and so has one whose default stream is per thread.
Status look_up(const char* name, void** found, int version, std::uint64_t flags) {
    const std::string base = name;
    const bool is_early = (base == "cuGetProcAddress" && version < 12000) ||
                          (base == "cuMemcpyBatchAsync" && version < 13000);
    for (const char* suffix : {"_v2_ptsz", "_ptsz", "_v2", ""}) {
        if ((flags != 2 && std::strstr(suffix, "_ptsz") != nullptr) || (is_early && *suffix != 0))
            continue;
        *found = os::unhooked(divvy::gate::library::cuda, (base + suffix).c_str());
        if (*found != nullptr) return 0;
    }
    return 500;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are CUDA's
extern "C" {

Status cuGetProcAddress(const char* name, void** found, int version, std::uint64_t flags) {
    return look_up(name, found, version, flags);
}
Status cuGetProcAddress_v2(const char* name, void** found, int version, std::uint64_t flags, int*) {
    return look_up(name, found, version, flags);
}

Status cuInit(unsigned) {
    if (simulated::reaches_mps()) {
        const double percentage =
            std::stod(simulated::setting("CUDA_MPS_ACTIVE_THREAD_PERCENTAGE"));
        process().mps_sms = static_cast<int>(percentage * all_sms / 100) / 2 * 2;
    }
    return card_count() > 0 ? 0 : 100;
}
Status cuDriverGetVersion(int* version) {
    return answer(version, 13000);
}
Status cuDeviceGetCount(int* count) {
    return answer(count, card_count());
}
Status cuDeviceGet(int* device, int ordinal) {
    return ordinal < card_count() ? answer(device, ordinal) : 101;
}
Status cuDeviceGetName(char* name, int room, int device) {
    return std::snprintf(name, room, "Test CUDA card %d", device) > 0 ? 0 : invalid;
}
Status cuDeviceGetPCIBusId(char* text, int room, int device) {
    return std::snprintf(text, room, "0000:%02X:00.0", card_count() - device) > 0 ? 0 : invalid;
}
Status cuDeviceGetUuid(char* bytes, int device) {
    return answer(bytes, static_cast<char>(0xA0 + device));
}
Status cuDeviceTotalMem_v2(std::size_t* bytes, int) {
    return answer(bytes, 12ULL << 30);
}
Status cuMemGetInfo_v2(std::size_t* free, std::size_t* total) {
    return answer(free, 11ULL << 30) + cuDeviceTotalMem_v2(total, 0);
}
Status cuDeviceGetAttribute(int* value, int name, int) {
    using namespace divvy::gate::cuda;
    return answer(value, name == multiprocessors ? all_sms
                         : name == clock_khz     ? 1'980'000
                         : name == major_version ? 9
                                                 : 0);
}

Status cuDevicePrimaryCtxRetain(Handle* context, int device) {
    return simulated::is_broken() ? 46 : answer(context, &process().primaries.at(device));
}
Status cuDevicePrimaryCtxRelease(int) {
    return 0;
}
Status cuCtxCreate_v2(Handle* context, unsigned, int device) {
    return answer(context, thread().contexts.emplace_back(new Context{device}));
}
Status cuCtxDestroy_v2(Handle context) {
    return answer(&static_cast<Context*>(context)->is_destroyed, true);
}
Status cuCtxGetCurrent(Handle* context) {
    return answer(context, thread().contexts.back());
}
Status cuCtxSetCurrent(Handle context) {
    return answer(&thread().contexts.back(), static_cast<Context*>(context));
}
Status cuCtxPushCurrent_v2(Handle context) {
    return answer(&thread().contexts.emplace_back(), static_cast<Context*>(context));
}
Status cuCtxPopCurrent_v2(Handle* context) {
    *context = thread().contexts.back();
    thread().contexts.pop_back();
    return 0;
}
Status cuCtxGetDevice(int* device) {
    return answer(device, current().device);
}
Status cuCtxSynchronize() {
    return wait_for(current().last);
}

Status cuDeviceGetDevResource(int, Resource* whole, int) {
    return answer(&whole->multiprocessors, all_sms);
}
Status cuDevSmResourceSplitByCount(Resource* parts, unsigned* count, const Resource*, Resource*,
                                   unsigned, unsigned least) {
    const unsigned size = (least + 7) / 8 * 8;
    *count = std::min(*count, all_sms / size);
    for (unsigned i = 0; i < *count; ++i) parts[i] = {{i}, size};
    return 0;
}
Status cuDevResourceGenerateDesc(Handle* description, Resource* parts, unsigned count) {
    simulated::note("granules from " + std::to_string(parts[0].internal[0]));
    return answer(description, new int{static_cast<int>(parts[0].multiprocessors * count)});
}
Status cuGreenCtxCreate(Handle* green, Handle description, int device, unsigned) {
    const bool is_hollow = !simulated::setting("TEST_GREEN_IS_HOLLOW").empty();
    return answer(green,
                  new Context{device, is_hollow ? all_sms : *static_cast<int*>(description)});
}
Status cuCtxFromGreenCtx(Handle* context, Handle green) {
    return answer(context, green);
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
    return is_there ? answer(function, new std::string{name}) : 500;
}

// Every kernel takes an address and a number.
Status cuFuncGetParamInfo(Handle, std::size_t index, std::size_t* offset, std::size_t* size) {
    if (size != nullptr) *size = index == 0 ? sizeof(Address) : sizeof(int);
    return index < 2 ? answer(offset, index * sizeof(Address)) : invalid;
}

Status cuMemAlloc_v2(Address* address, std::size_t size) {
    const std::scoped_lock lock{process().allocating};
    *address = std::bit_cast<Address>(std::calloc(size, 1));
    return answer(&process().allocations[*address], size);
}
Status cuMemGetAddressRange_v2(Address* base, std::size_t* size, Address address) {
    const std::scoped_lock lock{process().allocating};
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
    return copy(memory_at(to), from, size, stream_of(nullptr)) + wait_for(current().last);
}
Status cuMemcpyDtoH_v2(void* to, Address from, std::size_t size) {
    return copy(to, memory_at(from), size, stream_of(nullptr)) + wait_for(current().last);
}

Status cuStreamCreate(Handle* stream, unsigned) {
    return answer(stream, new Stream);
}
Status cuStreamDestroy_v2(Handle stream) {
    delete static_cast<Stream*>(stream);
    return 0;
}
Status cuStreamQuery(Handle stream) {
    ++simulated::counts().flushes;
    return query(stream_of(stream).last);
}
Status cuStreamSynchronize(Handle stream) {
    return wait_for(stream_of(stream).last);
}
Status cuStreamSynchronize_ptsz(Handle stream) {
    return wait_for(stream_of(stream, true).last);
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
    const Stream& stream = stream_of(handle);
    ++simulated::counts().events;
    if (stream.capture != nullptr) process().is_capture_spoiled = true;
    event_of(event).span = {0, std::max(stream.last.end, os::raw_now()), stream.last.fate};
    return 0;
}
Status cuEventQuery(Handle event) {
    ++simulated::counts().queries;
    return query(event_of(event).span);
}
Status cuEventSynchronize(Handle event) {
    return wait_for(event_of(event).span);
}
Status cuEventElapsedTime(float* milliseconds, Handle start, Handle end) {
    return answer(milliseconds,
                  static_cast<float>(event_of(end).span.end - event_of(start).span.end) / 1e6F);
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
