// Keeps a GPU busy through the CUDA driver API. Besides those in load.h it takes:
//
//     route    how it gets the driver's functions: linked, dlsym, or by cuGetProcAddress as the
//              runtime of CUDA 11 (old_runtime) or of a later one (runtime) does
//     launch   kernel, cooperative, configured or graph
//     stream   default, own or per_thread
//     wait     stream, event, context or read
//     context  primary, or own, which it destroys at the end with work in flight
//     device   its ordinal (0)
//     timed    1 to time each kernel with events, in the file "timed"
//     faulty   1 to launch only a kernel with a bad address, and print what the driver says of it
#include <array>

#include "gate/cuda/driver.h"
#include "gate/library_names.h"
#include "load.h"
#include "os.h"

using namespace divvy::gate::cuda;
using load::check;

// NOLINTNEXTLINE(readability-identifier-naming): the name is CUDA's
extern "C" LaunchKernel cuLaunchKernel;

namespace {

// Block 0 notes the start, and every block the end.
constexpr const char* source = R"(.version 6.0
.target sm_50
.address_size 64
.visible .entry stamp(.param .u64 out, .param .u32 iterations) {
  .reg .pred p; .reg .u32 n, t, b; .reg .u64 at, now; .reg .f32 x;
  ld.param.u64 at, [out]; cvta.to.global.u64 at, at; ld.param.u32 n, [iterations];
  mov.u32 t, %tid.x; mov.u32 b, %ctaid.x; or.b32 b, b, t; cvt.rn.f32.u32 x, t;
  mov.u64 now, %globaltimer; setp.eq.u32 p, b, 0; @p st.global.u64 [at], now;
again:
  fma.rn.f32 x, x, 0.5, 1.0; fma.rn.f32 x, x, 0.25, 1.0;
  sub.u32 n, n, 1; setp.gt.s32 p, n, 0; @p bra again;
  mov.u64 now, %globaltimer; setp.lt.f32 p, x, 0.0; @p mov.u64 now, 0;
  bar.sync 0; setp.eq.u32 p, t, 0; @p red.global.max.u64 [at+8], now;
  ret;
}
)";

class Cuda {
public:
    explicit Cuda(const load::Options& options)
        : route_{options.text("route", "runtime")},
          is_per_thread_{options.text("stream") == "per_thread"} {}

    // By the name that the driver exports.
    template <class... Arguments>
    void call(const char* name, Arguments... arguments) {
        check(status_of(name, arguments...), name);
    }

    template <class... Arguments>
    Status status_of(const char* name, Arguments... arguments) {
        void*& function = functions_[name];
        if (function == nullptr) function = find(name);
        return reinterpret_cast<Status (*)(Arguments...)>(function)(arguments...);
    }

private:
    void* find(const std::string& name) const {
        const bool has_variant = name.starts_with("cuLaunch") || name == "cuGraphLaunch" ||
                                 name == "cuStreamSynchronize" || name == "cuMemsetD32Async";
        const bool wants_variant = is_per_thread_ && has_variant;
        if (route_ == "linked" && name == "cuLaunchKernel" && !wants_variant)
            return reinterpret_cast<void*>(cuLaunchKernel);
        const auto get = route_ == "linked" ? os::linked : os::looked_up;
        if (!route_.ends_with("runtime"))
            return get(divvy::gate::library::cuda, (wants_variant ? name + "_ptsz" : name).c_str());

        // The runtime's first question is for the function that it asks with.
        using Lookup = Status(const char*, void**, int, std::uint64_t, int*);
        const bool is_old = route_ == "old_runtime";
        void* found =
            get(divvy::gate::library::cuda, is_old ? "cuGetProcAddress" : "cuGetProcAddress_v2");
        reinterpret_cast<Lookup*>(found)("cuGetProcAddress", &found, is_old ? 11030 : 12000, 0,
                                         nullptr);
        const std::string base = name.substr(0, name.find('_'));
        const int version = base == "cuCtxCreate"          ? 3020
                            : base == "cuMemcpyBatchAsync" ? 12080
                                                           : 11080;
        check(reinterpret_cast<Lookup*>(found)(base.c_str(), &found, version, wants_variant ? 2 : 0,
                                               nullptr),
              "look a function up");
        return found;
    }

    std::string route_;
    bool is_per_thread_;
    std::map<const char*, void*> functions_;
};

class Worker {
public:
    Worker(const load::Options& options, Handle context)
        : cuda_{options},
          launch_{options.text("launch", "kernel")},
          work_{options.text("work", "kernels")},
          wait_{options.text("wait", "stream")},
          blocks_{static_cast<unsigned>(options.number("groups", 132))},
          is_logged_{options.number("events", 1) != 0},
          is_timed_{options.number("timed", 0) != 0} {
        Handle module = nullptr;
        cuda_.call("cuCtxSetCurrent", context);
        cuda_.call("cuModuleLoadData", &module, source);
        cuda_.call("cuModuleGetFunction", &function_, module, "stamp");
        cuda_.call("cuMemAlloc_v2", &times_, sizeof(load::Times) * options.number("batch", 4));
        cuda_.call("cuMemAlloc_v2", &bulk_, load::bulk_size(options));
        cuda_.call("cuStreamCreate", &capturing_, 1U);
        if (options.text("stream") == "own" || work_ == "copies")
            cuda_.call("cuStreamCreate", &stream_, 0U);
        for (Handle& event : events_) cuda_.call("cuEventCreate", &event, 0U);
    }

    void queue(int kernels, int iterations) {
        kernels_ = work_ == "kernels" && is_logged_ ? kernels : 0;
        if (work_ != "kernels") {
            for (int i = 0; i < kernels; ++i) move(load::bytes_per_iteration * iterations);
        } else if (launch_ == "graph") {
            launch_graph(kernels, iterations);
        } else {
            for (int i = 0; i < kernels; ++i)
                is_timed_ ? time_kernel(i, iterations) : launch(stream_, i, iterations);
        }
    }

    std::vector<load::Times> wait() {
        if (wait_ == "stream") cuda_.call("cuStreamSynchronize", stream_);
        if (wait_ == "context") cuda_.call("cuCtxSynchronize");
        if (wait_ == "event") {
            cuda_.call("cuEventRecord", events_[1], stream_);
            cuda_.call("cuEventSynchronize", events_[1]);
        }
        std::vector<load::Times> times(kernels_);
        if (times.empty() && wait_ != "read") return times;
        times.resize(std::max(1, kernels_));
        cuda_.call("cuMemcpyDtoH_v2", times.data(), times_, times.size() * sizeof(load::Times));
        times.resize(kernels_);
        return times;
    }

    void round_trip(const std::vector<char>& up, std::vector<char>& down) {
        cuda_.call("cuMemcpyHtoDAsync_v2", bulk_, up.data(), up.size(), stream_);
        cuda_.call("cuMemcpyDtoH_v2", down.data(), bulk_, down.size());
    }

    void launch(Handle stream, int index, int iterations) {
        Address out = times_ + index * sizeof(load::Times);
        std::array<void*, 2> arguments{&out, &iterations};
        const LaunchConfig config{{blocks_, 1, 1}, {256, 1, 1}, 0, stream};
        if (launch_ == "configured")
            return cuda_.call("cuLaunchKernelEx", &config, function_, arguments.data(), nullptr);
        cuda_.call(launch_ == "cooperative" ? "cuLaunchCooperativeKernel" : "cuLaunchKernel",
                   function_, blocks_, 1U, 1U, 256U, 1U, 1U, 0U, stream, arguments.data(), nullptr);
    }

    // The test driver goes by the number of iterations, and a real one by the address.
    void report_bad_address() {
        times_ += Address{1} << 44;
        launch(stream_, 0, -3);
        cuda_.status_of("cuEventRecord", events_[1], stream_);
        cuda_.status_of("cuStreamQuery", stream_);
        std::this_thread::sleep_for(std::chrono::milliseconds{300});
        std::cout << "event " << cuda_.status_of("cuEventQuery", events_[1]) << std::flush;
        std::cout << ", wait " << cuda_.status_of("cuStreamSynchronize", stream_) << std::endl;
    }

private:
    void move(std::size_t bytes) {
        if (work_ == "fills") return cuda_.call("cuMemsetD32Async", bulk_, 7U, bytes / 4, stream_);
        std::array to{bulk_, bulk_ + bytes / 2};
        std::array from{to[0] + bytes, to[1] + bytes};
        std::array sizes{bytes / 2, bytes / 2};
        std::array<unsigned, 6> in_stream_order{1};
        std::size_t first = 0;
        std::size_t failed = 0;
        cuda_.call("cuMemcpyBatchAsync", to.data(), from.data(), sizes.data(), to.size(),
                   in_stream_order.data(), &first, std::size_t{1}, &failed, stream_);
    }

    // The capture is slow, and takes place with work in flight.
    void launch_graph(int kernels, int iterations) {
        if (graph_ == nullptr) {
            Handle captured = nullptr;
            launch(stream_, 0, 20 * iterations);
            cuda_.call("cuStreamBeginCapture_v2", capturing_, 0);
            for (int i = 0; i < kernels; ++i) launch(capturing_, i, iterations);
            std::this_thread::sleep_for(std::chrono::milliseconds{50});
            cuda_.call("cuStreamEndCapture", capturing_, &captured);
            cuda_.call("cuGraphInstantiateWithFlags", &graph_, captured, 0ULL);
        }
        cuda_.call("cuGraphLaunch", graph_, stream_);
    }

    void time_kernel(int index, int iterations) {
        float milliseconds = 0;
        cuda_.call("cuEventRecord", events_[0], stream_);
        launch(stream_, index, iterations);
        cuda_.call("cuEventRecord", events_[1], stream_);
        cuda_.call("cuEventSynchronize", events_[1]);
        cuda_.call("cuEventElapsedTime", &milliseconds, events_[0], events_[1]);
        std::ofstream{"timed", std::ios::app} << milliseconds << '\n';
    }

    Cuda cuda_;
    std::string launch_;
    std::string work_;
    std::string wait_;
    int kernels_ = 0;
    unsigned blocks_;
    bool is_logged_;
    bool is_timed_;
    Handle function_ = nullptr;
    Handle stream_ = nullptr;
    Handle capturing_ = nullptr;
    Handle graph_ = nullptr;
    std::array<Handle, 2> events_{};
    Address times_ = 0;
    Address bulk_ = 0;
};

}  // namespace

int main(int argc, char** argv) {
    const load::Options options{argc, argv};
    const bool has_own_context = options.text("context") == "own";
    const int device = options.number("device", 0);
    Cuda cuda{options};
    Handle context = nullptr;
    cuda.call("cuInit", 0U);
    has_own_context ? cuda.call("cuCtxCreate_v2", &context, 0U, device)
                    : cuda.call("cuDevicePrimaryCtxRetain", &context, device);
    if (options.number("faulty", 0) != 0) {
        Worker{options, context}.report_bad_address();
        return 0;
    }
    load::work_in_threads(options, [&] { return Worker{options, context}; });
    if (!has_own_context) return 0;
    Worker{options, context}.launch(nullptr, 0, 10 * options.number("iterations", 5000));
    cuda.call("cuCtxDestroy_v2", context);
    std::this_thread::sleep_for(std::chrono::milliseconds{200});
}
