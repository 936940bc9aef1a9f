#include "gate/inheritance.h"

#include <algorithm>
#include <cstring>
#include <span>
#include <string_view>

#include "gate/environment.h"

namespace divvy::gate {
namespace {

std::span<char* const> settings_in(char* const* variables) {
    std::size_t count = 0;
    while (variables != nullptr && variables[count] != nullptr) ++count;
    return {variables, count};
}

const char* value_in(char* const* variables, std::string_view name) {
    for (const char* setting : settings_in(variables)) {
        if (std::strncmp(setting, name.data(), name.size()) == 0 && setting[name.size()] == '=')
            return setting + name.size() + 1;
    }
    return nullptr;
}

// LD_PRELOAD may also be divided by spaces.
bool list_has(const char* list, const char* entry) {
    const std::size_t size = std::strlen(entry);
    for (const char* at = list; (at = std::strstr(at, entry)) != nullptr; ++at) {
        const bool starts = at == list || at[-1] == ':' || at[-1] == ' ';
        if (starts && (at[size] == 0 || at[size] == ':' || at[size] == ' ')) return true;
    }
    return false;
}

char* append(char* end, std::string_view text) {
    return std::ranges::copy(text, end).out;
}

}  // namespace

bool Inheritance::Needed::has_name_of(const char* other) const {
    return std::strncmp(other, setting, value_at) == 0;
}

const char* Inheritance::Needed::find_in(char* const* variables) const {
    for (const char* each : settings_in(variables)) {
        if (has_name_of(each)) return each;
    }
    return nullptr;
}

bool Inheritance::Needed::is_met_by(const char* found) const {
    return found != nullptr && (!is_list_entry || list_has(found + value_at, setting + value_at));
}

void Inheritance::add(std::string_view name, std::string_view value, bool is_list_entry) {
    const std::size_t size = name.size() + value.size() + 2;
    if (count_ == needed_.size() || text_size_ + size > text_.size()) return;
    char* const setting = &text_[text_size_];
    *append(append(append(setting, name), "="), value) = 0;
    text_size_ += size;
    needed_[count_++] = {setting, name.size() + 1, is_list_entry};
}

void Inheritance::remember(char* const* variables) {
    const char* const path = value_in(variables, variable::library);
    if (path == nullptr || std::strchr(path, '/') == nullptr) return;
    // In the sandbox, a driver may be unable to write where it would without these two.
    const bool is_sandboxed = value_in(variables, variable::keeper) != nullptr;
    for (const char* setting : settings_in(variables)) {
        const std::string_view name{setting, std::strcspn(setting, "=")};
        const bool is_ours = name.starts_with("DIVVY_GATE_") || name == "HSA_CU_MASK" ||
                             (is_sandboxed && (name == "HOME" || name == "TMPDIR"));
        if (is_ours && setting[name.size()] == '=') add(name, setting + name.size() + 1, false);
    }
    add("OPENCL_LAYERS", path, true);
    if (std::strchr(path, ' ') == nullptr) return add("LD_PRELOAD", path, true);
    // LD_PRELOAD cannot hold a space, so the library is then found by its folder.
    const char* const slash = std::strrchr(path, '/');
    add("LD_PRELOAD", slash + 1, true);
    add("LD_LIBRARY_PATH", {path, slash}, true);
}

bool Inheritance::is_missing_from(char* const* variables) const {
    const auto has = [&](const char* name) { return value_in(variables, name) != nullptr; };
    if (has(variable::library) && !has("LD_PRELOAD") && !has("OPENCL_LAYERS")) return false;
    return std::any_of(needed_.begin(), needed_.begin() + count_, [&](const Needed& needed) {
        return !needed.is_met_by(needed.find_in(variables));
    });
}

std::size_t Inheritance::room_for(char* const* variables) const {
    std::size_t room = (settings_in(variables).size() + count_ + 1) * sizeof(char*);
    for (const Needed& needed : std::span{needed_.data(), count_}) {
        const char* const found = needed.find_in(variables);
        if (found != nullptr && !needed.is_met_by(found))
            room += std::strlen(needed.setting) + std::strlen(found) + 1;
    }
    return room;
}

char** Inheritance::restore(char* const* variables, void* room) const {
    const std::span given = settings_in(variables);
    auto** const all = static_cast<char**>(room);
    char** end = std::ranges::copy(given, all).out;
    char* text = reinterpret_cast<char*>(all + given.size() + count_ + 1);
    for (const Needed& needed : std::span{needed_.data(), count_}) {
        const char* const found = needed.find_in(variables);
        if (found == nullptr) *end++ = const_cast<char*>(needed.setting);
        if (found == nullptr || needed.is_met_by(found)) continue;
        // The child's own entries keep their place, as some libraries must be preloaded first.
        char* const joined = text;
        text = append(text, found);
        if (found[needed.value_at] != 0) text = append(text, ":");
        text = append(text, needed.setting + needed.value_at);
        *text++ = 0;
        std::replace_if(
            all, end, [&](const char* each) { return needed.has_name_of(each); }, joined);
    }
    *end = nullptr;
    return all;
}

}  // namespace divvy::gate
