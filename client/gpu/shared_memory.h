// Memory that other processes can map. It has no name, so nothing of it is left after a crash.
#pragma once

#include <memory>
#include <string>

#include "host/descriptor.h"
#include "model/result.h"

namespace divvy {

class SharedMemory {
public:
    // It begins as zeros, and its size is sealed.
    static Result<SharedMemory> create(std::size_t size);

    void* data() const { return memory_.get(); }
    int file() const { return file_.get(); }
    // By which this user's other processes can open it while this one lives.
    std::string path() const;

private:
    Descriptor file_;
    std::shared_ptr<void> memory_;
};

}  // namespace divvy
