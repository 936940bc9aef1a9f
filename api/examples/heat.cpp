// Lets a hot square cool on each of many plates of 64 x 64 cells whose edges are held at 0, for 400
// explicit steps with a diffusion number of 0.2. On plate n the square has 8 cells a side, a
// temperature of 1, and its corner at cell (1 + 7 n mod 47, 1 + 13 n mod 53). Round r has the 48
// plates from 48 r on. Its results are their mean temperatures at that corner and 4 and 8 cells
// further along the diagonal.
#include "compute.h"

namespace {

// A work-group has one plate, and each of its items one column.
constexpr const char* source = R"(
void one_step(__global const float* now, __global float* next) {
    for (int i = 66 + 1 + get_local_id(0); i < 65 * 66; i += 66) {
        next[i] = now[i] + 0.2f * (now[i - 1] + now[i + 1] + now[i - 66] + now[i + 66] - 4 * now[i]);
    }
    barrier(CLK_GLOBAL_MEM_FENCE);
}

__kernel __attribute__((reqd_work_group_size(64, 1, 1)))
void diffuse(__global float* plates, __global float* spares, int steps) {
    const int first = get_group_id(0) * 66 * 66;
    for (int done = 0; done < steps; done += 2) {
        one_step(plates + first, spares + first);
        one_step(spares + first, plates + first);
    }
})";

constexpr std::size_t plate_count = 48;
constexpr std::size_t cells = 64;
constexpr std::size_t width = cells + 2;

std::size_t corner_of(int round, std::size_t plate) {
    const std::size_t n = plate_count * round + plate;
    return (plate * width + 1 + 13 * n % 53) * width + 1 + 7 * n % 47;
}

std::vector<double> cool_plates(science::Compute& compute, int round) {
    constexpr std::size_t side = 8;
    constexpr cl_int steps = 20;
    // Heat fades into denormal numbers, which are slow on a CPU. This is too little to measure.
    constexpr float background = 1e-20F;

    std::vector<float> plates(plate_count * width * width, background);
    const auto spares = compute.upload(plates);
    for (std::size_t plate = 0; plate < plate_count; ++plate) {
        for (std::size_t i = 0; i < side * side; ++i) {
            plates[corner_of(round, plate) + i / side * width + i % side] = 1;
        }
    }
    const auto buffer = compute.upload(plates);
    for (int done = 0; done < 400; done += steps) {
        compute.launch(plate_count * cells, cells, buffer.get(), spares.get(), steps);
    }
    compute.download(buffer, plates);

    std::vector<double> means(3);
    for (std::size_t plate = 0; plate < plate_count; ++plate) {
        for (std::size_t i = 0; i < means.size(); ++i) {
            means[i] += plates[corner_of(round, plate) + 4 * i * (width + 1)] / double{plate_count};
        }
    }
    return means;
}

}  // namespace

int main(int argc, char** argv) {
    return science::run_opencl_app(argc, argv, {source, "diffuse", cool_plates});
}
