// Finds the frames of a program that draws with OpenGL, through GLX or EGL.
#include <dlfcn.h>

#include <array>
#include <atomic>
#include <cstring>
#include <span>

#include "gate/frames/frame_link.h"
#include "gate/interposing.h"

namespace divvy::gate {
namespace {

using Lookup = void*(const char*);
using GlxSwap = void(void*, unsigned long);
using EglSwap = unsigned(void*, void*);
using EglSwapWithDamage = unsigned(void*, void*, const int*, int);
using Clear = void(unsigned);
using Viewport = void(int, int, int, int);
using Bind = void(unsigned, unsigned);
using DrawArrays = void(unsigned, int, int);
using DrawElements = void(unsigned, int, unsigned, const void*);

enum class Role { lookup, swap, drawing };

// Nearly every frame begins with one of the calls for drawing.
// clang-format off
#define HOOKED_GL(each) \
    each(glXGetProcAddress, 1, Lookup, lookup) \
    each(glXGetProcAddressARB, 1, Lookup, lookup) \
    each(eglGetProcAddress, 1, Lookup, lookup) \
    each(glXSwapBuffers, 2, GlxSwap, swap) \
    each(eglSwapBuffers, 2, EglSwap, swap) \
    each(eglSwapBuffersWithDamageKHR, 4, EglSwapWithDamage, swap) \
    each(eglSwapBuffersWithDamageEXT, 4, EglSwapWithDamage, swap) \
    each(glClear, 1, Clear, drawing) \
    each(glViewport, 4, Viewport, drawing) \
    each(glBindFramebuffer, 2, Bind, drawing) \
    each(glDrawArrays, 3, DrawArrays, drawing) \
    each(glDrawElements, 4, DrawElements, drawing)
// clang-format on

enum class Id {
#define ENUMERATE(name, ...) name,
    HOOKED_GL(ENUMERATE)
#undef ENUMERATE
        count
};

// A call by linking goes on to the next library, which may be an overlay that in turn looks the
// real function up. So what was looked up is kept apart, or the two hooks would call each other
// forever.
enum Way { linked, looked_up };

struct EntryPoint {
    const char* name;
    void* hook;
    std::array<std::atomic<void*>, 2> real;
};

std::span<EntryPoint> entry_points();

// A plug-in's libraries are not among the program's own.
void* next_function(const char* name) {
    if (void* const next = real_lookup(RTLD_NEXT, name)) return next;
    for (const char* file :
         {"libGL.so.1", "libGLX.so.0", "libEGL.so.1", "libOpenGL.so.0", "libGLESv2.so.2"}) {
        void* const library = dlopen(file, RTLD_NOW | RTLD_NOLOAD);
        if (void* const found = library == nullptr ? nullptr : real_lookup(library, name))
            return found;
    }
    return nullptr;
}

void finish_drawing() {
    static constinit std::atomic<void*> finish = nullptr;
    if (finish == nullptr) finish = next_function("glFinish");
    for (const char* lookup : {"eglGetProcAddress", "glXGetProcAddressARB"}) {
        auto* const look_up =
            finish == nullptr ? reinterpret_cast<Lookup*>(next_function(lookup)) : nullptr;
        if (look_up != nullptr) finish = look_up("glFinish");
    }
    if (finish != nullptr) reinterpret_cast<void (*)()>(finish.load())();
}

template <Id Which, Role Part, Way From, class Type>
struct Hook;

template <Id Which, Role Part, Way From, class Result, class... Parameters>
struct Hook<Which, Part, From, Result(Parameters...)> {
    static Result call(Parameters... arguments) {
        EntryPoint& entry = entry_points()[static_cast<std::size_t>(Which)];
        if (entry.real[From] == nullptr) entry.real[From] = next_function(entry.name);
        auto* const real = reinterpret_cast<Result (*)(Parameters...)>(entry.real[From].load());
        if (real == nullptr) return Result();
        if constexpr (Part == Role::lookup) {
            void* const found = real(arguments...);
            return found == nullptr ? nullptr : stand_in_for(arguments..., found);
        } else if constexpr (Part == Role::drawing) {
            note_drawing();
            return real(arguments...);
        } else if constexpr (std::is_void_v<Result>) {
            end_frame([] { finish_drawing(); }, [&] { real(arguments...); });
        } else {
            Result result{};
            end_frame([] { finish_drawing(); }, [&] { result = real(arguments...); });
            return result;
        }
    }
};

std::span<EntryPoint> entry_points() {
#define DESCRIBE(name, count, Type, role) \
    {#name, reinterpret_cast<void*>(Hook<Id::name, Role::role, looked_up, Type>::call), {}},
    static std::array<EntryPoint, static_cast<std::size_t>(Id::count)> all{{HOOKED_GL(DESCRIBE)}};
#undef DESCRIBE
    return all;
}

}  // namespace

bool may_stand_in_for(const char* name) {
    return std::strncmp(name, "gl", 2) == 0 || std::strncmp(name, "egl", 3) == 0;
}

// The functions that different libraries give under one name all lead to the current context's.
void* stand_in_for(const char* name, void* found) {
    for (EntryPoint& entry : entry_points()) {
        if (std::strcmp(entry.name, name) != 0) continue;
        if (found != entry.hook && entry.real[looked_up] == nullptr) entry.real[looked_up] = found;
        return entry.hook;
    }
    return found;
}

// NOLINTBEGIN(readability-identifier-naming): the names are OpenGL's
#define STAND_IN(name, count, Type, role) \
    DIVVY_EXPORT(name, count, Type, (Hook<Id::name, Role::role, linked, Type>::call))
HOOKED_GL(STAND_IN)
// NOLINTEND(readability-identifier-naming)

}  // namespace divvy::gate
