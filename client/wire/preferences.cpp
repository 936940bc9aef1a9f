#include "wire/preferences.h"

#include <array>

#include "model/text.h"
#include "wire/settings_reader.h"

namespace divvy {
namespace {

struct DurationField {
    std::string_view name;
    Seconds Preferences::*member;
    Seconds unit;
    double most;
};

constexpr std::array duration_fields{
    DurationField{"disk_interval", &Preferences::checkpoint_interval, Seconds{1}, 1e9},
    DurationField{"cpu_scheduling_period_minutes", &Preferences::turn_length, Seconds{60}, 1e9},
    DurationField{"idle_time_to_run", &Preferences::idle_time, Seconds{60}, 1e9},
    DurationField{"work_buf_min_days", &Preferences::work_buffer, Seconds{86400}, 1000},
    DurationField{"work_buf_additional_days", &Preferences::extra_work_buffer, Seconds{86400},
                  1000},
};

constexpr std::array<std::pair<std::string_view, Share Preferences::*>, 3> percent_fields{{
    {"max_ncpus_pct", &Preferences::cpu_limit},
    {"ram_max_used_idle_pct", &Preferences::memory_limit},
    {"ram_max_used_busy_pct", &Preferences::memory_limit_in_use},
}};

}  // namespace

Parsed<Preferences> read_preferences(std::string_view bytes, const std::string& file,
                                     Preferences base) {
    Parsed<Preferences> result{base, {}};
    if (trim(bytes).empty()) return result;
    const auto document = XmlDocument::from_user(bytes, "global_preferences", file);
    if (!document) return {base, {document.error()}};

    Preferences& preferences = result.value;
    SettingsReader in{document->root(), result.problems};
    for (const DurationField& field : duration_fields) {
        if (const auto value = in.number(field.name, 0, field.most)) {
            preferences.*field.member = *value * field.unit;
        }
    }
    // In these files 0 stands for "no limit" and for "the default".
    for (const auto& [name, member] : percent_fields) {
        if (const auto value = in.percent(name)) {
            preferences.*member = value->is_zero() ? Share::whole() : *value;
        }
    }
    if (preferences.turn_length < Seconds{1}) preferences.turn_length = Preferences{}.turn_length;
    preferences.leave_apps_in_memory =
        in.flag("leave_apps_in_memory").value_or(base.leave_apps_in_memory);
    return result;
}

void write_preferences(XmlWriter& out, const Preferences& preferences) {
    out.open("global_preferences");
    for (const DurationField& field : duration_fields) {
        out.field(field.name, preferences.*field.member / field.unit);
    }
    for (const auto& [name, member] : percent_fields)
        out.field(name, (preferences.*member).percent());
    out.field("leave_apps_in_memory", preferences.leave_apps_in_memory);
    // Divvy computes whether or not the computer is in use.
    out.field("run_if_user_active", true);
    out.field("run_gpu_if_user_active", true);
    out.field("run_on_batteries", true);
    out.close();
}

}  // namespace divvy
