// The event log, and the notices that its alerts become.
#pragma once

#include <deque>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "host/system/files.h"
#include "model/base/problem.h"
#include "model/state/message.h"
#include "model/state/notice.h"
#include "model/state/project.h"

namespace divvy {

class Log {
public:
    using Sink = std::function<void(const Message&)>;

    explicit Log(Sink sink) : sink_{std::move(sink)} {}

    void add(Urgency urgency, std::string_view project, std::string_view text);
    void info(std::string_view text) { add(Urgency::info, "", text); }
    void alert(std::string_view text) { add(Urgency::alert, "", text); }
    // Managers mark it as a problem, but it makes no notice.
    void error(std::string_view text) { add(Urgency::error, "", text); }
    void error(const Project& project, std::string_view text);
    void info(const Project& project, std::string_view text);
    void alert(const Project& project, std::string_view text);
    // One whose cause has been `told` only has its notice brought up to date, as its line may have
    // moved.
    void report(const Problems& problems, const Problems& told = {});
    void report(const std::vector<std::string>& complaints);
    // Only the first few of what a server has said or caused, so that it cannot fill the log.
    void add_some(Urgency urgency, std::string_view project, const std::vector<std::string>& texts);

    // A failure makes a notice, which stands until that file is saved.
    void note_save(const Path& file, const Result<>& saved);

    // Withdraws the notices about a file that have not been repeated since that message, and do not
    // still stand.
    void withdraw_mended(std::string_view file, int since_number, const Problems& standing = {});

    // The latest messages, oldest first.
    const std::deque<Message>& messages() const { return messages_; }

    int last_number() const { return messages_.empty() ? 0 : messages_.back().number; }

    NoticeBoard& notices() { return notices_; }

private:
    Sink sink_;
    std::deque<Message> messages_;
    NoticeBoard notices_;
};

// One that shows `text` as it is.
Notice notice_of(Notice::Kind kind, std::string_view project, std::string_view text);

// As stock BOINC prints it, without the newline.
std::string log_line(const Message& message);

void print_to_stdout(const Message& message);

// A full file becomes the one that ends in ".old".
void print_to_file(const Message& message, const Path& path);

}  // namespace divvy
