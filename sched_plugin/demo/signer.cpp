#include "signer.h"

#include <fmt/ranges.h>
#include <openssl/core_names.h>
#include <openssl/evp.h>
#include <openssl/rsa.h>

#include <algorithm>
#include <array>
#include <span>
#include <stdexcept>
#include <vector>

namespace demo {
namespace {

constexpr int key_bits = 1024;
constexpr int key_bytes = key_bits / 8;

std::string hex_block(std::span<const unsigned char> bytes) {
    constexpr std::size_t per_line = 32;
    std::string text;
    for (; !bytes.empty(); bytes = bytes.subspan(per_line)) {
        text += fmt::format("{:02x}\n", fmt::join(bytes.first(per_line), ""));
    }
    return text + '.';
}

void generate_key(const Path& key_file) {
    const std::shared_ptr<EVP_PKEY> key{EVP_RSA_gen(key_bits), EVP_PKEY_free};
    std::vector<unsigned char> der(std::max(0, i2d_PrivateKey(key.get(), nullptr)));
    unsigned char* end = der.data();
    i2d_PrivateKey(key.get(), &end);
    store(key_file, std::string(der.begin(), der.end()));
    std::filesystem::permissions(key_file, std::filesystem::perms::owner_read);
}

}  // namespace

std::string md5_hex(std::string_view bytes) {
    std::array<unsigned char, 16> digest{};
    EVP_Q_digest(nullptr, "MD5", nullptr, bytes.data(), bytes.size(), digest.data(), nullptr);
    return fmt::format("{:02x}", fmt::join(digest, ""));
}

Signer::Signer(const Path& key_file) {
    if (!std::filesystem::exists(key_file)) generate_key(key_file);
    const std::string der = load(key_file);
    const auto* start = reinterpret_cast<const unsigned char*>(der.data());
    key_.reset(d2i_AutoPrivateKey(nullptr, &start, std::ssize(der)), EVP_PKEY_free);
    if (!key_) throw std::runtime_error{"cannot read the key in " + key_file.string()};
}

std::string Signer::public_key() const {
    std::vector<unsigned char> bytes;
    for (const char* part : {OSSL_PKEY_PARAM_RSA_N, OSSL_PKEY_PARAM_RSA_E}) {
        BIGNUM* number = nullptr;
        EVP_PKEY_get_bn_param(key_.get(), part, &number);
        bytes.resize(bytes.size() + key_bytes);
        BN_bn2binpad(number, &bytes[bytes.size() - key_bytes], key_bytes);
        BN_free(number);
    }
    return fmt::format("{}\n{}", key_bits, hex_block(bytes));
}

std::string Signer::sign(std::string_view bytes) const {
    const std::string md5 = md5_hex(bytes);
    const std::shared_ptr<EVP_PKEY_CTX> context{EVP_PKEY_CTX_new(key_.get(), nullptr),
                                                EVP_PKEY_CTX_free};
    std::array<unsigned char, key_bytes> signature{};
    std::size_t length = signature.size();
    if (EVP_PKEY_sign_init(context.get()) != 1 ||
        EVP_PKEY_sign(context.get(), signature.data(), &length,
                      reinterpret_cast<const unsigned char*>(md5.data()), md5.size()) != 1) {
        throw std::runtime_error{"cannot sign"};
    }
    return hex_block(signature);
}

}  // namespace demo
