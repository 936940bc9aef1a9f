#include "host/computer/platform_names.h"

namespace divvy {

std::vector<std::string> platforms_of(const LinuxMachine& machine) {
    const std::string& name = machine.name;
    const auto family = [&](const char* wide_machine, const std::string& wide,
                            const std::string& narrow) -> std::vector<std::string> {
        if (name != wide_machine || machine.is_32_bit) return {narrow};
        if (machine.has_32_bit_loader) return {wide, narrow};
        return {wide};
    };
    if (name == "x86_64" || (name.starts_with('i') && name.ends_with("86")))
        return family("x86_64", "x86_64-pc-linux-gnu", "i686-pc-linux-gnu");
    if (name == "aarch64" || name.starts_with("arm"))
        return family("aarch64", "aarch64-unknown-linux-gnu", "arm-unknown-linux-gnueabihf");
    return {(name.starts_with("ppc") ? "powerpc" + name.substr(3) : name) + "-unknown-linux-gnu"};
}

}  // namespace divvy
