// Polls the news feeds of projects and of the account manager, and shows them as notices.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "daemon/core/store.h"
#include "host/system/files.h"
#include "net/http.h"

namespace divvy {

// Each `url` here is a project's or the account manager's.
class NoticeFeeds {
public:
    // `on_idle` is told when the next poll may start.
    NoticeFeeds(Log& log, Store& store, Http& http, Handler on_idle)
        : log_{log}, store_{store}, http_{http}, on_idle_{std::move(on_idle)} {}

    void load();
    void subscribe(const std::string& url, std::vector<RssFeed> feeds);

    // Starts the polls that are due, and says when the next will be.
    Time poll_due();

    // Withdraws its notices of every kind, and deletes its files.
    void forget(const std::string& url);

    // From the feeds as they were last fetched.
    void show_all();

private:
    struct Publisher {
        std::string url;
        std::string name;
        std::vector<RssFeed>* feeds = nullptr;
        bool is_hidden = false;
    };

    std::vector<Publisher> publishers();
    std::optional<Publisher> publisher_at(const std::string& url);
    Path list_of(const std::string& url) const;
    Path copy_of(const std::string& url, std::size_t feed) const;
    void poll(const Publisher& publisher, std::size_t feed);
    void save(const Path& path, const std::string& text);
    void show(const Publisher& publisher);

    Log& log_;
    Store& store_;
    Http& http_;
    Handler on_idle_;
    std::set<std::string> polling_;  // one feed of each at a time, so that none waits for another
};

}  // namespace divvy
