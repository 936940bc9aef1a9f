// Memory that other processes can map. Nothing of it is left after a crash.
#pragma once

#include <memory>
#include <string>

#include "host/system/descriptor.h"
#include "model/base/result.h"

namespace divvy {

class SharedMemory {
public:
    enum class Users { own, all };

    // It begins as zeros, and its size is sealed.
    static Result<SharedMemory> create(std::size_t size, Users users = Users::own);

    void* data() const { return memory_.get(); }
    int file() const { return file_.get(); }
    // The path by which this user's other processes can open it while this one lives.
    const std::string& path() const { return path_; }

private:
    Descriptor file_;
    std::string path_;
    std::shared_ptr<void> memory_;
};

}  // namespace divvy
