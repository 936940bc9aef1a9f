// Quantities that carry their unit in their type.
#pragma once

#include <chrono>
#include <cmath>
#include <compare>
#include <cstdint>
#include <limits>

namespace divvy {

using Seconds = std::chrono::duration<double>;

// A moment on the wall clock. BOINC's files write the epoch for "not set".
using Time = std::chrono::time_point<std::chrono::system_clock, Seconds>;

inline constexpr Time never{Seconds{std::numeric_limits<double>::infinity()}};

struct Bytes {
    std::int64_t count = 0;

    constexpr std::int64_t mebibytes() const { return count >> 20; }
    constexpr Bytes times(double factor) const {
        return {static_cast<std::int64_t>(static_cast<double>(count) * factor)};
    }

    constexpr Bytes& operator+=(Bytes other) { return *this = *this + other; }
    friend constexpr Bytes operator+(Bytes a, Bytes b) { return {a.count + b.count}; }
    friend constexpr Bytes operator-(Bytes a, Bytes b) { return {a.count - b.count}; }
    friend auto operator<=>(const Bytes&, const Bytes&) = default;
};

// A part of a device, in millionths. Every operation rounds down, so that parts never add up to
// more than what they were cut from.
class Share {
public:
    static constexpr std::int64_t scale = 1'000'000;

    constexpr Share() = default;

    static constexpr Share whole() { return Share{scale}; }
    static constexpr Share ratio(std::int64_t part, std::int64_t total) {
        return Share{part * scale / total};
    }
    static Share from_fraction(double fraction) { return Share{std::llround(fraction * scale)}; }
    static Share from_percent(double percent) { return from_fraction(percent / 100); }

    constexpr std::int64_t millionths() const { return millionths_; }
    constexpr double fraction() const { return static_cast<double>(millionths_) / scale; }
    constexpr double percent() const { return static_cast<double>(millionths_) / 10'000; }
    constexpr bool is_zero() const { return millionths_ == 0; }

    // This share multiplied by `part / total`, rounded once.
    constexpr Share scaled(Share part, Share total) const {
        return Share{millionths_ * part.millionths_ / total.millionths_};
    }

    constexpr Share& operator+=(Share other) { return *this = *this + other; }
    friend constexpr Share operator+(Share a, Share b) {
        return Share{a.millionths_ + b.millionths_};
    }
    friend constexpr Share operator-(Share a, Share b) {
        return Share{a.millionths_ - b.millionths_};
    }
    friend constexpr Share operator*(Share a, Share b) { return a.scaled(b, whole()); }
    friend constexpr Share operator/(Share a, Share b) { return a.scaled(whole(), b); }
    friend constexpr auto operator<=>(const Share&, const Share&) = default;

private:
    constexpr explicit Share(std::int64_t millionths) : millionths_{millionths} {}

    std::int64_t millionths_ = 0;
};

// Neighbouring compute units of one GPU, which are numbered from 0.
struct UnitRange {
    int first = 0;
    int count = 0;

    constexpr int end() const { return first + count; }
    constexpr bool contains(int unit) const { return first <= unit && unit < end(); }
    constexpr bool overlaps(UnitRange other) const {
        return count > 0 && other.count > 0 && first < other.end() && other.first < end();
    }

    friend auto operator<=>(const UnitRange&, const UnitRange&) = default;
};

}  // namespace divvy
