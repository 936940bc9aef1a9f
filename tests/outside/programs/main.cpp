// OpenCL programs that know nothing of BOINC or Divvy: opencl-cases MODE [NAME=NUMBER]...
#include <iostream>

#include "rig.h"

int main(int argc, char** argv) {
    using namespace outside;
    Modes modes;
    for (const auto more : {user_event_modes, callback_modes, lifetime_modes, error_modes,
                            device_modes, load_modes}) {
        modes.merge(more());
    }
    if (argc < 2 || !modes.contains(argv[1])) {
        std::cerr << "The first argument must be one of:\n";
        for (const auto& [name, run] : modes) std::cerr << "  " << name << '\n';
        return 2;
    }
    modes.at(argv[1])(Options{{argv + 2, argv + argc}});
}
