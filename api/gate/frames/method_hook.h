// Standing in for a method of a COM interface, in the table of each class that is met.
#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <mutex>

#include "gate/imports.h"
#include "gate/system.h"

namespace divvy::gate {

// `Handler` gets the real method, and then the object and the caller's arguments.
template <auto Method, const auto& Handler, class = decltype(Method)>
class MethodHook;

template <auto Method, const auto& Handler, class Result, class Interface, class... Parameters>
class MethodHook<Method, Handler, Result (Interface::*)(Parameters...)> {
public:
    // An overlay that has come since calls this hook, and the two must not call each other forever.
    // But Direct3D itself changes the entries of some tables as it goes.
    static void install(Interface* object) {
        void** const slot = slot_of(object);
        void* const hook = reinterpret_cast<void*>(call);
        if (*slot == hook) return;
        const std::scoped_lock lock{patches().mutex};
        for (Patch& patch : patches().all) {
            if (patch.slot != nullptr && patch.slot != slot) continue;
            if (patch.slot == slot && module_at(*slot) != module_at(patch.real)) return;
            patch.real = *slot;
            patch.slot = slot;
            return overwrite(slot, hook);
        }
    }

private:
    struct Patch {
        std::atomic<void**> slot;
        std::atomic<void*> real;
    };
    struct Patches {
        Mutex mutex;
        std::array<Patch, 32> all{};
    };

    static Patches& patches() {
        static constinit Patches only;
        return only;
    }

    // To GCC and Clang, a pointer to a virtual method begins with its offset in the table, plus 1.
    static void** slot_of(Interface* object) {
        const std::size_t offset = std::bit_cast<std::array<std::size_t, 2>>(Method)[0] - 1;
        return *reinterpret_cast<void***>(object) + offset / sizeof(void*);
    }

    // A table that is not known is an overlay's copy of one.
    static void* real_for(Interface* object) {
        for (const Patch& patch : patches().all) {
            if (patch.slot == slot_of(object)) return patch.real;
        }
        return patches().all[0].real;
    }

    static Result call(Interface* object, Parameters... arguments) {
        return Handler(reinterpret_cast<Result (*)(Interface*, Parameters...)>(real_for(object)),
                       object, arguments...);
    }
};

}  // namespace divvy::gate
