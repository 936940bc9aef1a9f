// Finds the '<' characters that keep a text from being XML. BOINC's servers and its stock client
// write them freely, and people forget closing tags.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace divvy {

// Past a comment, CDATA block or declaration that begins at `at`; otherwise `at` itself.
std::size_t skip_markup(std::string_view text, std::size_t at);

// The name in the tag whose '<' is at `at`, without any '/'.
std::string_view tag_name_at(std::string_view text, std::size_t at);

// Where a '<' begins no tag, or a tag without a partner, or lies within an element whose content
// BOINC treats as plain text. In ascending order.
std::vector<std::size_t> stray_brackets(std::string_view text);

std::string with_lower_case_tags(std::string text);

}  // namespace divvy
