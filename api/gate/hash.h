// Spreads keys over the gate's tables of fixed size. Handles are aligned, so their low bits alone
// would crowd a few places.
#pragma once

#include <cstddef>
#include <cstdint>

namespace divvy::gate {

inline std::size_t hash_index(std::uint64_t key, std::size_t places) {
    return (key * 0x9E3779B97F4A7C15 >> 32) % places;
}

inline std::size_t hash_index(const void* handle, std::size_t places) {
    return hash_index(reinterpret_cast<std::uintptr_t>(handle), places);
}

}  // namespace divvy::gate
