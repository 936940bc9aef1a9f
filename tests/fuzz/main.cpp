// libFuzzer's way in. $DIVVY_FUZZ names the family of parsers.
#include <cstdint>
#include <cstdlib>

#include "parsers.h"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const char* const family = std::getenv("DIVVY_FUZZ");
    if (family == nullptr || !divvy::fuzz::feed(family, {data, data + size})) std::abort();
    return 0;
}
