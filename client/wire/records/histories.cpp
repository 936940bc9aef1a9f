#include "wire/records/histories.h"

#include "wire/records/fields.h"
#include "wire/xml/salvage.h"

namespace divvy {
namespace {

constexpr auto credit_fields = [](auto& io, auto& entry) {
    io.field("day", entry.day);
    fields::credit(io, entry);
};

constexpr auto traffic_fields = [](auto& io, auto& entry) {
    io.field("when", entry.first);
    io.field("up", entry.second.up);
    io.field("down", entry.second.down);
};

}  // namespace

Result<std::vector<DayOfCredit>> read_credit_history(std::string text, const std::string& file) {
    return parse_record<std::vector<DayOfCredit>>(
        std::move(text), credit_history_root, file,
        [](auto& in, auto& days) { in.record("daily_statistics", days, credit_fields); });
}

Result<TrafficHistory> read_traffic_history(std::string text, const std::string& file) {
    return parse_record<TrafficHistory>(
        std::move(text), traffic_history_root, file,
        [](auto& in, auto& days) { in.record("dx", days, traffic_fields); });
}

std::string sound_days_of(std::string_view text, std::string_view root) {
    return sound_part(text, root, [](std::string_view name, bool) {
        return name == "daily_statistics" || name == "dx";
    });
}

void write_credit_history(XmlWriter& out, const Project& project) {
    out.field("master_url", project.url);
    out.record("daily_statistics", project.credit_history, credit_fields);
}

// Stock BOINC takes the first entry for the latest.
void write_traffic_history(XmlWriter& out, const TrafficHistory& history) {
    out.record("dx", std::vector<std::pair<int, Traffic>>{history.rbegin(), history.rend()},
               traffic_fields);
}

}  // namespace divvy
