// The speed of one CPU, from which servers estimate how long tasks will take.
#pragma once

#include "model/base/units.h"

namespace divvy {

// Both are per second of the thread's CPU time, so other load does not lower them much.
struct CpuSpeed {
    double flops = 0;  // Whetstone instructions
    double iops = 0;
};

CpuSpeed measure_cpu(Seconds time);

}  // namespace divvy
