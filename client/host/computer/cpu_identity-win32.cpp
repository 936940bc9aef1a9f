#include "host/computer/cpu_identity-win32.h"

#include <cpuid.h>

#include <array>

#include "host/system/win32.h"
#include "model/base/text.h"

namespace divvy {
namespace {

enum Register { eax, ebx, ecx, edx };

std::array<unsigned, 4> cpu_leaf(unsigned leaf) {
    std::array<unsigned, 4> r{};
    __get_cpuid_count(leaf, 0, &r[eax], &r[ebx], &r[ecx], &r[edx]);
    return r;
}

// The compiler's check also asks whether the system saves the wide registers.
std::string cpu_features() {
    std::string text = "fpu tsc cmov mmx fxsr sse sse2 lm";
#define DIVVY_FEATURE(name, gcc_name) text += __builtin_cpu_supports(gcc_name) ? " " name : ""
    DIVVY_FEATURE("pni", "sse3");
    DIVVY_FEATURE("pclmulqdq", "pclmul");
    DIVVY_FEATURE("ssse3", "ssse3");
    DIVVY_FEATURE("fma", "fma");
    DIVVY_FEATURE("sse4_1", "sse4.1");
    DIVVY_FEATURE("sse4_2", "sse4.2");
    DIVVY_FEATURE("sse4a", "sse4a");
    DIVVY_FEATURE("popcnt", "popcnt");
    DIVVY_FEATURE("aes", "aes");
    DIVVY_FEATURE("avx", "avx");
    DIVVY_FEATURE("avx2", "avx2");
    DIVVY_FEATURE("fma4", "fma4");
    DIVVY_FEATURE("bmi1", "bmi");
    DIVVY_FEATURE("bmi2", "bmi2");
    DIVVY_FEATURE("avx512f", "avx512f");
    DIVVY_FEATURE("avx512dq", "avx512dq");
    DIVVY_FEATURE("avx512cd", "avx512cd");
    DIVVY_FEATURE("avx512bw", "avx512bw");
    DIVVY_FEATURE("avx512vl", "avx512vl");
    DIVVY_FEATURE("avx512ifma", "avx512ifma");
    DIVVY_FEATURE("avx512vbmi", "avx512vbmi");
#undef DIVVY_FEATURE
    if ((cpu_leaf(1)[ecx] >> 5 & 1) != 0) text += " vmx";
    if ((cpu_leaf(0x80000001)[ecx] >> 2 & 1) != 0) text += " svm";
    return text;
}

}  // namespace

void read_processor(Host& host) {
    const auto value = [](const wchar_t* name) {
        return std::string{trim(registry_text(
            HKEY_LOCAL_MACHINE, L"HARDWARE\\DESCRIPTION\\System\\CentralProcessor\\0", name))};
    };
    host.cpu_vendor = value(L"VendorIdentifier");
    // As in "AMD64 Family 25 Model 33 Stepping 0".
    const std::string kind = value(L"Identifier");
    host.cpu_model =
        fmt::format("{} [{}]", value(L"ProcessorNameString"), kind.substr(kind.find(' ') + 1));
    host.cpu_features = cpu_features();
    host.cpu_cache = {std::int64_t{cpu_leaf(0x80000006)[ecx] >> 16} * 1024};
}

}  // namespace divvy
