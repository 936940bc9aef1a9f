#include "wire/records/crypto.h"

#include <fmt/ranges.h>

#include <cctype>
#include <charconv>
#include <istream>
#include <stdexcept>
#include <utility>
#include <vector>

#include "model/base/text.h"
#include "wire/records/ciphers.h"

namespace divvy {
namespace {

std::string hex(OctetView bytes) {
    return fmt::format("{:02x}", fmt::join(bytes, ""));
}

// Lines of hexadecimal digits, ended by a full stop.
std::vector<unsigned char> read_hex(std::string_view text) {
    std::string digits{text.substr(0, text.find('.'))};
    std::erase_if(digits, [](unsigned char c) { return std::isspace(c) != 0; });
    if (digits.size() % 2 != 0) return {};
    std::vector<unsigned char> bytes(digits.size() / 2);
    const char* at = digits.data();
    for (unsigned char& byte : bytes) {
        if (std::from_chars(at, at + 2, byte, 16).ptr != at + 2) return {};
        at += 2;
    }
    return bytes;
}

}  // namespace

std::string md5_hex(std::istream& stream) {
    std::vector<char> block(1 << 16);
    return hex(md5_of([&] {
        const std::streamsize count = stream.read(block.data(), std::ssize(block)).gcount();
        return std::string_view(block.data(), count);
    }));
}

std::string md5_hex(std::string_view bytes) {
    return hex(md5_of([&] { return std::exchange(bytes, {}); }));
}

std::string random_token() {
    std::array<unsigned char, 16> bytes{};
    if (!fill_randomly(bytes)) throw std::runtime_error{"the system gives no random numbers"};
    return hex(bytes);
}

bool secrets_match(std::string_view a, std::string_view b) {
    if (a.size() != b.size()) return false;
    volatile int difference = 0;
    for (std::size_t i = 0; i < a.size(); ++i) difference = difference | (a[i] ^ b[i]);
    return difference == 0;
}

// A key is a line with the bit count, then the modulus and the exponent at equal length.
bool is_signed(std::string_view md5, std::string_view signature, std::string_view public_key) {
    public_key = trim(public_key);
    const std::vector<unsigned char> bytes = read_hex(public_key.substr(public_key.find('\n') + 1));
    const std::size_t half = bytes.size() / 2;
    return half > 0 &&
           is_rsa_signed(md5, read_hex(signature),
                         {OctetView{bytes}.first(half), OctetView{bytes}.subspan(half, half)});
}

// Projects sign their key file, which ends in a newline that is lost on the way.
bool may_replace_key(std::string_view old_key, std::string_view new_key,
                     std::string_view signature) {
    return old_key.empty() || old_key == new_key ||
           is_signed(md5_hex(new_key), signature, old_key) ||
           is_signed(md5_hex(std::string{new_key} + '\n'), signature, old_key);
}

}  // namespace divvy
