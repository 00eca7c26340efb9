#include "bqemu/testing/row_matching.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <string>

#include <absl/container/flat_hash_map.h>

#include "bqemu/types/numeric.h"

namespace bqemu::testing {
namespace {

// Beyond this many, mismatches are not searched for their closest counterparts.
constexpr size_t kMostPaired = 200;

std::optional<double> Inexact(const Value& value) {
  if (value.is_null() || !value.type().is_number() || value.type().is(TypeKind::kInt64))
    return std::nullopt;
  return value.type().is(TypeKind::kFloat64)   ? value.as_float64()
         : value.type().is(TypeKind::kNumeric) ? ToDouble(value.as_numeric())
                                               : ToDouble(value.as_bignumeric());
}

bool IsNested(const Value& value) {
  return !value.is_null() && (value.type().is_array() || value.type().is_struct());
}

bool RowsMatch(std::span<const Value> a, std::span<const Value> b, double tolerance) {
  return std::ranges::equal(
      a, b, [&](const Value& x, const Value& y) { return CellsMatch(x, y, tolerance); });
}

// What rows that match have in common, and the numbers in which they may differ.
struct Outline {
  std::string key;
  std::vector<double> numbers;

  void Add(std::span<const Value> values, bool is_tolerant) {
    key += '(';
    for (const Value& value : values) {
      const std::optional<double> number = Inexact(value);
      if (IsNested(value)) {
        Add(value.children(), is_tolerant);
      } else if (number && !std::isnan(*number) && (is_tolerant || *number == 0)) {
        numbers.push_back(*number);
      } else if (value.type().is(TypeKind::kInterval) && !value.is_null()) {
        key += std::to_string(static_cast<int64_t>(value.as_interval().TotalMicros()));
      } else {
        key += value.ToSql();
      }
      key += ',';
    }
    key += ')';
  }
};

// Rows with one outline, each side sorted by its numbers.
class Group {
 public:
  void Add(bool is_expected, size_t index, std::vector<double> numbers) {
    (is_expected ? expected_ : actual_).push_back({std::move(numbers), index});
  }

  template <typename Matches>
  void Match(Matches matches, std::vector<size_t>& missing, std::vector<size_t>& unexpected) {
    std::ranges::sort(expected_);
    std::ranges::sort(actual_);
    partner_of_actual_.assign(actual_.size(), kNone);
    size_t failures = 0;
    for (size_t e = 0; e < expected_.size(); ++e) {
      if (e < actual_.size() && partner_of_actual_[e] == kNone &&
          matches(expected_[e].second, actual_[e].second)) {
        partner_of_actual_[e] = e;
      } else if (failures > kMostPaired || !Augment(e, matches)) {
        ++failures;
        missing.push_back(expected_[e].second);
      }
    }
    for (size_t a = 0; a < actual_.size(); ++a) {
      if (partner_of_actual_[a] == kNone) unexpected.push_back(actual_[a].second);
    }
  }

 private:
  static constexpr size_t kNone = SIZE_MAX;

  // With a tolerance, a row may have to give up its match for another: a search for a free one.
  template <typename Matches>
  bool Augment(size_t start, Matches matches) {
    std::vector<size_t> reached_from(actual_.size(), kNone);  // The actual row before, or itself.
    std::vector<size_t> unreached(actual_.size());
    for (size_t a = 0; a < unreached.size(); ++a) unreached[a] = a;
    for (std::deque<size_t> queue{kNone}; !queue.empty(); queue.pop_front()) {
      const size_t via = queue.front();
      const size_t e = via == kNone ? start : partner_of_actual_[via];
      const auto reached = std::ranges::partition(
          unreached, [&](size_t a) { return !matches(expected_[e].second, actual_[a].second); });
      for (size_t a : reached) {
        reached_from[a] = via;
        queue.push_back(a);
        if (partner_of_actual_[a] != kNone) continue;
        for (; reached_from[a] != kNone; a = reached_from[a])
          partner_of_actual_[a] = partner_of_actual_[reached_from[a]];
        partner_of_actual_[a] = start;
        return true;
      }
      unreached.erase(reached.begin(), reached.end());
    }
    return false;
  }

  std::vector<std::pair<std::vector<double>, size_t>> expected_;
  std::vector<std::pair<std::vector<double>, size_t>> actual_;
  std::vector<size_t> partner_of_actual_;
};

size_t CountMatchingCells(const Row& a, const Row& b, double tolerance) {
  size_t count = 0;
  for (size_t c = 0; c < a.size(); ++c) count += CellsMatch(a[c], b[c], tolerance) ? 1 : 0;
  return count;
}

}  // namespace

bool CellsMatch(const Value& a, const Value& b, double tolerance) {
  if (IsNested(a) && IsNested(b)) return RowsMatch(a.children(), b.children(), tolerance);
  const std::optional<double> x = Inexact(a);
  const std::optional<double> y = Inexact(b);
  if (x && y && tolerance > 0 && std::abs(*x - *y) <= tolerance * (1 + 1e-9)) return true;
  return a.data() == b.data() || (x && y && std::isnan(*x) && std::isnan(*y));
}

std::vector<Mismatch> MatchInOrder(const std::vector<Row>& expected, const std::vector<Row>& actual,
                                   double tolerance) {
  std::vector<Mismatch> mismatches;
  for (size_t i = 0; i < std::max(expected.size(), actual.size()); ++i) {
    if (i >= actual.size()) {
      mismatches.push_back({i, std::nullopt});
    } else if (i >= expected.size()) {
      mismatches.push_back({std::nullopt, i});
    } else if (!RowsMatch(expected[i], actual[i], tolerance)) {
      mismatches.push_back({i, i});
    }
  }
  return mismatches;
}

std::vector<Mismatch> MatchInAnyOrder(const std::vector<Row>& expected,
                                      const std::vector<Row>& actual, double tolerance) {
  absl::flat_hash_map<std::string, Group> groups;
  for (const std::vector<Row>* side : {&expected, &actual}) {
    for (size_t i = 0; i < side->size(); ++i) {
      Outline outline;
      outline.Add((*side)[i], tolerance > 0);
      groups[outline.key].Add(side == &expected, i, std::move(outline.numbers));
    }
  }
  std::vector<size_t> missing;
  std::vector<size_t> unexpected;
  for (auto& [key, group] : groups)
    group.Match([&](size_t e, size_t a) { return RowsMatch(expected[e], actual[a], tolerance); },
                missing, unexpected);
  std::ranges::sort(missing);
  std::ranges::sort(unexpected);

  std::vector<Mismatch> mismatches;
  for (const size_t e : missing) {
    const auto likeness = [&](size_t a) {
      return CountMatchingCells(expected[e], actual[a], tolerance);
    };
    const auto end =
        unexpected.begin() + static_cast<ptrdiff_t>(mismatches.size() < kMostPaired
                                                        ? std::min(unexpected.size(), kMostPaired)
                                                        : 0);
    const auto closest = std::ranges::max_element(unexpected.begin(), end, {}, likeness);
    const bool is_alone = missing.size() == 1 && unexpected.size() == 1;
    const bool is_alike =
        closest != end && (is_alone || 2 * likeness(*closest) >= expected[e].size());
    mismatches.push_back({e, is_alike ? std::optional(*closest) : std::nullopt});
    if (is_alike) unexpected.erase(closest);
  }
  for (const size_t a : unexpected) mismatches.push_back({std::nullopt, a});
  return mismatches;
}

}  // namespace bqemu::testing
