#include "wire/records/notices.h"

#include <algorithm>
#include <ctime>
#include <iomanip>
#include <sstream>

#include "model/base/text.h"
#include "wire/records/records.h"
#include "wire/xml/record_reader.h"

namespace divvy {
namespace {

constexpr const char* feeds_root = "rss_feeds";

constexpr auto feed_fields = [](auto& io, auto& feed) {
    io.field("url", feed.url);
    io.field("poll_interval", feed.interval);
    io.field("next_poll_time", feed.next_poll);
};

// Project servers give their dates in GMT.
Time date_in(const std::string& text) {
    using namespace std::chrono;
    std::tm date{};
    if (!(std::istringstream{text} >> std::get_time(&date, "%a, %d %b %Y %H:%M:%S"))) return {};
    return sys_days{year{date.tm_year + 1900} / (date.tm_mon + 1) / date.tm_mday} +
           seconds{3600 * date.tm_hour + 60 * date.tm_min + date.tm_sec};
}

std::string_view category_of(Notice::Kind kind) {
    if (kind == Notice::Kind::feed) return "";
    return kind == Notice::Kind::client ? "client" : "scheduler";
}

void write_notice(XmlWriter& out, const Notice& notice) {
    out.open("notice");
    out.text("title", notice.title);
    out.block("description", notice.html);
    out.field("create_time", notice.created);
    out.field("arrival_time", notice.arrived);
    out.field("is_private", false);
    out.field("project_name", notice.project);
    out.field("category", category_of(notice.kind));
    out.text("link", notice.link);
    out.field("seqno", notice.number);
    out.close();
}

}  // namespace

std::vector<RssFeed> read_feeds(std::string_view xml) {
    // Under its own name the list would be taken as text.
    const auto document = XmlDocument::from_boinc(
        fmt::format("<p>{}</p>", between(xml, "<rss_feeds>", "</rss_feeds>").value_or("")), "p",
        feeds_root);
    std::vector<RssFeed> feeds;
    Problems problems;
    if (document) RecordReader{document->root(), problems}.record("rss_feed", feeds, feed_fields);
    std::erase_if(feeds, [](const RssFeed& feed) { return !is_plain_name(feed.url, longest_url); });
    for (RssFeed& feed : feeds)
        feed.interval =
            std::clamp<Seconds>(feed.interval, std::chrono::hours{1}, std::chrono::days{30});
    return feeds;
}

std::string write_feeds(const std::vector<RssFeed>& feeds) {
    XmlWriter out{feeds_root};
    out.record("rss_feed", feeds, feed_fields);
    return out.finish();
}

// Feeds list their newest items first.
Result<std::vector<Notice>> read_news(std::string rss) {
    constexpr std::size_t most_items = 50;
    constexpr std::size_t longest_item = 64 << 10;
    const auto document = XmlDocument::from_server(std::move(rss), "rss", "news feed");
    if (!document) return error_of(document);
    std::vector<Notice> news;
    for (const XmlElement& item : document->root().child("channel").children("item")) {
        if (news.size() == most_items) break;
        const std::string link = item.child("link").text();
        news.push_back({.kind = Notice::Kind::feed,
                        .title = plain_name(item.child("title").text()),
                        .html = plain_name(item.child("description").text(), longest_item),
                        .link = is_plain_name(link) ? link : "",
                        .created = date_in(item.child("pubDate").text())});
    }
    std::ranges::stable_sort(news, {}, &Notice::created);
    return news;
}

// A notice numbered -1 tells a manager to forget those that it has.
void write_notices(XmlWriter& out, const NoticeBoard& board, int seen, bool with_feeds) {
    out.open("notices");
    if (board.is_stale(seen)) write_notice(out, {.number = -1});
    for (const Notice& notice : board.all()) {
        // A feed may hold the user's private messages.
        if (notice.number > seen && (with_feeds || notice.kind != Notice::Kind::feed))
            write_notice(out, notice);
    }
    out.close();
}

}  // namespace divvy
