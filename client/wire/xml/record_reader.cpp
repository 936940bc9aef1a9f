#include "wire/xml/record_reader.h"

#include <algorithm>

#include "model/config/option.h"

namespace divvy {

std::optional<bool> parse_flag(const XmlElement& element) {
    const std::string text = element.text();
    return text.empty() ? element.is_self_closing() : parse_flag_text(text);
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

void RecordReader::verbatim(std::string_view name, std::string& text) {
    for (const XmlElement& element : take(name)) text = trim(element.inner());
}

void RecordReader::rest(std::string& xml) {
    for (const XmlElement& element : unread()) {
        xml.append(xml.empty() ? "" : "\n    ").append(element.outer());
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
    value = *number;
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
