#include "model/state/app.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "model/base/text.h"

namespace divvy {

Guest AppVersion::guest() const {
    const auto is_named = [&](std::string_view in_class, std::string_view wrapper) {
        return contains(plan_class, in_class) ||
               std::ranges::any_of(files, [&](const FileRef& ref) {
                   return ref.main_program && ref.file_name.starts_with(wrapper);
               });
    };
    if (is_named("vbox", "vboxwrapper")) return Guest::virtual_machine;
    return is_named("docker", "docker_wrapper") ? Guest::container : Guest::none;
}

AppVersion with_job_usage(AppVersion version, const JobUsage& job) {
    version.job = job;
    version.cpus = job.cpus.value_or(0);
    version.flops = job.flops.value_or(version.flops);
    if (version.gpu != job.gpu) {
        version.gpu_memory = {};
        version.needs.reset();
    }
    version.gpu = job.gpu;
    version.job_class =
        fmt::format("{}/{}: {:g} CPUs, {:g} {}", version.plan_class, job.plan_class, version.cpus,
                    job.gpu ? job.gpu->count.fraction() : 0, job.gpu ? job.gpu->type : "GPUs");
    return version;
}

bool AppVersion::api_at_least(int major, int minor) const {
    const std::string dotted = api_version + '.';
    const std::pair built_on{parse_integer(dotted.substr(0, dotted.find('.'))).value_or(0),
                             parse_integer(between(dotted, ".", ".").value_or("")).value_or(0)};
    return built_on >= std::pair{major, minor};
}

}  // namespace divvy
