// statistics_*.xml and daily_xfer_history.xml. Managers are given the same elements.
#pragma once

#include <string>

#include "model/base/result.h"
#include "model/config/network.h"
#include "model/state/project.h"
#include "wire/xml/xml_writer.h"

namespace divvy {

inline constexpr const char* traffic_history_file = "daily_xfer_history.xml";
inline constexpr const char* credit_history_root = "project_statistics";
inline constexpr const char* traffic_history_root = "daily_xfers";

Result<std::vector<DayOfCredit>> read_credit_history(std::string text, const std::string& file);
Result<TrafficHistory> read_traffic_history(std::string text, const std::string& file);

// Either file without its damaged days.
std::string sound_days_of(std::string_view text, std::string_view root);

// Each of these writes the root's content.
void write_credit_history(XmlWriter& out, const Project& project);
void write_traffic_history(XmlWriter& out, const TrafficHistory& history);

}  // namespace divvy
