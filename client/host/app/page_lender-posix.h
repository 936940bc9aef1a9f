// How a keeper hands the gate's pages to an app in the sandbox.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "host/process/child_process.h"
#include "host/system/descriptor.h"

namespace divvy {

struct PageLender {
    Descriptor listener;
    std::string path;

    // To be called when the listener is readable. Only this process's descendants are served.
    void lend() const;
};

// One for each page that the app's environment names. It adds what leads the gate to them. On
// failure errno says why.
std::optional<std::vector<PageLender>> lend_pages(Environment& environment);

}  // namespace divvy
