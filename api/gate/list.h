// A growing array of plain values, for code that may not use the C++ library's std::vector. It has
// no destructor, so that it can be a constant-initialised static: `release` frees it.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <span>
#include <type_traits>

namespace divvy::gate {

template <class T>
class List {
    static_assert(std::is_trivially_copyable_v<T>);

public:
    T* begin() const { return items_; }
    T* end() const { return items_ + size_; }
    std::size_t size() const { return size_; }
    std::span<T> view() const { return {items_, size_}; }

    // Gives null if memory has run out.
    T* add(const T& item) {
        if (size_ == room_) {
            const std::size_t room = std::max<std::size_t>(2 * room_, 2);
            void* const grown = std::realloc(items_, room * sizeof(T));
            if (grown == nullptr) return nullptr;
            items_ = static_cast<T*>(grown);
            room_ = room;
        }
        return &(items_[size_++] = item);
    }

    template <class Predicate>
    void remove_if(Predicate holds) {
        size_ = std::remove_if(begin(), end(), holds) - begin();
    }

    void release() {
        std::free(items_);
        *this = {};
    }

private:
    T* items_ = nullptr;
    std::size_t size_ = 0;
    std::size_t room_ = 0;
};

}  // namespace divvy::gate
