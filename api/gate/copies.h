// Which copies go through the gate, and in what pieces.
#pragma once

#include <algorithm>
#include <cstddef>

namespace divvy::gate {

// A smaller copy to or from the host carries parameters or a result, and is over at once.
inline constexpr std::size_t least_paced_copy = 64 << 10;

// About 10 ms on the slowest bus that a GPU is commonly on.
inline constexpr std::size_t largest_piece = 32 << 20;

inline bool lies_within(std::size_t start, std::size_t size, std::size_t whole) {
    return start <= whole && size <= whole - start;
}

// Calls `copy(offset, size)` for each piece until it gives a status other than 0, and gives that.
template <class Copy>
int copy_in_pieces(std::size_t size, Copy copy) {
    int status = 0;
    for (std::size_t offset = 0; offset < size && status == 0; offset += largest_piece) {
        status = copy(offset, std::min(largest_piece, size - offset));
    }
    return status;
}

}  // namespace divvy::gate
