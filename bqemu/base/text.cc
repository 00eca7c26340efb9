#include "bqemu/base/text.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>
#include <vector>

#include <absl/strings/ascii.h>
#include <absl/strings/str_format.h>

namespace bqemu {
namespace {

size_t EditDistanceIgnoringCase(std::string_view a, std::string_view b) {
  std::vector<size_t> costs(b.size() + 1);
  std::ranges::iota(costs, 0);
  for (const char c : a) {
    size_t diagonal = costs[0]++;
    for (size_t j = 1; j <= b.size(); ++j) {
      const size_t substitution = diagonal + (AsciiLower(c) == AsciiLower(b[j - 1]) ? 0 : 1);
      diagonal = std::exchange(costs[j], std::min({substitution, costs[j] + 1, costs[j - 1] + 1}));
    }
  }
  return costs.back();
}

}  // namespace

std::string AsciiLower(std::string_view text) { return absl::AsciiStrToLower(ToAbsl(text)); }
std::string AsciiUpper(std::string_view text) { return absl::AsciiStrToUpper(ToAbsl(text)); }

std::string_view TrimAsciiSpace(std::string_view text) {
  return ToStd(absl::StripAsciiWhitespace(ToAbsl(text)));
}

std::string FormatBytes(int64_t bytes) {
  constexpr std::array kUnits = {"KiB", "MiB", "GiB", "TiB"};
  if (bytes < 1024) return absl::StrFormat("%d B", bytes);
  auto amount = static_cast<double>(bytes) / 1024;
  size_t unit = 0;
  for (; amount >= 1024 && unit + 1 < kUnits.size(); ++unit) amount /= 1024;
  return absl::StrFormat("%.1f %s", amount, kUnits[unit]);
}

std::string Join(std::span<const std::string> items, std::string_view separator) {
  return Join(items, separator, [](const std::string& item) -> std::string_view { return item; });
}

std::string DidYouMean(std::string_view name, std::span<const std::string> candidates) {
  constexpr size_t kLongestName = 300;
  if (name.size() > kLongestName) return "";
  const std::string* best = nullptr;
  size_t to_beat = std::min<size_t>((name.size() + 1) / 3, 3) + 1;
  for (const std::string& candidate : candidates) {
    const size_t distance = EditDistanceIgnoringCase(name, candidate);
    if (distance < to_beat) {
      to_beat = distance;
      best = &candidate;
    }
  }
  return best == nullptr ? "" : "; Did you mean " + *best + "?";
}

}  // namespace bqemu
