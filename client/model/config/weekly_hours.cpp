#include "model/config/weekly_hours.h"

#include <algorithm>
#include <array>
#include <sstream>

#include "model/base/text.h"
#include "model/config/timetable.h"

namespace divvy {
namespace {

constexpr Seconds length_of_day = std::chrono::days{1};
constexpr int days_in_week = 7;
constexpr std::array<std::string_view, days_in_week> day_names{
    "Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"};

struct Stretch {
    Time begin;
    Time end;
};

// The hours that begin on that local day, if any do.
std::optional<Stretch> stretch_on(const WeeklyHours& hours, int day, int utc_offset) {
    const std::chrono::weekday weekday{std::chrono::sys_days{std::chrono::days{day}}};
    if (!hours.days[weekday.c_encoding()]) return std::nullopt;
    const Time midnight{day * length_of_day - Seconds{utc_offset}};
    return Stretch{midnight + hours.from,
                   midnight + hours.to + (hours.to > hours.from ? Seconds{} : length_of_day)};
}

std::optional<int> day_named(std::string_view word) {
    constexpr std::size_t least_letters = 2;
    for (int day = 0; day < days_in_week && word.size() >= least_letters; ++day) {
        if (lower_case(day_names.at(day)).starts_with(word)) return day;
    }
    return std::nullopt;
}

std::optional<Weekdays> days_named(std::string_view word) {
    if (word == "weekdays") word = "mon-fri";
    if (word == "weekend" || word == "weekends") word = "sat-sun";
    const std::size_t dash = word.find('-');
    const std::optional<int> first = day_named(word.substr(0, dash));
    const std::optional<int> last = day_named(word.substr(dash + 1));
    if (!first || !last) return std::nullopt;
    Weekdays days;
    for (int day = *first; !days[*last]; day = (day + 1) % days_in_week) days.set(day);
    return days;
}

bool is_digits(std::string_view text, std::size_t least, std::size_t most) {
    return text.size() >= least && text.size() <= most &&
           text.find_first_not_of("0123456789") == std::string_view::npos;
}

}  // namespace

bool WeeklyHours::covers(LocalTime time) const {
    const int today = local_day(time.now, time.utc_offset);
    return std::ranges::any_of(std::array{today - 1, today}, [&](int day) {
        const std::optional<Stretch> stretch = stretch_on(*this, day, time.utc_offset);
        return stretch && stretch->begin <= time.now && time.now < stretch->end;
    });
}

Time WeeklyHours::next_change(LocalTime time) const {
    const int today = local_day(time.now, time.utc_offset);
    const bool is_covered = covers(time);
    for (int day = today - 1; day <= today + days_in_week; ++day) {
        const std::optional<Stretch> stretch = stretch_on(*this, day, time.utc_offset);
        if (!stretch) continue;
        const Time edge = is_covered ? stretch->end : stretch->begin;
        if (edge > time.now && covers({edge, time.utc_offset}) != is_covered) return edge;
    }
    return never;
}

std::string WeeklyHours::text() const {
    std::string times = fmt::format("from {} to {}", time_of_day_text(from), time_of_day_text(to));
    if (days.all()) return times;
    const std::string on_days = "on " + weekdays_text(days);
    return from == Seconds{} && (to == from || to == length_of_day) ? on_days
                                                                    : times + ' ' + on_days;
}

Result<Weekdays> parse_weekdays(std::string_view text) {
    std::string list = replace_all(replace_all(lower_case(text), ",", " "), "\u2013", "-");
    list = replace_all(replace_all(list, " -", "-"), "- ", "-");
    Weekdays days;
    bool are_all_known = true;
    std::istringstream words{list};
    for (std::string word; words >> word;) {
        const std::optional<Weekdays> more = days_named(word);
        are_all_known = are_all_known && more;
        days |= more.value_or(Weekdays{});
    }
    if (are_all_known && days.any()) return days;
    return failure("days such as \"Mon-Fri\" or \"Sat, Sun\", not \"{}\"", text);
}

Result<Seconds> parse_time_of_day(std::string_view text) {
    const std::size_t colon = text.find(':');
    const std::string_view hours = text.substr(0, colon);
    const std::string_view minutes =
        colon == std::string_view::npos ? "00" : text.substr(colon + 1);
    if (is_digits(hours, 1, 2) && is_digits(minutes, 2, 2) && parse_integer(minutes) < 60) {
        const Seconds time = std::chrono::hours{parse_integer(hours).value_or(0)} +
                             std::chrono::minutes{parse_integer(minutes).value_or(0)};
        if (time <= length_of_day) return time;
    }
    return failure("a time of day such as 7:30 or 22:00, not \"{}\"", text);
}

std::string weekdays_text(Weekdays days) {
    const auto name_of = [](int day) { return day_names.at(day % days_in_week).substr(0, 3); };
    std::vector<std::string> ranges;
    for (int first = 1; first <= days_in_week; ++first) {
        if (!days[first % days_in_week]) continue;
        int last = first;
        while (last < days_in_week && days[(last + 1) % days_in_week]) ++last;
        ranges.push_back(last == first ? std::string{name_of(first)}
                                       : fmt::format("{}-{}", name_of(first), name_of(last)));
        first = last;
    }
    return join(ranges, ", ");
}

std::string time_of_day_text(Seconds time) {
    const auto minutes = std::chrono::round<std::chrono::minutes>(time).count();
    return fmt::format("{:02}:{:02}", minutes / 60, minutes % 60);
}

std::optional<Seconds> parse_duration(std::string_view text) {
    constexpr std::string_view units = "smhd";
    constexpr std::array seconds_in{1, 60, 3600, 86'400};
    const std::string all = replace_all(lower_case(text), "min", "m");
    std::optional<Seconds> total;
    for (std::string_view rest = trim(all); !rest.empty();) {
        const std::size_t unit = rest.find_first_of(units);
        const std::optional<double> count = parse_number(trim(rest.substr(0, unit)));
        if (unit == std::string_view::npos || !count || *count < 0) return std::nullopt;
        total = total.value_or(Seconds{}) + Seconds{*count * seconds_in.at(units.find(rest[unit]))};
        rest.remove_prefix(unit + 1);
    }
    return total;
}

}  // namespace divvy
