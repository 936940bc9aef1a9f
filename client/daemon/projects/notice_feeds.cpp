#include "daemon/projects/notice_feeds.h"

#include <algorithm>

#include "model/base/text.h"
#include "wire/records/notices.h"

namespace divvy {
namespace {

constexpr std::size_t most_feeds = 8;
constexpr Bytes longest_feed{4 << 20};
constexpr Seconds shelf_life = std::chrono::days{30};

}  // namespace

void NoticeFeeds::load() {
    for (const Publisher& publisher : publishers()) {
        std::vector<RssFeed>& feeds = *publisher.feeds;
        feeds = read_feeds(text_of_file(list_of(publisher.url)));
        for (std::size_t i = 0; i < feeds.size(); ++i) {
            if (!path_exists(copy_of(publisher.url, i))) feeds[i].next_poll = {};
        }
    }
    show_all();
}

void NoticeFeeds::subscribe(const std::string& url, std::vector<RssFeed> feeds) {
    const std::optional<Publisher> publisher = publisher_at(url);
    feeds.resize(std::min(feeds.size(), most_feeds));
    if (std::ranges::equal(feeds, *publisher->feeds, {}, &RssFeed::url, &RssFeed::url)) return;
    for (RssFeed& feed : feeds) feed.next_poll = {};
    for (std::size_t i = 0; i < most_feeds; ++i) remove_path(copy_of(url, i));
    *publisher->feeds = feeds;
    save(list_of(url), write_feeds(feeds));
    show(*publisher);
}

Time NoticeFeeds::poll_due() {
    Time next = never;
    for (const Publisher& publisher : publishers()) {
        if (polling_.contains(publisher.url)) continue;
        for (std::size_t i = 0; i < publisher.feeds->size() && !publisher.is_hidden; ++i) {
            const Time due = (*publisher.feeds)[i].next_poll;
            if (due <= wall_clock()) {
                poll(publisher, i);
                break;
            }
            next = std::min(next, due);
        }
    }
    return next;
}

void NoticeFeeds::forget(const std::string& url) {
    subscribe(url, {});
    remove_path(list_of(url));
    log_.notices().replace(Notice::Kind::client, plain_name(publisher_at(url)->name), {});
    log_.notices().replace(Notice::Kind::scheduler, url, {});
}

void NoticeFeeds::show_all() {
    for (const Publisher& publisher : publishers()) show(publisher);
}

std::vector<NoticeFeeds::Publisher> NoticeFeeds::publishers() {
    State& state = store_.edit(Change::measurement);
    AccountManager& manager = state.account_manager;
    std::vector<Publisher> all;
    if (manager.is_joined()) all.push_back({manager.url, manager.name, &manager.feeds});
    for (Project& project : state.projects) {
        all.push_back(
            {project.url, project.display_name(), &project.feeds, manager.hides_project_news});
    }
    return all;
}

std::optional<NoticeFeeds::Publisher> NoticeFeeds::publisher_at(const std::string& url) {
    const std::vector<Publisher> all = publishers();
    const auto found = std::ranges::find(all, url, &Publisher::url);
    return found == all.end() ? std::nullopt : std::optional{*found};
}

Path NoticeFeeds::list_of(const std::string& url) const {
    return store_.dir().named("notices/feeds_", url, ".xml");
}

Path NoticeFeeds::copy_of(const std::string& url, std::size_t feed) const {
    return store_.dir().named("notices/divvy_news_", url, fmt::format("_{}.xml", feed));
}

// A failure waits for the next poll like a success: news is not worth a retry.
void NoticeFeeds::poll(const Publisher& publisher, std::size_t feed) {
    RssFeed& polled = (*publisher.feeds)[feed];
    polled.next_poll = wall_clock() + polled.interval;
    save(list_of(publisher.url), write_feeds(*publisher.feeds));
    polling_.insert(publisher.url);
    http_.start({.url = polled.url, .most_bytes = longest_feed},
                [this, url = publisher.url, feed](const HttpResponse& response) {
                    polling_.erase(url);
                    on_idle_();
                    const std::optional<Publisher> asked = publisher_at(url);
                    if (!asked || !response.error.empty() || !read_news(response.body)) return;
                    save(copy_of(url, feed), response.body);
                    show(*asked);
                });
}

// A feed's address holds a token that lets anyone read the user's private messages.
void NoticeFeeds::save(const Path& path, const std::string& text) {
    const Result<> saved = make_folder(path.parent_path()).and_then([&] {
        return replace_file(path, text, Access::owner_only, Durability::cached);
    });
    if (!saved) log_.error(saved.error());
}

void NoticeFeeds::show(const Publisher& publisher) {
    std::vector<Notice> shown;
    for (std::size_t i = 0; i < publisher.feeds->size() && !publisher.is_hidden; ++i) {
        const auto news = read_file(copy_of(publisher.url, i)).and_then(read_news);
        for (Notice item : news.value_or(std::vector<Notice>{})) {
            item.project = publisher.name;
            item.publisher = publisher.url;
            item.arrived = wall_clock();
            if (item.arrived - item.created < shelf_life) shown.push_back(std::move(item));
        }
    }
    log_.notices().replace(Notice::Kind::feed, publisher.url, shown);
}

}  // namespace divvy
