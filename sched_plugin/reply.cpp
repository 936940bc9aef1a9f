#include "divvy/sched/reply.h"

#include <fmt/core.h>

#include <pugixml.hpp>
#include <sstream>

namespace divvy::sched {

std::string needs_xml(const Grant& grant) {
    return fmt::format(R"(    <divvy_needs>
        <divvy_fp64>{:d}</divvy_fp64>
        <divvy_min_memory>{:.0f}</divvy_min_memory>
        <divvy_min_units>{}</divvy_min_units>
        <divvy_units_used>{}</divvy_units_used>
        <divvy_flops_share>{:f}</divvy_flops_share>
    </divvy_needs>
)",
                       grant.needs.fp64, grant.needs.least_memory, grant.needs.least_units,
                       grant.needs.units_used, grant.share);
}

std::string refusal_xml(std::string_view plan_class, const Refusal& refusal) {
    pugi::xml_document document;
    document.append_child(pugi::node_pcdata)
        .set_value(fmt::format("No {} tasks: {}", plan_class, refusal.reason).c_str());
    std::ostringstream text;
    document.print(text, "", pugi::format_raw);
    return text.str();
}

}  // namespace divvy::sched
