// The system's hash, random numbers and RSA: OpenSSL's, or Windows' own.
#pragma once

#include <array>
#include <functional>
#include <span>
#include <string_view>

namespace divvy {

using Digest = std::array<unsigned char, 16>;
using OctetView = std::span<const unsigned char>;

// Of all that `next` gives, until that is empty.
Digest md5_of(const std::function<std::string_view()>& next);

bool fill_randomly(std::span<unsigned char> bytes);

struct RsaKey {
    OctetView modulus;
    OctetView exponent;
};

// BOINC pads the message as in PKCS #1, but with no DigestInfo around it.
bool is_rsa_signed(std::string_view message, OctetView signature, const RsaKey& key);

}  // namespace divvy
