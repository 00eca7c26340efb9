// OpenSSL 3's EVP interface loads providers and allocates for each digest, which costs more than
// hashing a short value does.
#define OPENSSL_API_COMPAT 10101

#include <array>
#include <bit>
#include <cstring>

#include <farmhash.h>
#include <openssl/md5.h>
#include <openssl/sha.h>

#include "bqemu/functions/lift.h"
#include "bqemu/functions/text/families.h"

namespace bqemu {
namespace {

template <typename Context, auto kInit, auto kUpdate, auto kFinal, size_t kSize>
struct Digest {
  template <typename Text>
  static Bytes Of(Call& call, Text text) {
    std::string& out = call.scratch();
    out.resize(kSize);
    Context context;
    kInit(&context);
    InStretches(text.size(),
                [&](size_t begin, size_t end) { kUpdate(&context, &text[begin], end - begin); });
    kFinal(reinterpret_cast<unsigned char*>(out.data()), &context);
    return Bytes(out);
  }

  static std::vector<Overload> Overloads() { return {Lift<Of<String>>(), Lift<Of<Bytes>>()}; }
};

using Md5 = Digest<MD5_CTX, MD5_Init, MD5_Update, MD5_Final, MD5_DIGEST_LENGTH>;
using Sha1 = Digest<SHA_CTX, SHA1_Init, SHA1_Update, SHA1_Final, SHA_DIGEST_LENGTH>;
using Sha256 = Digest<SHA256_CTX, SHA256_Init, SHA256_Update, SHA256_Final, SHA256_DIGEST_LENGTH>;
using Sha512 = Digest<SHA512_CTX, SHA512_Init, SHA512_Update, SHA512_Final, SHA512_DIGEST_LENGTH>;

// Short text fits one block with its padding, which spares the buffering of Update and Final.
template <typename Text>
Bytes Md5Of(Call& call, Text text) {
  static_assert(std::endian::native == std::endian::little);
  std::array<unsigned char, MD5_CBLOCK> block{};
  const uint64_t bits = 8 * text.size();
  if (text.size() >= block.size() - sizeof bits) return Md5::Of(call, text);
  std::memcpy(block.data(), text.data(), text.size());
  block[text.size()] = 0x80;
  std::memcpy(&block[block.size() - sizeof bits], &bits, sizeof bits);
  MD5_CTX context;
  MD5_Init(&context);
  MD5_Transform(&context, block.data());
  const std::array state{context.A, context.B, context.C, context.D};
  return Bytes(call.scratch().append(reinterpret_cast<const char*>(state.data()), sizeof state));
}

template <typename Text>
int64_t FarmFingerprint(Text text) {
  return static_cast<int64_t>(util::Fingerprint64(text.data(), text.size()));
}

}  // namespace

void RegisterHashFunctions(FunctionRegistry& registry) {
  registry.AddScalar("MD5", {Lift<Md5Of<String>>(), Lift<Md5Of<Bytes>>()});
  registry.AddScalar("SHA1", Sha1::Overloads());
  registry.AddScalar("SHA256", Sha256::Overloads());
  registry.AddScalar("SHA512", Sha512::Overloads());
  registry.AddScalar("FARM_FINGERPRINT",
                     {Lift<FarmFingerprint<String>>(), Lift<FarmFingerprint<Bytes>>()});
}

}  // namespace bqemu
