// News and warnings that a manager shows until they are withdrawn.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/base/units.h"

namespace divvy {

// Where a project or an account manager publishes its news.
struct RssFeed {
    std::string url;
    Seconds interval{86400};
    Time next_poll;
};

struct Notice {
    enum class Kind { client, scheduler, feed };

    Kind kind = Kind::client;
    std::string project;  // its name, or empty
    std::string title;
    std::string html;
    std::string link;
    Time created;
    Time arrived;
    int number = 0;
    // Who may withdraw it. For a server's notice that is its URL, as it can claim any name.
    std::string publisher;
};

class NoticeBoard {
public:
    // Unless the same is there already. A full board drops the oldest of whoever has the most.
    void post(Notice notice);

    // Makes `notices` the only ones of their kind from that publisher.
    void replace(Notice::Kind kind, const std::string& publisher,
                 const std::vector<Notice>& notices);

    // Those of the client's own that begin so.
    void withdraw(std::string_view beginning);

    // Whether a reader who has seen those up to `number` must start afresh, as some are gone.
    bool is_stale(int number) const { return 0 < number && number < first_number_; }

    // Oldest first.
    const std::vector<Notice>& all() const { return notices_; }

private:
    void renumber();

    std::vector<Notice> notices_;
    int first_number_ = 1;
    int next_number_ = 1;
};

}  // namespace divvy
