// BOINC's checksums and signatures.
#pragma once

#include <iosfwd>
#include <string>
#include <string_view>

namespace divvy {

// In lower-case hexadecimal.
std::string md5_hex(std::string_view bytes);
std::string md5_hex(std::istream& stream);

// 32 hexadecimal digits that nobody can guess.
std::string random_token();

// Takes the same time wherever the two differ.
bool secrets_match(std::string_view a, std::string_view b);

// Whether `signature` is the key owner's for the file or text with that MD5. Key and signature are
// in BOINC's hexadecimal text form.
bool is_signed(std::string_view md5, std::string_view signature, std::string_view public_key);

// A project's key may be replaced only by one that it has signed.
bool may_replace_key(std::string_view old_key, std::string_view new_key,
                     std::string_view signature);

}  // namespace divvy
