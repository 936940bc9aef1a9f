// A private MPS daemon, which only the processes that are told its folder can reach. It ends with
// this object or this process.
#pragma once

#include <string>

#include "host/process/child_process.h"

namespace divvy {

class MpsDaemon {
public:
    // Returns once it is listening.
    static Result<MpsDaemon> start();

    MpsDaemon(MpsDaemon&&) = default;
    ~MpsDaemon();

    const std::string& folder() const { return folder_; }

    // To be called before a process with work in flight is killed, which would otherwise harm the
    // daemon's other clients.
    void terminate_client(int pid) const;

private:
    MpsDaemon(ChildProcess minder, std::string folder)
        : minder_{std::move(minder)}, folder_{std::move(folder)} {}

    ChildProcess minder_;
    std::string folder_;
};

}  // namespace divvy
