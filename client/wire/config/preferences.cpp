#include "wire/config/preferences.h"

#include <array>
#include <cmath>

#include "model/base/text.h"
#include "wire/config/settings_reader.h"

namespace divvy {
namespace {

constexpr const char* root_name = "global_preferences";

template <class T>
struct Field {
    std::string_view name;
    T Preferences::*member;
    double unit = 1;
    double most = 1e9;
};

constexpr auto durations = std::to_array<Field<Seconds>>({
    {"disk_interval", &Preferences::checkpoint_interval},
    {"cpu_scheduling_period_minutes", &Preferences::turn_length, 60},
    {"idle_time_to_run", &Preferences::idle_time, 60},
    {"suspend_if_no_recent_input", &Preferences::longest_idleness, 60},
    {"work_buf_min_days", &Preferences::work_buffer, 86400, 1000},
    {"work_buf_additional_days", &Preferences::extra_work_buffer, 86400, 1000},
});

constexpr auto sizes = std::to_array<Field<Bytes>>({
    {"disk_max_used_gb", &Preferences::most_disk, 1 << 30},
    {"disk_min_free_gb", &Preferences::least_disk_free, 1 << 30},
    {"max_bytes_sec_up", &Preferences::upload_rate, 1, 1e15},
    {"max_bytes_sec_down", &Preferences::download_rate, 1, 1e15},
    {"daily_xfer_limit_mb", &Preferences::quota, 1 << 20, 1e12},
});

constexpr auto parts = std::to_array<Field<Share>>({
    {"ram_max_used_idle_pct", &Preferences::memory_limit},
    {"ram_max_used_busy_pct", &Preferences::memory_limit_in_use},
    {"disk_max_used_pct", &Preferences::most_of_disk},
});

constexpr auto flags = std::to_array<Field<bool>>({
    {"leave_apps_in_memory", &Preferences::leave_apps_in_memory},
    {"run_if_user_active", &Preferences::run_in_use},
    {"run_gpu_if_user_active", &Preferences::run_gpus_in_use},
    {"run_on_batteries", &Preferences::run_on_batteries},
});

struct LimitField {
    std::string_view name;
    std::string_view idle_name;
    Limit Preferences::*member;
    Share for_zero;
};

constexpr auto limits = std::to_array<LimitField>({
    {"max_ncpus_pct", "niu_max_ncpus_pct", &Preferences::cpu_limit, Share::whole()},
    {"cpu_usage_limit", "niu_cpu_usage_limit", &Preferences::cpu_duty, Share::whole()},
    {"suspend_cpu_usage", "niu_suspend_cpu_usage", &Preferences::other_load, Share{}},
});

struct HoursField {
    std::string_view start;
    std::string_view end;
    Timetable Preferences::*member;
};

constexpr auto timetables = std::to_array<HoursField>({
    {"start_hour", "end_hour", &Preferences::computing_hours},
    {"net_start_hour", "net_end_hour", &Preferences::network_hours},
});

// Managers save these. They are for modems and phones, or stock BOINC does not apply them either.
// clang-format off
constexpr auto without_use = std::to_array<std::string_view>({
    "battery_charge_min_pct", "battery_max_temperature", "confirm_before_connecting",
    "dont_verify_images", "hangup_if_dialed", "host_specific", "host_venue", "max_cpus", "mod_time",
    "network_wifi_only", "override_file_present", "source_project", "source_scheduler",
    "vm_max_used_pct"});
// clang-format on

std::optional<Hours> read_hours(SettingsReader& in, const HoursField& field, const Hours& base) {
    const std::optional<double> start = in.number(field.start, 0, 24);
    const std::optional<double> end = in.number(field.end, 0, 24);
    if (!start && !end) return std::nullopt;
    return Hours{start.value_or(base.start), end.value_or(base.end)};
}

// A block that gives the usual hours replaces the whole week, so that a day can be taken away.
void read_timetables(SettingsReader& in, Preferences& preferences, Problems& problems) {
    for (const HoursField& field : timetables) {
        Timetable& timetable = preferences.*field.member;
        if (const auto hours = read_hours(in, field, timetable.usual)) timetable = {*hours};
    }
    for (const XmlElement& block : in.blocks("day_prefs")) {
        SettingsReader day_in{block, problems};
        if (!block.child("day_of_week")) day_in.required_text("day_of_week");
        const std::optional<int> day = day_in.integer("day_of_week", 0, 6);
        for (const HoursField& field : timetables) {
            const std::optional<Hours> hours = read_hours(day_in, field, {});
            if (day && hours) (preferences.*field.member).days.at(*day) = hours;
        }
        day_in.warn_of_the_rest();
    }
}

// In these files 0 stands for "no limit" and for "the default".
void read_settings(SettingsReader& in, Preferences& preferences, Problems& problems) {
    for (const auto& [name, member, unit, most] : durations) {
        if (const auto value = in.number(name, 0, most))
            preferences.*member = Seconds{*value * unit};
    }
    if (preferences.turn_length < Seconds{1}) preferences.turn_length = Preferences{}.turn_length;
    for (const auto& [name, member, unit, most] : sizes) {
        if (const auto value = in.number(name, 0, most)) {
            preferences.*member = {std::llround(*value * unit)};
        }
    }
    const auto percent = [&](std::string_view name, Share for_zero) {
        const std::optional<Share> value = in.percent(name);
        return value == Share{} ? for_zero : value;
    };
    for (const Field<Share>& field : parts) {
        Share& part = preferences.*field.member;
        part = percent(field.name, Share::whole()).value_or(part);
    }
    for (const auto& [name, idle_name, member, for_zero] : limits) {
        Limit& limit = preferences.*member;
        if (const auto value = percent(name, for_zero)) limit = {*value};
        if (const auto value = percent(idle_name, for_zero)) limit.idle = value;
    }
    for (const Field<bool>& field : flags) {
        preferences.*field.member = in.flag(field.name).value_or(preferences.*field.member);
    }
    preferences.quota_days =
        in.integer("daily_xfer_period_days", 0, 366).value_or(preferences.quota_days);
    read_timetables(in, preferences, problems);
}

void write_timetables(XmlWriter& out, const Preferences& preferences) {
    const auto write = [&](const HoursField& field, const Hours& hours) {
        out.field(field.start, hours.start);
        out.field(field.end, hours.end);
    };
    for (const HoursField& field : timetables) write(field, (preferences.*field.member).usual);
    for (int day = 0; day < 7; ++day) {
        if (!preferences.computing_hours.days.at(day) && !preferences.network_hours.days.at(day)) {
            continue;
        }
        out.open("day_prefs");
        out.field("day_of_week", day);
        for (const HoursField& field : timetables) {
            if (const auto& hours = (preferences.*field.member).days.at(day)) write(field, *hours);
        }
        out.close();
    }
}

}  // namespace

XmlElement block_for_venue(const XmlElement& root, std::string_view venue) {
    for (const XmlElement& block : root.children("venue")) {
        if (!venue.empty() && block.attribute("name") == venue) return block;
    }
    return root;
}

Parsed<Preferences> read_web_preferences(std::string_view bytes, std::string_view venue) {
    if (trim(bytes).empty()) return {};
    const auto document = XmlDocument::from_user(bytes, root_name, web_preferences_file);
    if (!document) return {{}, {document.error()}};
    const XmlElement root = document->root();

    // Web sites leave out a box that is not ticked, and show 25% where no load is stored.
    Parsed<Preferences> result{{
        .source = plain_name(root.child("source_project").text()),
        .modified = Time{Seconds{parse_number(root.child("mod_time").text()).value_or(0)}},
        .other_load = {Share::ratio(25, 100)},
        .run_in_use = false,
        .run_gpus_in_use = false,
    }};
    SettingsReader in{block_for_venue(root, venue), result.problems};
    read_settings(in, result.value, result.problems);
    return result;
}

// Preferences that a web site got from another already name their source, and that is kept.
std::string write_web_preferences(std::string_view content, const std::string& source,
                                  const std::string& scheduler) {
    XmlWriter out{root_name};
    if (!contains(content, "<source_project>")) {
        out.field("source_project", source);
        out.field("source_scheduler", scheduler);
    }
    out.rest(content);
    return out.finish();
}

Parsed<Preferences> read_own_preferences(std::string_view bytes, const Preferences& base) {
    Parsed<Preferences> result{base, {}};
    if (trim(bytes).empty()) return result;
    const auto document = XmlDocument::from_user(bytes, root_name, own_preferences_file);
    if (!document) return {base, {document.error()}};
    result.value.has_override = true;
    SettingsReader in{document->root(), result.problems};
    read_settings(in, result.value, result.problems);
    for (const std::string_view name : without_use) in.blocks(name);
    for (const XmlElement& venue : in.blocks("venue"))
        in.warn(venue, "<venue> is ignored in the override; <host_venue> chooses one");
    in.warn_of_the_rest();
    return result;
}

std::string venue_chosen_in(std::string_view bytes) {
    const auto document = XmlDocument::from_user(bytes, root_name, own_preferences_file);
    return document ? document->root().child("host_venue").text() : "";
}

void write_preferences(XmlWriter& out, const Preferences& preferences) {
    out.open(root_name);
    out.field("source_project", preferences.source);
    out.field("mod_time", preferences.modified);
    for (const Field<Seconds>& field : durations) {
        out.field(field.name, (preferences.*field.member).count() / field.unit);
    }
    for (const Field<Bytes>& field : sizes) {
        out.field(field.name, static_cast<double>((preferences.*field.member).count) / field.unit);
    }
    for (const auto& field : parts) out.field(field.name, (preferences.*field.member).percent());
    for (const LimitField& field : limits) {
        out.field(field.name, (preferences.*field.member).when(true).percent());
        out.field(field.idle_name, (preferences.*field.member).when(false).percent());
    }
    for (const Field<bool>& field : flags) out.field(field.name, preferences.*field.member);
    out.field("daily_xfer_period_days", preferences.quota_days);
    write_timetables(out, preferences);
    out.field("override_file_present", preferences.has_override);
    // Divvy ignores these. Managers show them, so they get the values that match its behaviour.
    out.field("vm_max_used_pct", 100.0);
    for (const char* name : {"battery_charge_min_pct", "battery_max_temperature"})
        out.field(name, 0.0);
    for (const char* name : {"confirm_before_connecting", "hangup_if_dialed", "dont_verify_images",
                             "network_wifi_only"}) {
        out.field(name, false);
    }
    out.close();
}

}  // namespace divvy
