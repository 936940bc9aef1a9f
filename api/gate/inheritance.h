// The variables that bring the gate into a Linux process, and how they are put back into an
// environment that lacks them. Nothing here allocates or locks, so it may run after vfork.
#pragma once

#include <array>
#include <cstddef>
#include <string_view>

namespace divvy::gate {

// An environment is an array of NAME=VALUE that ends with a null, or is itself null.
class Inheritance {
public:
    // Copies what it needs. It takes nothing from an environment that is not a task's.
    void remember(char* const* variables);

    // An environment that still has the gate's own variables, but neither LD_PRELOAD nor
    // OPENCL_LAYERS, misses nothing: someone has taken the gate out by name.
    bool is_missing_from(char* const* variables) const;
    // The bytes that `restore` needs.
    std::size_t room_for(char* const* variables) const;
    // Builds in `room` an environment that has both the given variables and the gate's.
    char** restore(char* const* variables, void* room) const;

private:
    struct Needed {
        const char* setting = nullptr;  // NAME=VALUE
        std::size_t value_at = 0;
        // The value is one entry of a list. Otherwise any value of the child's own stands.
        bool is_list_entry = false;

        // The first setting of this name, as getenv would find it, or null.
        const char* find_in(char* const* variables) const;
        bool is_met_by(const char* found) const;
        bool has_name_of(const char* other) const;
    };

    void add(std::string_view name, std::string_view value, bool is_list_entry);

    std::array<Needed, 48> needed_{};
    std::size_t count_ = 0;
    std::array<char, 1 << 15> text_{};
    std::size_t text_size_ = 0;
};

}  // namespace divvy::gate
