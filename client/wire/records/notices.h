// Lists of news feeds, the feeds themselves, and notices as managers are given them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/base/result.h"
#include "model/state/notice.h"
#include "wire/xml/xml_writer.h"

namespace divvy {

// From text that holds an <rss_feeds> element.
std::vector<RssFeed> read_feeds(std::string_view xml);
std::string write_feeds(const std::vector<RssFeed>& feeds);

// The items of an RSS document, oldest first.
Result<std::vector<Notice>> read_news(std::string rss);

// For a reader who has seen those up to `seen`.
void write_notices(XmlWriter& out, const NoticeBoard& board, int seen, bool with_feeds);

}  // namespace divvy
