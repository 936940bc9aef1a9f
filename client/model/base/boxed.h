// An optional value on the heap, for a large part that few of many records have.
#pragma once

#include <memory>
#include <utility>

namespace divvy {

template <class T>
class Boxed : public std::unique_ptr<T> {
public:
    Boxed() = default;
    Boxed(T value) : std::unique_ptr<T>{std::make_unique<T>(std::move(value))} {}
    Boxed(const Boxed& other) : Boxed{other ? Boxed{*other} : Boxed{}} {}
    Boxed(Boxed&&) noexcept = default;

    const T& or_blank() const {
        static const T blank{};
        return *this ? **this : blank;
    }

    Boxed& operator=(Boxed other) noexcept {
        this->swap(other);
        return *this;
    }
};

}  // namespace divvy
