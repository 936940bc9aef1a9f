#include "wire/records/ciphers.h"

#include <windows.h>

// These need windows.h first.
#include <bcrypt.h>
#include <wincrypt.h>

#include <algorithm>
#include <memory>
#include <vector>

namespace divvy {
namespace {

auto open_algorithm(const wchar_t* name) {
    BCRYPT_ALG_HANDLE algorithm = nullptr;
    BCryptOpenAlgorithmProvider(&algorithm, name, nullptr, 0);
    const auto close = [](void* opened) { BCryptCloseAlgorithmProvider(opened, 0); };
    return std::unique_ptr<void, decltype(close)>{algorithm};
}

// Windows only reads it.
UCHAR* input_at(const void* bytes) {
    return static_cast<UCHAR*>(const_cast<void*>(bytes));
}

ULONG length_of(const auto& bytes) {
    return static_cast<ULONG>(bytes.size());
}

OctetView without_leading_zeros(OctetView number) {
    return {std::ranges::find_if(number, [](unsigned char byte) { return byte != 0; }),
            number.end()};
}

}  // namespace

Digest md5_of(const std::function<std::string_view()>& next) {
    const auto algorithm = open_algorithm(BCRYPT_MD5_ALGORITHM);
    BCRYPT_HASH_HANDLE hash = nullptr;
    BCryptCreateHash(algorithm.get(), &hash, nullptr, 0, nullptr, 0, 0);
    for (std::string_view part; !(part = next()).empty();)
        BCryptHashData(hash, input_at(part.data()), length_of(part), 0);
    Digest digest{};
    BCryptFinishHash(hash, digest.data(), length_of(digest), 0);
    BCryptDestroyHash(hash);
    return digest;
}

bool fill_randomly(std::span<unsigned char> bytes) {
    return BCryptGenRandom(nullptr, bytes.data(), length_of(bytes),
                           BCRYPT_USE_SYSTEM_PREFERRED_RNG) == 0;
}

// The older interface is the one that Wine can do this with. It takes numbers with their lowest
// byte first, and the message as the value of a hash of that length.
bool is_rsa_signed(std::string_view message, OctetView signature, const RsaKey& key) {
    constexpr std::size_t sha_256_length = 32;
    constexpr DWORD public_key_mark = 0x31415352;
    const OctetView modulus = without_leading_zeros(key.modulus);
    const OctetView exponent = without_leading_zeros(key.exponent);
    if (message.size() != sha_256_length || exponent.size() > sizeof(DWORD) || modulus.empty() ||
        signature.size() != modulus.size()) {
        return false;
    }
    struct {
        BLOBHEADER kind{PUBLICKEYBLOB, CUR_BLOB_VERSION, 0, CALG_RSA_SIGN};
        RSAPUBKEY key;
    } head{.key{public_key_mark, 8 * length_of(modulus)}};
    for (const BYTE byte : exponent) head.key.pubexp = head.key.pubexp << 8 | byte;
    std::vector<BYTE> blob{input_at(&head), input_at(&head + 1)};
    blob.insert(blob.end(), modulus.rbegin(), modulus.rend());
    const std::vector<BYTE> reversed{signature.rbegin(), signature.rend()};

    HCRYPTPROV provider = 0;
    HCRYPTKEY imported = 0;
    HCRYPTHASH hash = 0;
    const bool holds =
        CryptAcquireContextW(&provider, nullptr, nullptr, PROV_RSA_AES, CRYPT_VERIFYCONTEXT) != 0 &&
        CryptImportKey(provider, blob.data(), length_of(blob), 0, 0, &imported) != 0 &&
        CryptCreateHash(provider, CALG_SHA_256, 0, 0, &hash) != 0 &&
        CryptSetHashParam(hash, HP_HASHVAL, input_at(message.data()), 0) != 0 &&
        CryptVerifySignatureW(hash, reversed.data(), length_of(reversed), imported, nullptr,
                              CRYPT_NOHASHOID) != 0;
    CryptDestroyHash(hash);
    CryptDestroyKey(imported);
    CryptReleaseContext(provider, 0);
    return holds;
}

}  // namespace divvy
