// Lets many callers share a reply that is costly to write, so that their polling holds up nobody.
#pragma once

#include <algorithm>
#include <map>
#include <string>

#include "daemon/core/clock.h"
#include "net/rpc_socket.h"

namespace divvy {

// A reply serves until the client's state changes. Progress is no such change, so it also serves
// for at most a hundred times as long as it took to write.
class ReplyCache {
public:
    template <class Write>
    SharedText reply_to(const std::string& call, std::uint64_t revision, Write write) {
        constexpr Seconds least_cost{0.002};
        constexpr Seconds longest_life{5};
        constexpr std::size_t most_entries = 6;
        const Seconds start = steady_clock();
        std::erase_if(entries_, [&](const auto& entry) {
            return entry.second.revision != revision || entry.second.until < start;
        });
        if (const auto kept = entries_.find(call); kept != entries_.end()) {
            kept->second.used = start;
            return kept->second.text;
        }
        if (entries_.size() == most_entries) {
            entries_.erase(std::ranges::min_element(
                entries_, {}, [](const auto& entry) { return entry.second.used; }));
        }
        SharedText text = write();
        const Seconds cost = steady_clock() - start;
        if (cost > least_cost)
            entries_[call] = {text, revision, start + std::min(longest_life, 100 * cost), start};
        return text;
    }

private:
    struct Entry {
        SharedText text;
        std::uint64_t revision = 0;
        Seconds until;
        Seconds used;
    };

    std::map<std::string, Entry> entries_;
};

}  // namespace divvy
