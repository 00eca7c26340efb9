#pragma once

#include <functional>
#include <string>
#include <vector>

#include "bqemu/compare/comparison.h"

namespace bqemu::compare {

inline constexpr std::string_view kTimeCaveat =
    "Local time is not slot time: it shows how much work a strategy is for bqemu on this machine, "
    "and not how long BigQuery will take.";

// One column of the reports' tables.
struct Metric {
  const char* title;
  double (*value)(const Comparison& comparison, const Measurement& measured);
  std::string (*format)(double value);
  bool is_charted = false;
};

std::vector<Metric> MetricsOf(const Report& report);

// Such as "DAYS=7: shop.orders, 1,000 rows in 7 partitions".
std::string HeadingOf(const Report& report, const Comparison& comparison);

std::string TextReport(const Report& report);
std::string JsonReport(const Report& report);

// One page that needs no other file.
std::string HtmlReport(const Report& report);

}  // namespace bqemu::compare
