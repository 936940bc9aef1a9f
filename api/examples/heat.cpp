// Lets a hot square cool on a plate of 256 x 256 cells whose edge is held at 0, for 1,000 explicit
// steps with a diffusion number of 0.2. In round r the square has 32 cells a side, a temperature of
// 1, and its corner at cell (1 + 7 r mod 200, 1 + 13 r mod 200). The results are the temperatures
// at that corner and 16 and 40 cells further along the diagonal.
#include <utility>

#include "science_app.h"

namespace {

constexpr const char* source = R"(
__kernel void diffuse(__global const float* now, __global float* next) {
    const int width = get_global_size(0) + 2;
    const int i = (get_global_id(1) + 1) * width + get_global_id(0) + 1;
    next[i] = now[i] + 0.2f * (now[i - 1] + now[i + 1] + now[i - width] + now[i + width] - 4 * now[i]);
})";

std::vector<double> cool_plate(science::Compute& compute, int round) {
    constexpr std::size_t cells = 256;
    constexpr std::size_t width = cells + 2;
    constexpr std::size_t side = 32;
    // Heat fades into denormal numbers, which are slow on a CPU. This is too little to measure.
    constexpr float background = 1e-20F;
    const std::size_t corner = (1 + 13UL * round % 200) * width + 1 + 7UL * round % 200;
    std::vector<float> plate(width * width, background);
    for (std::size_t i = 0; i < side * side; ++i) plate[corner + i / side * width + i % side] = 1;

    auto now = compute.upload(plate);
    auto next = compute.upload(plate);
    for (int step = 0; step < 1000; ++step) {
        compute.launch({cells, cells}, now.get(), next.get());
        std::swap(now, next);
    }
    compute.download(now, plate);
    return {plate[corner], plate[corner + 16 * (width + 1)], plate[corner + 40 * (width + 1)]};
}

}  // namespace

int main(int argc, char** argv) {
    return science::run_app(argc, argv, {source, "diffuse", cool_plate});
}
