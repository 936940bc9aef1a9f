#include "model/state/notice.h"

#include <algorithm>
#include <map>
#include <tuple>

namespace divvy {
namespace {

constexpr std::size_t most_notices = 500;

bool is_among(const Notice& notice, const std::vector<Notice>& others) {
    const auto content = [](const Notice& each) {
        return std::tie(each.kind, each.publisher, each.project, each.title, each.html);
    };
    return std::ranges::any_of(
        others, [&](const Notice& other) { return content(other) == content(notice); });
}

}  // namespace

void NoticeBoard::post(Notice notice) {
    if (is_among(notice, notices_)) return;
    notice.number = next_number_++;
    notices_.push_back(std::move(notice));
    if (notices_.size() <= most_notices) return;
    std::map<std::string, int> counts;
    for (const Notice& each : notices_) ++counts[each.publisher];
    const auto busiest =
        std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; });
    notices_.erase(std::ranges::find(notices_, busiest->first, &Notice::publisher));
}

void NoticeBoard::replace(Notice::Kind kind, const std::string& publisher,
                          const std::vector<Notice>& notices) {
    const std::size_t withdrawn = std::erase_if(notices_, [&](const Notice& old) {
        return old.kind == kind && old.publisher == publisher && !is_among(old, notices);
    });
    if (withdrawn > 0) renumber();
    for (const Notice& notice : notices) post(notice);
}

void NoticeBoard::withdraw(std::string_view beginning) {
    const std::size_t withdrawn = std::erase_if(notices_, [&](const Notice& old) {
        return old.kind == Notice::Kind::client && old.html.starts_with(beginning);
    });
    if (withdrawn > 0) renumber();
}

void NoticeBoard::renumber() {
    first_number_ = next_number_;
    for (Notice& kept : notices_) kept.number = next_number_++;
}

}  // namespace divvy
