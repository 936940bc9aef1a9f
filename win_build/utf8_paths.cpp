// The library of g++ 12.2 writes a std::filesystem::path as UTF-8, but reads one through mbrtowc,
// which knows no UTF-8 on Windows. The linker puts this in its place.
#include <windows.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cwchar>
#include <utility>

// Of a surrogate pair, the second half is kept in `state` and given for the last byte.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" std::size_t __wrap_mbrtowc(wchar_t* unit, const char* bytes, std::size_t available,
                                      std::mbstate_t* state) {
    if (*state != 0) {
        *unit = static_cast<wchar_t>(std::exchange(*state, 0));
        return 1;
    }
    const int length = std::clamp(std::countl_one(static_cast<unsigned char>(*bytes)), 1,
                                  static_cast<int>(std::min<std::size_t>(available, 4)));
    std::array<wchar_t, 2> units{};
    const int count =
        MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, bytes, length, units.data(), 2);
    *unit = count == 0 ? L'\uFFFD' : units[0];
    *state = count == 2 ? units[1] : 0;
    return count == 0 ? 1 : length - (count - 1);
}
