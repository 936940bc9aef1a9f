// libFuzzer's way in. $DIVVY_FUZZ names the family of parsers.
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <random>
#include <string>
#include <string_view>

#include "parsers.h"

// NOLINTBEGIN(readability-identifier-naming)
extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

// libFuzzer's own changes are small. With $DIVVY_FUZZ_GROW at 1, one in eight also repeats a
// stretch up to thousands of times, which makes long texts, long lists and deep nesting.
extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t most, unsigned seed) {
    size = LLVMFuzzerMutate(data, size, most);
    const char* const grows = std::getenv("DIVVY_FUZZ_GROW");
    std::minstd_rand random{seed};
    if (grows == nullptr || std::string_view{grows} != "1" || size == 0 || random() % 8 != 0)
        return size;

    std::string text{data, data + size};
    std::size_t begin = random() % size;
    std::size_t end = begin + 1 + random() % 1000;
    if (const std::size_t tag = text.find('<', begin);
        tag != std::string::npos && random() % 2 == 0) {
        begin = tag;
        end = std::max(tag + 1, text.find('<', std::max(tag + 1, end)));
    }
    const std::string stretch = text.substr(begin, end - begin);
    std::string added;
    for (std::size_t times = 1U << (random() % 13);
         times > 0 && size + added.size() + stretch.size() <= most; --times)
        added += stretch;
    std::ranges::copy(text.insert(begin, added), data);
    return text.size();
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const char* const family = std::getenv("DIVVY_FUZZ");
    if (family == nullptr || !divvy::fuzz::feed(family, {data, data + size})) std::abort();
    return 0;
}
// NOLINTEND(readability-identifier-naming)
