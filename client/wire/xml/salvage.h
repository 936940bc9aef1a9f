// Finding the records that are still whole in a file that was cut short, overwritten or left with
// holes.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace divvy {

struct Piece {
    std::string_view name;  // of a whole record; empty for a damaged stretch
    std::string_view text;
};

// Whether a record can begin with that tag, which stands at the start of its line or does not.
using BeginsRecord = std::function<bool(std::string_view name, bool is_at_margin)>;

// A record may hold a stray closing tag of its file's root, so pieces are read inside this one.
inline constexpr std::string_view salvage_root = "divvy_salvage";

// The content of `root`, in order. After damage it goes on where a record can begin. A file that is
// cut short ends with a damaged stretch.
std::vector<Piece> pieces_of(std::string_view text, std::string_view root,
                             const BeginsRecord& begins_record);

// The file without its damaged stretches.
std::string sound_part(std::string_view text, std::string_view root,
                       const BeginsRecord& begins_record);
// Only what comes before the first of them.
std::string sound_beginning(std::string_view text, std::string_view root);

}  // namespace divvy
