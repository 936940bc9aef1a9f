// Keeps a GPU busy through the CUDA runtime. Besides those in load.h it takes `launch=graph`, and
// `stream=legacy` in place of the thread's own.
#include <cuda_runtime.h>

#include "load.h"

namespace {

using load::check;

__device__ unsigned long long device_time() {
    unsigned long long now = 0;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
}

__global__ void stamp(load::Times* times, int iterations) {
    if (blockIdx.x == 0 && threadIdx.x == 0) times->start = device_time();
    float x = static_cast<float>(threadIdx.x);
    for (int i = 0; i < iterations; ++i) x = x * 0.5F + 1;
    __syncthreads();
    if (threadIdx.x == 0 || x < 0) atomicMax(&times->end, device_time());
}

class Worker {
public:
    explicit Worker(const load::Options& options)
        : blocks_{options.number("groups", 132)},
          uses_graph_{options.text("launch") == "graph"},
          is_logged_{options.number("events", 1) != 0},
          stream_{options.text("stream") == "legacy" ? cudaStreamLegacy : cudaStreamPerThread} {
        const std::size_t size = sizeof(load::Times) * options.number("batch", 4);
        check(cudaMalloc(&times_, size), "allocate");
        check(cudaMemset(times_, 0, size), "clear");
        check(cudaMalloc(&bulk_, 1 + (static_cast<std::size_t>(options.number("copy", 0)) << 20)),
              "allocate");
    }

    void queue(int kernels, int iterations) {
        kernels_ = is_logged_ ? kernels : 0;
        if (uses_graph_ && graph_ == nullptr) {
            cudaGraph_t captured = nullptr;
            check(cudaStreamBeginCapture(stream_, cudaStreamCaptureModeGlobal), "begin a capture");
            launch(kernels, iterations);
            check(cudaStreamEndCapture(stream_, &captured), "end the capture");
            check(cudaGraphInstantiateWithFlags(&graph_, captured, 0), "make the graph");
        }
        uses_graph_ ? check(cudaGraphLaunch(graph_, stream_), "launch the graph")
                    : launch(kernels, iterations);
    }

    std::vector<load::Times> wait() {
        check(cudaStreamSynchronize(stream_), "wait");
        std::vector<load::Times> times(kernels_);
        if (times.empty()) return times;
        check(cudaMemcpy(times.data(), times_, times.size() * sizeof(load::Times),
                         cudaMemcpyDeviceToHost),
              "read the times");
        return times;
    }

    void round_trip(const std::vector<char>& up, std::vector<char>& down) {
        check(cudaMemcpyAsync(bulk_, up.data(), up.size(), cudaMemcpyHostToDevice), "write");
        check(cudaMemcpy(down.data(), bulk_, down.size(), cudaMemcpyDeviceToHost), "read");
    }

private:
    void launch(int kernels, int iterations) {
        for (int i = 0; i < kernels; ++i)
            stamp<<<blocks_, 256, 0, stream_>>>(times_ + i, iterations);
        check(cudaGetLastError(), "launch");
    }

    int blocks_;
    int kernels_ = 0;
    bool uses_graph_;
    bool is_logged_;
    cudaStream_t stream_;
    load::Times* times_ = nullptr;
    void* bulk_ = nullptr;
    cudaGraphExec_t graph_ = nullptr;
};

}  // namespace

int main(int argc, char** argv) {
    const load::Options options{argc, argv};
    load::work_in_threads(options, [&] { return Worker{options}; });
}
