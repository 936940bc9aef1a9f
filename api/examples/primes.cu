// The science of primes.cpp in CUDA, with the runtime linked statically as most projects do.
#include <boinc_api.h>
#include <cuda_runtime.h>

#include <stdexcept>
#include <string>

#include "science_app.h"

namespace {

void check(cudaError_t status, const std::string& action) {
    if (status != cudaSuccess)
        throw std::runtime_error{"cannot " + action + ": " + cudaGetErrorString(status)};
}

__global__ void count_primes(unsigned* found, unsigned first) {
    const unsigned n = first + blockIdx.x * blockDim.x + threadIdx.x;
    if (n % 2 == 0) return;
    for (unsigned divisor = 3; 1ULL * divisor * divisor <= n; divisor += 2) {
        if (n % divisor == 0) return;
    }
    atomicAdd(found, 1);
}

science::ComputeRound prepare() {
    APP_INIT_DATA task;
    boinc_get_init_data(task);
    check(cudaSetDevice(task.gpu_device_num < 0 ? 0 : task.gpu_device_num), "find the GPU");
    unsigned* found = nullptr;
    check(cudaMalloc(&found, sizeof *found), "allocate");

    return [found](int round) {
        constexpr unsigned span = 65'536;
        constexpr unsigned block = 128;
        unsigned count = 0;
        check(cudaMemset(found, 0, sizeof *found), "clear the count");
        count_primes<<<span / block, block>>>(found, 1'000'000'000U + span * (round % 40'000));
        check(cudaGetLastError(), "launch the kernel");
        check(cudaMemcpy(&count, found, sizeof count, cudaMemcpyDeviceToHost), "read the count");
        return std::vector<double>{static_cast<double>(count)};
    };
}

}  // namespace

int main() {
    return science::run_app(prepare);
}
