#include "bqemu/compare/reports.h"

#include <algorithm>
#include <cmath>

#include <nlohmann/json.hpp>

#include "bqemu/base/text.h"
#include "bqemu/formats/row_writers.h"

namespace bqemu::compare {
namespace {

std::string Count(double value) {
  std::string digits = absl::StrFormat("%.0f", std::abs(value));
  for (size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, ",");
  return value < 0 ? "-" + digits : digits;
}

std::string Size(double bytes) { return FormatBytes(std::llround(bytes)); }
std::string Dollars(double amount) { return absl::StrFormat("$%.*f", amount >= 1 ? 2 : 6, amount); }
std::string Duration(double seconds) {
  return seconds >= 1 ? absl::StrFormat("%.2f s", seconds)
                      : absl::StrFormat("%.1f ms", seconds * 1e3);
}

std::string Bar(double share) {
  constexpr int kEighths = 8 * 16;
  constexpr std::array kPartial = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
  const auto eighths = static_cast<size_t>(std::ceil(share * kEighths));
  std::string bar;
  for (size_t i = 0; i < eighths / 8; ++i) bar += "█";
  return bar + kPartial[eighths % 8];
}

std::string TextTable(const Comparison& comparison, const std::vector<Metric>& metrics) {
  const auto& most = *std::ranges::max_element(
      comparison.measurements, {},
      [](const Measurement& each) { return each.statistics.bytes_processed; });
  std::vector<std::vector<TerminalText>> lines(1, {TerminalText("strategy"), TerminalText("")});
  for (const Metric& metric : metrics) lines[0].emplace_back(metric.title);
  for (const Measurement& measured : comparison.measurements) {
    const double share = static_cast<double>(measured.statistics.bytes_processed) /
                         std::max(1.0, static_cast<double>(most.statistics.bytes_processed));
    lines.push_back({TerminalText(measured.strategy.name), TerminalText(Bar(share))});
    for (const Metric& metric : metrics)
      lines.back().emplace_back(metric.format(metric.value(comparison, measured)));
  }
  std::vector<size_t> widths(lines[0].size());
  for (const std::vector<TerminalText>& line : lines) {
    for (size_t c = 0; c < line.size(); ++c) widths[c] = std::max(widths[c], line[c].width);
  }
  std::string out;
  for (const std::vector<TerminalText>& line : lines) {
    for (size_t c = 0; c < line.size(); ++c) {
      const std::string padding(widths[c] - line[c].width, ' ');
      out += (c == 0 ? "" : "  ") + (c < 2 ? line[c].text + padding : padding + line[c].text);
    }
    out += '\n';
  }
  return out;
}

}  // namespace

std::vector<Metric> MetricsOf(const Report& report) {
  using In = const Comparison&;
  using Of = const Measurement&;
  std::vector<Metric> metrics{
      {"processed", [](In, Of each) -> double { return each.statistics.bytes_processed; }, Size,
       true},
      {"billed", [](In, Of each) -> double { return each.statistics.bytes_billed; }, Size},
      {"cost", [](In, Of each) { return each.dollars; }, Dollars, true},
      {"partitions read", [](In, Of each) -> double { return each.partitions.read.size(); }, Count},
      {"rewritten", [](In, Of each) -> double { return each.partitions.rewritten.size(); }, Count},
      {"rows removed", [](In all, Of each) -> double { return all.rows_before - each.rows_left; },
       Count},
      {"local time", [](In, Of each) { return each.seconds; }, Duration, true},
      {"peak memory", [](In, Of each) -> double { return each.peak_bytes; }, Size, true}};
  if (report.comparisons[0].measurements[0].duplicates_left)
    metrics.insert(
        metrics.begin() + 6,
        {"duplicates left", [](In, Of each) -> double { return *each.duplicates_left; }, Count});
  return metrics;
}

std::string HeadingOf(const Report& report, const Comparison& comparison) {
  const size_t partitions = comparison.partitions.size();
  return absl::StrFormat("%s%s, %s rows in %d partition%s",
                         report.swept.empty() ? "" : report.swept + "=" + comparison.value + ": ",
                         report.table, Count(static_cast<double>(comparison.rows_before)),
                         partitions, partitions == 1 ? "" : "s");
}

std::string TextReport(const Report& report) {
  std::string out;
  for (const Comparison& comparison : report.comparisons) {
    out += TerminalText(HeadingOf(report, comparison)).text + "\n\n" +
           TextTable(comparison, MetricsOf(report)) + "\n";
    for (const Measurement& measured : comparison.measurements) {
      if (!measured.difference.empty())
        out +=
            TerminalText(measured.strategy.name).text + " differs: " + measured.difference + "\n";
    }
  }
  return absl::StrFormat(
      "%s%s\nCost is on demand, at $%g a TiB. Time is the median of %d run%s.\n%s\n", out,
      report.Agrees() ? "All strategies leave the same rows."
                      : "The strategies do NOT leave the same rows.",
      report.price_per_tib, report.runs, report.runs == 1 ? "" : "s", kTimeCaveat);
}

std::string JsonReport(const Report& report) {
  using Json = nlohmann::ordered_json;
  Json json{{"table", report.table},
            {"runs", report.runs},
            {"price_per_tib", report.price_per_tib},
            {"same_rows", report.Agrees()},
            {"note", kTimeCaveat}};
  for (const Comparison& comparison : report.comparisons) {
    Json entry{{"rows_before", comparison.rows_before},
               {"partitions", comparison.partitions.size()}};
    if (!report.swept.empty()) entry["define"][report.swept] = comparison.value;
    for (const Measurement& measured : comparison.measurements) {
      Json strategy{{"name", measured.strategy.name},
                    {"bytes_processed", measured.statistics.bytes_processed},
                    {"bytes_billed", measured.statistics.bytes_billed},
                    {"cost_usd", measured.dollars},
                    {"partitions_read", measured.partitions.read.size()},
                    {"partitions_rewritten", measured.partitions.rewritten.size()},
                    {"partition_ids_read", measured.partitions.read},
                    {"partition_ids_rewritten", measured.partitions.rewritten},
                    {"rows_removed", comparison.rows_before - measured.rows_left},
                    {"local_seconds", measured.seconds},
                    {"peak_memory_bytes", measured.peak_bytes}};
      if (measured.duplicates_left) strategy["duplicates_left"] = *measured.duplicates_left;
      if (!measured.difference.empty()) strategy["difference"] = measured.difference;
      entry["strategies"].push_back(std::move(strategy));
    }
    json["comparisons"].push_back(std::move(entry));
  }
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace bqemu::compare
