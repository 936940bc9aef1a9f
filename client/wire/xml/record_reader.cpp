#include "wire/xml/record_reader.h"

#include <algorithm>
#include <array>

#include "model/config/option.h"
#include "wire/xml/well_formed.h"

namespace divvy {

namespace {

// The roots and blocks in which foreign XML is stored or sent on.
constexpr auto enclosing_elements = std::to_array<std::string_view>(
    {"account", "account_out", "project_config", "acct_mgr_login", "acct_mgr_request",
     "app_init_data", "boinc_gui_rpc_reply", "client_state", "code_sign_key", "file_signature",
     "global_preferences", "gui_urls", "opaque", "project_preferences", "scheduler_request",
     "signing_key", "stderr_out", "user_keywords", "xml_signature"});

}  // namespace

std::optional<bool> parse_flag(const XmlElement& element) {
    const std::string text = element.text();
    return text.empty() ? element.is_self_closing() : parse_flag_text(text);
}

std::string foreign_xml(std::string_view xml) {
    return well_formed(xml, enclosing_elements);
}

// No tag in it begins a line, as that is how the records of a damaged file are found.
std::string unknown_element_text(const XmlElement& element) {
    const std::string kept = foreign_xml(element.outer());
    return kept.starts_with('<') ? replace_all(kept, "\n<", "\n <") : "";
}

RecordReader::RecordReader(const XmlElement& element, Problems& problems) : problems_{problems} {
    const std::vector<XmlElement> all = element.children();
    children_.reserve(all.size());
    for (const XmlElement& child : all) children_.push_back({child, child.name()});
}

std::vector<XmlElement> RecordReader::take(std::string_view name) {
    std::vector<XmlElement> taken;
    take_each(name, [&](const XmlElement& element) { taken.push_back(element); });
    return taken;
}

std::vector<XmlElement> RecordReader::unread() const {
    std::vector<XmlElement> elements;
    for (const Child& child : children_) {
        if (!child.name.empty()) elements.push_back(child.element);
    }
    return elements;
}

// Stock managers decode the entities in a user's name a second time.
void RecordReader::label(std::string_view name, std::string& text, std::size_t longest) {
    take_each(name, [&](const XmlElement& element) {
        text = plain_name(element.text(), longest);
        if (!contains(text, "&#")) return;
        const std::string decoded = xml_unescape(text);
        if (has_controls(decoded) || contains(decoded, "&#"))
            text = plain_name(replace_all(text, "&#", "& #"), longest);
    });
}

void RecordReader::label(std::string_view name, std::vector<std::string>& texts) {
    take_each(name, [&](const XmlElement& element) {
        if (std::string text = plain_name(element.text()); !text.empty())
            texts.push_back(std::move(text));
    });
}

void RecordReader::verbatim(std::string_view name, std::string& text) {
    take_each(name, [&](const XmlElement& element) { text = foreign_xml(element.inner()); });
}

void RecordReader::rest(std::string& xml) {
    for (const XmlElement& element : unread()) {
        const std::string kept = unknown_element_text(element);
        if (!kept.empty()) xml.append(xml.empty() ? "" : "\n    ").append(kept);
    }
    children_.clear();
}

void RecordReader::ignore(std::initializer_list<std::string_view> names) {
    for (const std::string_view name : names) take(name);
}

bool RecordReader::read(const XmlElement& element, std::string& value) {
    value = element.text();
    return true;
}

bool RecordReader::read(const XmlElement& element, std::vector<std::string>& values) {
    values.push_back(element.text());
    return true;
}

bool RecordReader::read(const XmlElement& element, bool& value) {
    const std::optional<bool> flag = parse_flag(element);
    if (!flag) return reject(element, "0 or 1");
    value = *flag;
    return true;
}

bool RecordReader::read(const XmlElement& element, double& value) {
    const std::string text = element.text();
    if (text.empty()) return false;
    const std::optional<double> number = parse_number(text);
    if (!number) return reject(element, "a number");
    value = std::clamp(*number, -largest_number, largest_number);
    return true;
}

// Calendars end with the year 9999.
bool RecordReader::read(const XmlElement& element, Time& value) {
    constexpr double last_moment = 2.5e11;
    double seconds = 0;
    if (!read(element, seconds)) return false;
    value = Time{Seconds{std::clamp(seconds, 0.0, last_moment)}};
    return true;
}

bool RecordReader::read(const XmlElement& element, std::int64_t& value) {
    constexpr double limit = 9e18;
    double number = 0;
    if (!read(element, number)) return false;
    value = static_cast<std::int64_t>(std::clamp(number, -limit, limit));
    return true;
}

bool RecordReader::read(const XmlElement& element, int& value) {
    const std::string text = element.text();
    if (text.empty()) return false;
    const std::optional<int> number = parse_integer(text);
    if (!number) return reject(element, "a whole number");
    value = *number;
    return true;
}

bool RecordReader::read(const XmlElement& element, Share& value) {
    constexpr double most_devices = 64;
    double fraction = 0;
    if (!read(element, fraction)) return false;
    if (fraction < 0 || fraction > most_devices) return reject(element, "from 0 to 64");
    value = Share::from_fraction(fraction);
    return true;
}

bool RecordReader::reject(const XmlElement& element, std::string_view expected) {
    problems_.push_back(element.problem(
        Severity::error,
        fmt::format("<{}> must be {}, not \"{}\"", element.name(), expected, element.text())));
    return false;
}

}  // namespace divvy
