#include "plan_classes.h"

#include <fmt/core.h>

namespace demo {
namespace {

std::string class_xml(const Science& science, std::string_view name, std::string_view type,
                      std::string_view api) {
    return fmt::format(R"(  <plan_class>
    <name>{}</name>
    <gpu_type>{}</gpu_type>
    {}
    <double_precision_fp>{:d}</double_precision_fp>
    <gpu_ram_used_mb>64</gpu_ram_used_mb>
    <divvy_units_used>{}</divvy_units_used>
    <divvy_max_tasks>2</divvy_max_tasks>
  </plan_class>
)",
                       name, type, api, science.needs_fp64, science.work_groups);
}

}  // namespace

std::string plan_class_spec(const Science& science) {
    const std::string cuda =
        fmt::format(R"(<cuda/>
    <min_cuda_version>{}</min_cuda_version>
    <min_nvidia_compcap>{}</min_nvidia_compcap>)",
                    LEAST_CUDA_VERSION, LEAST_CAPABILITY / 10 * 100 + LEAST_CAPABILITY % 10);
    std::string text = "<plan_classes>\n" + class_xml(science, cuda_class, "nvidia", cuda);
    for (const Vendor& vendor : vendors)
        text += class_xml(science, vendor.opencl_class, vendor.type, "<opencl/>");
    return text + "</plan_classes>\n";
}

}  // namespace demo
