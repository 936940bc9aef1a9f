// Keeps one device's notices about its sensors up for as long as they are true.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "daemon/core/log.h"

namespace divvy {

class SensorNotices {
public:
    void show(const std::vector<std::string>& texts, Log& log) {
        for (const std::string& text : shown_) {
            if (std::ranges::count(texts, text) == 0)
                log.notices().withdraw(notice_of(Notice::Kind::client, "", text).html);
        }
        for (const std::string& text : texts) {
            if (std::ranges::count(shown_, text) == 0) log.alert(text);
        }
        shown_ = texts;
    }

private:
    std::vector<std::string> shown_;
};

}  // namespace divvy
