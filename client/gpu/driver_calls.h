// Calls the functions of a driver's library by name, as it may lack any of them.
#pragma once

#include <functional>

#include "gate/system.h"

namespace divvy {

class DriverCalls {
public:
    using Lookup = std::function<void*(const char* name)>;
    static constexpr int missing = -1;

    explicit DriverCalls(Lookup lookup) : lookup_{std::move(lookup)} {}
    explicit DriverCalls(const char* file)
        : lookup_{[library = gate::open_library(file)](const char* name) {
              return library == nullptr ? nullptr : gate::find_function(library, name);
          }} {}

    template <class... Arguments>
    int status_of(const char* name, Arguments... arguments) const {
        void* const function = lookup_(name);
        return function == nullptr
                   ? missing
                   : reinterpret_cast<int (*)(Arguments...)>(function)(arguments...);
    }

    // Each of these libraries gives 0 for success.
    template <class... Arguments>
    bool call(const char* name, Arguments... arguments) const {
        return status_of(name, arguments...) == 0;
    }

private:
    Lookup lookup_;
};

}  // namespace divvy
