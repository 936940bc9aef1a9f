#include "wire/crypto.h"

#include <fmt/format.h>
#include <openssl/core_names.h>
#include <openssl/evp.h>
#include <openssl/param_build.h>
#include <openssl/rand.h>
#include <openssl/rsa.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <istream>
#include <memory>
#include <span>
#include <stdexcept>
#include <vector>

#include "model/text.h"

namespace divvy {
namespace {

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

using Octets = std::vector<unsigned char>;

std::string hex(std::span<const unsigned char> bytes) {
    return fmt::format("{:02x}", fmt::join(bytes, ""));
}

// Lines of hexadecimal digits, ended by a full stop.
Octets read_hex(std::string_view text) {
    std::string digits{text.substr(0, text.find('.'))};
    std::erase_if(digits, [](unsigned char c) { return std::isspace(c) != 0; });
    Octets bytes(digits.size() / 2);
    const bool is_hex =
        OPENSSL_hexstr2buf_ex(bytes.data(), bytes.size(), nullptr, digits.c_str(), '\0') == 1;
    return is_hex ? bytes : Octets{};
}

// A line with the bit count, then the modulus and the exponent at equal length.
Owned<EVP_PKEY> read_public_key(std::string_view text) {
    text = trim(text);
    const Octets bytes = read_hex(text.substr(text.find('\n') + 1));
    const int half = static_cast<int>(bytes.size() / 2);
    const Owned<BIGNUM> modulus{BN_bin2bn(bytes.data(), half, nullptr), BN_free};
    const Owned<BIGNUM> exponent{BN_bin2bn(bytes.data() + half, half, nullptr), BN_free};
    const Owned<OSSL_PARAM_BLD> builder{OSSL_PARAM_BLD_new(), OSSL_PARAM_BLD_free};
    OSSL_PARAM_BLD_push_BN(builder.get(), OSSL_PKEY_PARAM_RSA_N, modulus.get());
    OSSL_PARAM_BLD_push_BN(builder.get(), OSSL_PKEY_PARAM_RSA_E, exponent.get());
    const Owned<OSSL_PARAM> parameters{OSSL_PARAM_BLD_to_param(builder.get()), OSSL_PARAM_free};
    const Owned<EVP_PKEY_CTX> context{EVP_PKEY_CTX_new_from_name(nullptr, "RSA", nullptr),
                                      EVP_PKEY_CTX_free};
    EVP_PKEY* key = nullptr;
    if (half > 0 && EVP_PKEY_fromdata_init(context.get()) == 1) {
        EVP_PKEY_fromdata(context.get(), &key, EVP_PKEY_PUBLIC_KEY, parameters.get());
    }
    return {key, EVP_PKEY_free};
}

}  // namespace

std::string md5_hex(std::istream& stream) {
    const Owned<EVP_MD_CTX> context{EVP_MD_CTX_new(), EVP_MD_CTX_free};
    EVP_DigestInit(context.get(), EVP_md5());
    std::vector<char> block(1 << 16);
    while (stream.read(block.data(), std::ssize(block)).gcount() > 0) {
        EVP_DigestUpdate(context.get(), block.data(), stream.gcount());
    }
    std::array<unsigned char, 16> digest{};
    EVP_DigestFinal(context.get(), digest.data(), nullptr);
    return hex(digest);
}

std::string md5_hex(std::string_view bytes) {
    std::array<unsigned char, 16> digest{};
    EVP_Digest(bytes.data(), bytes.size(), digest.data(), nullptr, EVP_md5(), nullptr);
    return hex(digest);
}

std::string random_token() {
    std::array<unsigned char, 16> bytes{};
    if (RAND_bytes(bytes.data(), bytes.size()) != 1) {
        throw std::runtime_error{"the system gives no random numbers"};
    }
    return hex(bytes);
}

bool secrets_match(std::string_view a, std::string_view b) {
    return a.size() == b.size() && CRYPTO_memcmp(a.data(), b.data(), a.size()) == 0;
}

// BOINC pads the MD5's hexadecimal digits with no DigestInfo around them, so the usual verify call
// would fail. The message is recovered and compared instead.
bool is_signed(std::string_view md5, std::string_view signature, std::string_view public_key) {
    const Owned<EVP_PKEY> key = read_public_key(public_key);
    if (!key) return false;
    const Owned<EVP_PKEY_CTX> context{EVP_PKEY_CTX_new(key.get(), nullptr), EVP_PKEY_CTX_free};
    const Octets sealed = read_hex(signature);
    Octets message(EVP_PKEY_get_size(key.get()));
    std::size_t length = message.size();
    return EVP_PKEY_verify_recover_init(context.get()) == 1 &&
           EVP_PKEY_CTX_set_rsa_padding(context.get(), RSA_PKCS1_PADDING) == 1 &&
           EVP_PKEY_verify_recover(context.get(), message.data(), &length, sealed.data(),
                                   sealed.size()) == 1 &&
           std::ranges::equal(std::span{message}.first(length), md5);
}

// Projects sign their key file, which ends in a newline that is lost on the way.
bool may_replace_key(std::string_view old_key, std::string_view new_key,
                     std::string_view signature) {
    return old_key.empty() || old_key == new_key ||
           is_signed(md5_hex(new_key), signature, old_key) ||
           is_signed(md5_hex(std::string{new_key} + '\n'), signature, old_key);
}

}  // namespace divvy
