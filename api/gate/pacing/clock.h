// Time and sleep as the pacer sees them, so that tests can run it on a virtual clock.
#pragma once

#include "gate/system.h"

namespace divvy::gate {

class Clock {
public:
    virtual Nanoseconds now() const = 0;
    virtual void nap(Nanoseconds duration) const = 0;
    virtual void ring(Bell& bell) const = 0;
    virtual void await(const Bell& bell, std::uint32_t heard, Nanoseconds longest) const = 0;

protected:
    ~Clock() = default;
};

}  // namespace divvy::gate
