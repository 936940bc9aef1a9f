// What all of divvycmd's JSON has in common.
#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>

namespace divvy {

using Json = nlohmann::ordered_json;

template <class T>
Json or_null(const std::optional<T>& value) {
    return value ? Json(*value) : Json(nullptr);
}

inline Json or_null(const std::string& text) {
    return text.empty() ? Json(nullptr) : Json(text);
}

template <class Items, class Convert>
Json list_of(const Items& items, Convert convert) {
    Json list = Json::array();
    for (const auto& item : items) list.push_back(convert(item));
    return list;
}

// Names come from drivers and servers, and need not be UTF-8.
inline std::string text_of(const Json& json) {
    return json.dump(2, ' ', false, Json::error_handler_t::replace);
}

struct FinishedTask;
struct GpuReport;
struct SensorReadings;
struct TaskExplanation;

// These are part of several commands' output.
Json finished_json(const FinishedTask& task, bool with_errors);
Json gpu_json(const GpuReport& gpu);
Json readings_json(const SensorReadings& readings);
Json task_json(const TaskExplanation& task);

}  // namespace divvy
