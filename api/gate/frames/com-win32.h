// A reference to a COM object that releases itself.
#pragma once

#include <unknwn.h>

namespace divvy::gate {

template <class Interface>
class Com {
public:
    Com() = default;
    Com(const Com&) = delete;
    ~Com() {
        if (object_ != nullptr) object_->Release();
    }

    // For the call that gives the reference.
    Interface** operator&() { return &object_; }

    Interface* get() const { return object_; }
    Interface* operator->() const { return object_; }

private:
    Interface* object_ = nullptr;
};

}  // namespace divvy::gate
