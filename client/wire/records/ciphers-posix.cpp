#include "wire/records/ciphers.h"

#include <openssl/core_names.h>
#include <openssl/evp.h>
#include <openssl/param_build.h>
#include <openssl/rand.h>
#include <openssl/rsa.h>

#include <algorithm>
#include <memory>
#include <vector>

namespace divvy {
namespace {

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

Owned<BIGNUM> big_number(OctetView bytes) {
    return {BN_bin2bn(bytes.data(), static_cast<int>(bytes.size()), nullptr), BN_free};
}

Owned<EVP_PKEY> import_key(const RsaKey& numbers) {
    const Owned<BIGNUM> modulus = big_number(numbers.modulus);
    const Owned<BIGNUM> exponent = big_number(numbers.exponent);
    const Owned<OSSL_PARAM_BLD> builder{OSSL_PARAM_BLD_new(), OSSL_PARAM_BLD_free};
    OSSL_PARAM_BLD_push_BN(builder.get(), OSSL_PKEY_PARAM_RSA_N, modulus.get());
    OSSL_PARAM_BLD_push_BN(builder.get(), OSSL_PKEY_PARAM_RSA_E, exponent.get());
    const Owned<OSSL_PARAM> parameters{OSSL_PARAM_BLD_to_param(builder.get()), OSSL_PARAM_free};
    const Owned<EVP_PKEY_CTX> context{EVP_PKEY_CTX_new_from_name(nullptr, "RSA", nullptr),
                                      EVP_PKEY_CTX_free};
    EVP_PKEY* key = nullptr;
    if (EVP_PKEY_fromdata_init(context.get()) == 1) {
        EVP_PKEY_fromdata(context.get(), &key, EVP_PKEY_PUBLIC_KEY, parameters.get());
    }
    return {key, EVP_PKEY_free};
}

}  // namespace

Digest md5_of(const std::function<std::string_view()>& next) {
    const Owned<EVP_MD_CTX> context{EVP_MD_CTX_new(), EVP_MD_CTX_free};
    EVP_DigestInit(context.get(), EVP_md5());
    for (std::string_view part; !(part = next()).empty();)
        EVP_DigestUpdate(context.get(), part.data(), part.size());
    Digest digest{};
    EVP_DigestFinal(context.get(), digest.data(), nullptr);
    return digest;
}

bool fill_randomly(std::span<unsigned char> bytes) {
    return RAND_bytes(bytes.data(), static_cast<int>(bytes.size())) == 1;
}

// The usual verify call would want the DigestInfo, so the message is recovered and compared.
bool is_rsa_signed(std::string_view message, OctetView signature, const RsaKey& key) {
    const Owned<EVP_PKEY> imported = import_key(key);
    if (!imported) return false;
    const Owned<EVP_PKEY_CTX> context{EVP_PKEY_CTX_new(imported.get(), nullptr), EVP_PKEY_CTX_free};
    std::vector<unsigned char> recovered(EVP_PKEY_get_size(imported.get()));
    std::size_t length = recovered.size();
    return EVP_PKEY_verify_recover_init(context.get()) == 1 &&
           EVP_PKEY_CTX_set_rsa_padding(context.get(), RSA_PKCS1_PADDING) == 1 &&
           EVP_PKEY_verify_recover(context.get(), recovered.data(), &length, signature.data(),
                                   signature.size()) == 1 &&
           std::ranges::equal(std::span{recovered}.first(length), message);
}

}  // namespace divvy
