// Cuts a range through the C++ wrapper and through the C call, and prints each part. It needs no
// device.
#include <cstdio>
#include <divvy/app.hpp>

int main() {
    divvy::ShareWatch watch;
    divvy::Sizer sizer;
    sizer.run_range(100001, 64, [](std::size_t first, std::size_t count) {
        std::printf("%zu %zu\n", first, count);
        divvy::yield();
    });
    const DivvyLaunch stop_with_7 = [](std::size_t, std::size_t, void*) { return 7; };
    const bool is_whole = watch.share().fraction == 1 && !watch.has_changed();
    return is_whole && divvy_run_range(sizer.get(), 1000, 1, stop_with_7, nullptr) == 7 ? 0 : 1;
}
