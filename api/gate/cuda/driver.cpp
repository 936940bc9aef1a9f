#include "gate/cuda/driver.h"

#include <algorithm>

namespace divvy::gate::cuda {
namespace {

// clang-format off
#define RATE_KERNEL(name, type) \
    ".visible .entry " name "(.param .u64 out, .param .u32 iterations) {\n" \
    "  .reg .pred more; .reg .u32 n, t; .reg .u64 p; .reg ." type " k, a, b, c, d;\n" \
    "  ld.param.u32 n, [iterations]; mov.u32 t, %tid.x; cvt.rn." type ".u32 a, t;\n" \
    "  mul." type " k, a, 0.001; add." type " b, a, 1.0; add." type " c, a, 2.0;\n" \
    "  add." type " d, a, 3.0;\n" \
    "again:\n" \
    "  fma.rn." type " a, a, k, k; fma.rn." type " b, b, k, k;\n" \
    "  fma.rn." type " c, c, k, k; fma.rn." type " d, d, k, k;\n" \
    "  sub.u32 n, n, 1; setp.gt.s32 more, n, 0; @more bra again;\n" \
    "  add." type " a, a, b; add." type " c, c, d; add." type " a, a, c;\n" \
    "  ld.param.u64 p, [out]; cvta.to.global.u64 p, p; st.global." type " [p], a;\n" \
    "  ret;\n" \
    "}\n"
// clang-format on

// Each block of `mark` lingers for that many cycles, so that the launch spreads as far as it can.
constexpr const char* source = R"(.version 3.2
.target sm_30
.address_size 64
.visible .entry mark(.param .u64 seen, .param .u32 cycles) {
  .reg .pred more; .reg .u32 n, start, now, unit; .reg .u64 p, offset;
  ld.param.u32 n, [cycles]; mov.u32 start, %clock;
linger:
  mov.u32 now, %clock; sub.u32 now, now, start; setp.lt.u32 more, now, n; @more bra linger;
  mov.u32 unit, %smid; min.u32 unit, unit, 4095; cvt.u64.u32 offset, unit;
  ld.param.u64 p, [seen]; cvta.to.global.u64 p, p; add.u64 p, p, offset;
  st.global.u8 [p], 1;
  ret;
}
)" RATE_KERNEL("rate_single", "f32") RATE_KERNEL("rate_twofold", "f64");

constexpr unsigned block_size = 256;
using Marks = std::array<char, 4096>;

// One of the kernels, with a small buffer for its first argument.
class Kernel {
public:
    Kernel(const Driver& driver, const char* name) : driver_{driver} {
        if (driver.load_module(&module_, source) != success) return;
        if (driver.allocate(&buffer_, sizeof(Marks)) != success) return;
        driver.get_function(&function_, module_, name);
    }
    Kernel(const Kernel&) = delete;
    ~Kernel() {
        if (buffer_ != 0) driver_.free(buffer_);
        if (module_ != nullptr) driver_.unload_module(module_);
    }

    Address buffer() const { return buffer_; }

    bool run(int launches, unsigned blocks, int number) {
        std::array<void*, 2> arguments{&buffer_, &number};
        Status status = function_ == nullptr ? not_initialized : success;
        for (int i = 0; i < launches && status == success; ++i) {
            status = driver_.launch(function_, blocks, 1U, 1U, block_size, 1U, 1U, 0U, nullptr,
                                    arguments.data(), nullptr);
        }
        return status == success && driver_.wait_for_stream(nullptr) == success;
    }

private:
    const Driver& driver_;
    Handle module_ = nullptr;
    Handle function_ = nullptr;
    Address buffer_ = 0;
};

}  // namespace

Driver load_driver(void* library, void* (*find)(void*, const char*)) {
    Driver driver;
    if (library == nullptr) return driver;
#define LOAD(member, name, ...) \
    driver.member.address = reinterpret_cast<decltype(driver.member.address)>(find(library, #name));
    DIVVY_CUDA_FUNCTIONS(LOAD)
#undef LOAD
    return driver;
}

double with_rate_kernel(const Driver& driver, Precision precision,
                        FunctionRef<double(RateKernel)> use) {
    Kernel kernel{driver, precision == Precision::single ? "rate_single" : "rate_twofold"};
    return use([&](int launches, int iterations) {
        return kernel.run(launches, rate_kernel_items / block_size, iterations);
    });
}

int count_multiprocessors_in_use(const Driver& driver) {
    Kernel kernel{driver, "mark"};
    Marks marks{};
    const bool worked = driver.upload(kernel.buffer(), marks.data(), marks.size()) == success &&
                        kernel.run(1, 4096, 20'000) &&
                        driver.download(marks.data(), kernel.buffer(), marks.size()) == success;
    return worked ? static_cast<int>(std::ranges::count(marks, 1)) : 0;
}

}  // namespace divvy::gate::cuda
