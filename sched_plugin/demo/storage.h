// The projects' few files. A failure to write throws.
#pragma once

#include <filesystem>
#include <fstream>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>

namespace demo {

using Path = std::filesystem::path;

// Empty if there is no such file.
inline std::string load(const Path& path) {
    std::ostringstream text;
    text << std::ifstream{path, std::ios::binary}.rdbuf();
    return text.str();
}

inline void store(const Path& path, std::string_view text) {
    const Path draft = Path{path}.concat(".new");
    std::ofstream out{draft, std::ios::binary};
    out << text;
    out.close();
    if (!out) throw std::runtime_error{"cannot write " + path.string()};
    std::filesystem::rename(draft, path);
}

}  // namespace demo
