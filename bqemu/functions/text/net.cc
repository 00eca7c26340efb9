#include <string>
#include <utility>
#include <vector>

#include <absl/strings/ascii.h>
#include <arpa/inet.h>
#include <libpsl.h>

#include "bqemu/base/literal_text.h"
#include "bqemu/functions/lift.h"
#include "bqemu/functions/text/families.h"
#include "bqemu/functions/text/letters.h"
#include "bqemu/functions/text/slice.h"
#include "bqemu/functions/text/units.h"

// The NET functions, which only take apart the text of addresses and URLs.

namespace bqemu {
namespace {

constexpr int64_t kIpv4Bytes = 4;
constexpr int64_t kIpv6Bytes = 16;

bool IsAddressSize(int64_t size) { return size == kIpv4Bytes || size == kIpv6Bytes; }

RowResult<Bytes> IpFromString(Call& call, String text) {
  const bool is_ipv6 = text.find(':') != kNotFound;
  std::array<char, INET6_ADDRSTRLEN> terminated{};
  std::string& out = call.scratch();
  out.resize(is_ipv6 ? kIpv6Bytes : kIpv4Bytes);
  if (text.copy(terminated.data(), terminated.size() - 1) == text.size() &&
      text.find('\0') == kNotFound &&
      inet_pton(is_ipv6 ? AF_INET6 : AF_INET, terminated.data(), out.data()) == 1) {
    return Bytes(out);
  }
  if (call.safe()) return RowFailure();
  return call.Fail("NET.IP_FROM_STRING() encountered an unparseable IP-address: %s",
                   StringLiteral(text));
}

RowFailure FailAsNoAddress(const Call& call, std::string_view function, int64_t size) {
  return call.Fail("%s() encountered a non-IPv4/IPv6 address. Expected 4 or 16 bytes but got %d",
                   function, size);
}

RowResult<String> IpToString(Call& call, Bytes address) {
  if (!IsAddressSize(address.size()))
    return FailAsNoAddress(call, "NET.IP_TO_STRING", address.size());
  std::string& out = call.scratch();
  out.resize(INET6_ADDRSTRLEN);
  return String(inet_ntop(address.size() == kIpv4Bytes ? AF_INET : AF_INET6, address.data(),
                          out.data(), out.size()));
}

RowResult<Bytes> KeepPrefix(Call& call, std::string_view function, std::string_view address,
                            int64_t bits) {
  if (bits < 0 || bits > 8 * std::ssize(address)) {
    return call.Fail("%s() encountered an invalid prefix length. Expected [0, %d] but got %d",
                     function, 8 * address.size(), bits);
  }
  std::string& out = call.scratch();
  for (const char byte : address) {
    out += static_cast<char>(byte & 0xFF00 >> std::clamp<int64_t>(bits, 0, 8));
    bits -= 8;
  }
  return Bytes(out);
}

RowResult<Bytes> IpNetMask(Call& call, int64_t size, int64_t bits) {
  if (!IsAddressSize(size)) return FailAsNoAddress(call, "NET.IP_NET_MASK", size);
  return KeepPrefix(call, "NET.IP_NET_MASK", std::string(size, '\xFF'), bits);
}

RowResult<Bytes> IpTrunc(Call& call, Bytes address, int64_t bits) {
  if (!IsAddressSize(address.size())) return FailAsNoAddress(call, "NET.IP_TRUNC", address.size());
  return KeepPrefix(call, "NET.IP_TRUNC", address, bits);
}

RowResult<Bytes> Ipv4FromInt64(Call& call, int64_t number) {
  if (number < INT32_MIN || number > UINT32_MAX) {
    return call.Fail(
        "NET.IPV4_FROM_INT64() encountered an invalid integer IP. Expected range: [-0x80000000, "
        "0xFFFFFFFF]; got %d",
        number);
  }
  const uint32_t address = htonl(number);
  return Bytes(call.scratch().append(reinterpret_cast<const char*>(&address), sizeof address));
}

RowResult<int64_t> Ipv4ToInt64(Call& call, Bytes address) {
  if (address.size() != kIpv4Bytes) {
    return call.Fail(
        "NET.IPV4_TO_INT64() encountered a non-IPv4 address. Expected 4 bytes but got %d",
        address.size());
  }
  uint32_t number = 0;
  std::memcpy(&number, address.data(), sizeof number);
  return ntohl(number);
}

std::string_view WithoutScheme(std::string_view url) {
  if (url.starts_with("//")) return url.substr(2);
  const auto end = std::ranges::find_if_not(
      url, [](char c) { return absl::ascii_isalnum(c) || c == '+' || c == '-' || c == '.'; });
  const std::string_view rest(end, url.end());
  return rest.starts_with("://") ? rest.substr(3) : url;
}

std::optional<Slice<String>> Host(String url) {
  std::string_view host = WithoutScheme(TrimAsciiSpace(url));
  host = {host.begin(),
          std::ranges::find_if(host, [](char c) { return c == '/' || c == '?' || c == '#'; })};
  host.remove_prefix(host.rfind('@') + 1);
  const size_t bracket = host.starts_with('[') ? host.find(']') : kNotFound;
  host = host.substr(0, bracket != kNotFound ? bracket + 1 : host.find(':'));
  return host.empty() ? std::nullopt : std::optional(Slice<String>{host});
}

// Where the label that is `labels` from the end of `name` begins, or kNotFound.
size_t LabelFromEnd(std::string_view name, size_t labels) {
  for (size_t i = name.size(); i-- > 0;) {
    if (name[i] == '.' && --labels == 0) return i + 1;
  }
  return labels == 1 ? 0 : kNotFound;
}

// How many labels of `name` are its ICANN public suffix; 0 if it has none.
size_t LookUpSuffix(const std::string& name) {
  constexpr size_t kMostSuffixLabels = 6;
  if (name.empty() || name.find("..") != kNotFound || name.find('\0') != kNotFound) return 0;
  for (size_t labels = kMostSuffixLabels; labels > 0; --labels) {
    const size_t suffix = LabelFromEnd(name, labels);
    if (suffix != kNotFound && psl_is_public_suffix2(psl_builtin(), &name[suffix],
                                                     PSL_TYPE_ICANN | PSL_TYPE_NO_STAR_RULE) != 0) {
      return labels;
    }
  }
  return 0;
}

// The list is slow to search and hosts recur, so each thread remembers those it met last.
size_t SuffixLabels(const std::string& name) {
  constexpr size_t kRemembered = 1024;
  constexpr size_t kLongestHost = 253;
  if (name.size() > kLongestHost) return LookUpSuffix(name);
  thread_local std::vector<std::pair<std::string, size_t>> hosts(kRemembered);
  auto& [host, labels] = hosts[std::hash<std::string>()(name) % kRemembered];
  if (host != name) {
    host = name;
    labels = LookUpSuffix(name);
  }
  return labels;
}

// The host's ICANN public suffix, with `kLabelsBefore` more labels.
template <size_t kLabelsBefore>
std::optional<Slice<String>> Domain(Call& call, String url) {
  const std::optional<Slice<String>> found = Host(url);
  if (!found) return std::nullopt;
  std::string_view host = found->text;
  while (host.starts_with('.')) host.remove_prefix(1);
  std::string& name = call.scratch();
  AssignAsciiLower(name, host.substr(0, host.find_last_not_of('.') + 1));
  const size_t labels = SuffixLabels(name);
  const size_t begin = labels == 0 ? kNotFound : LabelFromEnd(name, labels + kLabelsBefore);
  return begin == kNotFound ? std::nullopt : std::optional(Slice<String>{host.substr(begin)});
}

}  // namespace

void RegisterNetFunctions(FunctionRegistry& registry) {
  registry.AddScalar("NET.IP_FROM_STRING", {Lift<IpFromString>()});
  registry.AddScalar("NET.SAFE_IP_FROM_STRING", {Lift<IpFromString>()}, Function::kAlwaysSafe);
  registry.AddScalar("NET.IP_TO_STRING", {Lift<IpToString>()});
  registry.AddScalar("NET.IP_NET_MASK", {Lift<IpNetMask>()});
  registry.AddScalar("NET.IP_TRUNC", {Lift<IpTrunc>()});
  registry.AddScalar("NET.IPV4_FROM_INT64", {Lift<Ipv4FromInt64>()});
  registry.AddScalar("NET.IPV4_TO_INT64", {Lift<Ipv4ToInt64>()});
  registry.AddScalar("NET.HOST", {Lift<Host>()});
  registry.AddScalar("NET.PUBLIC_SUFFIX", {Lift<Domain<0>>()});
  registry.AddScalar("NET.REG_DOMAIN", {Lift<Domain<1>>()});
}

}  // namespace bqemu
