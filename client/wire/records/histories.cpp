#include "wire/records/histories.h"

#include "wire/records/fields.h"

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

template <class T>
Result<std::vector<T>> read_entries(std::string text, const std::string& file, const char* root,
                                    const char* name, auto entry_fields) {
    const auto document = XmlDocument::from_boinc(std::move(text), root, file);
    if (!document) return error_of(document);
    std::vector<T> entries;
    Problems problems;
    RecordReader{document->root(), problems}.record(name, entries, entry_fields);
    return entries;
}

}  // namespace

Result<std::vector<DayOfCredit>> read_credit_history(std::string text, const std::string& file) {
    return read_entries<DayOfCredit>(std::move(text), file, credit_history_root, "daily_statistics",
                                     credit_fields);
}

Result<TrafficHistory> read_traffic_history(std::string text, const std::string& file) {
    return read_entries<std::pair<int, Traffic>>(std::move(text), file, traffic_history_root, "dx",
                                                 traffic_fields)
        .map([](const auto& days) {
            return TrafficHistory{days.begin(), days.end()};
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
