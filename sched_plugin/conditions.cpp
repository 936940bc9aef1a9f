#include "conditions.h"

#include <fmt/core.h>

#include <cstdio>

#include "pattern.h"
#include "xml_source.h"

namespace divvy::sched {
namespace {

// From a text such as "Debian 12 [6.1.0|libc 2.36]", or 0.
int libc_version_in(const std::string& os_version) {
    const std::size_t start = os_version.find("|libc ");
    int major = 0;
    int minor = 0;
    const bool is_stated = start != std::string::npos &&
                           std::sscanf(&os_version[start], "|libc %4d.%4d", &major, &minor) == 2;
    return is_stated ? 100 * major + minor : 0;
}

Figures figures_for(const PlanClass& plan_class, const Host& host, const Description* gpus) {
    Figures figures = gpus == nullptr ? Figures{} : gpus->figures;
    if (!plan_class.cuda) figures.erase("cuda_version");
    if (!plan_class.opencl) figures.erase("opencl_version");
    figures["core_client_version"] = host.client_version;
    figures["libc_version"] = libc_version_in(host.os_version);
    return figures;
}

// Old clients list the features in brackets after the model.
bool has_feature(const Host& host, const std::string& feature) {
    std::string listed = ' ' + host.cpu_features + ' ';
    if (const std::size_t open = host.cpu_model.rfind('['); open != std::string::npos)
        listed += host.cpu_model.substr(open + 1, host.cpu_model.find(']', open) - open - 1) + ' ';
    return lower_case(listed).find(' ' + feature + ' ') != std::string::npos;
}

}  // namespace

std::optional<std::string> breach(double figure, Bounds bounds, std::string_view name) {
    if (bounds.least != 0 && figure < bounds.least)
        return fmt::format("is {:.9g}, below the <min_{}> of {:.9g}", figure, name, bounds.least);
    if (bounds.most != 0 && figure > bounds.most)
        return fmt::format("is {:.9g}, above the <max_{}> of {:.9g}", figure, name, bounds.most);
    return std::nullopt;
}

std::optional<Refusal> unmet_condition(const PlanClass& plan_class, const Host& host,
                                       const Description* gpus) {
    for (const std::string& feature : plan_class.cpu_features) {
        if (!has_feature(host, feature)) return Refusal{"condition", "the CPU lacks " + feature};
    }
    for (const auto& [name, pattern] : plan_class.patterns) {
        const std::string& text = name == "os"          ? host.os_version
                                  : name == "cpu_model" ? host.cpu_model
                                                        : host.cpu_vendor;
        if (matches(pattern, text).value_or(false)) continue;
        return Refusal{"condition", fmt::format(R"("{}" does not match <{}_regex>)", text, name)};
    }
    const Figures figures = figures_for(plan_class, host, gpus);
    for (const auto& [name, bounds] : plan_class.bounds) {
        if (!figures.contains(name)) continue;
        if (const std::optional<std::string> how = breach(figures.at(name), bounds, name))
            return Refusal{"condition", "the host's figure " + *how};
    }
    return std::nullopt;
}

}  // namespace divvy::sched
