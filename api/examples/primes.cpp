// Counts primes by trial division. Round r covers the 65,536 numbers from
// 1,000,000,000 + 65,536 (r mod 40,000).
#include <numeric>

#include "compute.h"

namespace {

constexpr const char* source = R"(
__kernel void count_primes(__global uint* found, uint first) {
    const uint n = first + get_global_id(0);
    if (n % 2 == 0) return;
    for (uint divisor = 3; (ulong)divisor * divisor <= n; divisor += 2) {
        if (n % divisor == 0) return;
    }
    found[get_global_id(0)] += 1;
})";

std::vector<double> count_primes(science::Compute& compute, int round) {
    constexpr cl_uint span = 65'536;
    constexpr cl_uint batch = 4096;
    const cl_uint start = 1'000'000'000U + span * static_cast<cl_uint>(round % 40'000);
    std::vector<cl_uint> found(batch);
    const auto buffer = compute.upload(found);
    for (cl_uint first = start; first < start + span; first += batch) {
        compute.launch(batch, 64, buffer.get(), first);
    }
    compute.download(buffer, found);
    return {std::accumulate(found.begin(), found.end(), 0.0)};
}

}  // namespace

int main(int argc, char** argv) {
    return science::run_opencl_app(argc, argv, {source, "count_primes", count_primes});
}
