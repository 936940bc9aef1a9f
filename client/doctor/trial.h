// Trying one mechanism on one GPU, with a kernel of known speed and the real gate.
#pragma once

#include <string>
#include <vector>

#include "gpu/detect.h"
#include "model/policy.h"

namespace divvy {

struct Trial {
    enum class Outcome { holds, fails, unavailable };

    Api api = Api::opencl;
    EnforceWith mechanism = EnforceWith::time_gate;
    Outcome outcome = Outcome::unavailable;
    std::string remark;
    std::optional<Share> asked;
    std::optional<Share> measured;  // the kernel's rate, as a part of its rate alone
};

// Asks for half of the GPU through each mechanism and each API that the GPU has. Each trial takes a
// few seconds.
std::vector<Trial> try_mechanisms(const Gpu& gpu);

}  // namespace divvy
