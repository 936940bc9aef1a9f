// A preloaded library that, like many, looks for the function that it stands in for.
#include <dlfcn.h>

#include <cstdio>

// NOLINTNEXTLINE(readability-identifier-naming): any function of the C library would do
extern "C" int getsubopt() {
    return -1;
}

[[gnu::constructor]] static void look() {
    void* const next = dlsym(RTLD_NEXT, "getsubopt");
    const bool is_next = next != nullptr && next != reinterpret_cast<void*>(getsubopt);
    std::fputs(is_next ? "found the next library's\n" : "found its own\n", stderr);
}
