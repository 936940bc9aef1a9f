#include "daemon/core/clock.h"

#include <random>

namespace divvy {

double chance() {
    std::random_device source;
    return std::uniform_real_distribution{}(source);
}

}  // namespace divvy
