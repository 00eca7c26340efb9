#include <algorithm>
#include <array>

#include <absl/strings/str_format.h>

#include "bqemu/compare/reports.h"
#include "bqemu/formats/markup.h"
#include "bqemu/formats/row_writers.h"

namespace bqemu::compare {
namespace {

constexpr std::string_view kHead = R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
:root { color-scheme: light dark; --ink: #1c2430; --faint: #66707d; --line: #dde1e6; --page: #fff; }
@media (prefers-color-scheme: dark) { :root { --ink: #e6e9ee; --faint: #9aa4b1; --line: #39414c; --page: #14181e; } }
body { font: 15px/1.5 system-ui, sans-serif; color: var(--ink); background: var(--page); max-width: 1080px; margin: 2rem auto; padding: 0 1rem; }
h1 { font-size: 1.5rem; overflow-wrap: anywhere; } h2 { font-size: 1.15rem; margin-top: 2.5rem; }
.scroll, pre { overflow-x: auto; }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums; }
th, td { padding: .35rem .6rem; border-bottom: 1px solid var(--line); text-align: right; }
td { white-space: nowrap; } tr > :first-child { text-align: left; }
.charts { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(420px, 100%), 1fr)); gap: 0 2rem; }
figure { margin: 1.2rem 0 0; } figcaption { font-weight: 600; } figcaption::first-letter { text-transform: uppercase; }
svg { width: 100%; height: auto; } svg text { fill: var(--ink); font-size: 13px; } svg line { stroke: var(--line); }
.note { color: var(--faint); } .fault { color: #d1342f; font-weight: 600; }
.key { display: inline-block; width: .8em; height: .8em; margin: 0 .3em 0 1em; border-radius: 2px; }
pre { border: 1px solid var(--line); padding: .8rem; border-radius: 4px; }
</style>
)";

constexpr const char* kRead = "#7fb3e6";
constexpr const char* kRewritten = "#e08a2e";
constexpr const char* kUntouched = "#8884";
constexpr int kLabelWidth = 170;
constexpr int kRowHeight = 26;

const char* ColourOf(size_t strategy) {
  constexpr std::array kColours = {"#3b7dd8", "#e08a2e", "#2e9e6b", "#c9528f",
                                   "#8a6fd1", "#a08a1f", "#2aa3b8", "#7a8594"};
  return kColours[strategy % kColours.size()];
}

std::string Text(double x, double y, const char* anchor, const std::string& text) {
  return absl::StrFormat(R"(<text x="%.1f" y="%.1f" text-anchor="%s">%s</text>)", x, y, anchor,
                         EscapeMarkup(TerminalText(text, 20).text));
}

std::string Box(double x, double y, double width, double height, const char* colour,
                const std::string& title) {
  return absl::StrFormat(
      R"(<rect x="%.2f" y="%.1f" width="%.2f" height="%.1f" fill="%s"><title>%s</title></rect>)", x,
      y, width, height, colour, EscapeMarkup(title));
}

std::string Key(const char* colour, const std::string& meaning) {
  return absl::StrFormat(R"(<span class="key" style="background:%s"></span>%s)", colour,
                         EscapeMarkup(meaning));
}

std::string Figure(const std::string& title, int width, size_t height, const std::string& shapes,
                   const std::string& legend = "") {
  return absl::StrFormat(
      "<figure><figcaption>%s</figcaption>\n<svg viewBox=\"0 0 %d %d\" role=\"img\" "
      "aria-label=\"%s\">%s</svg>%s</figure>\n",
      EscapeMarkup(title), width, height, EscapeMarkup(title), shapes,
      legend.empty() ? "" : "<div class=\"note\">" + legend + "</div>");
}

double Largest(std::span<const Comparison> comparisons, const Metric& metric) {
  double largest = 1e-12;
  for (const Comparison& comparison : comparisons) {
    for (const Measurement& measured : comparison.measurements)
      largest = std::max(largest, metric.value(comparison, measured));
  }
  return largest;
}

std::string BarChart(const Comparison& comparison, const Metric& metric) {
  const double scale = 250 / Largest({&comparison, 1}, metric);
  std::string shapes;
  for (size_t i = 0; i < comparison.measurements.size(); ++i) {
    const Measurement& measured = comparison.measurements[i];
    const double value = metric.value(comparison, measured);
    const double y = static_cast<double>(i) * kRowHeight;
    shapes += Text(kLabelWidth - 8, y + 17, "end", measured.strategy.name) +
              Box(kLabelWidth, y + 4, value * scale, 18, ColourOf(i), measured.strategy.name) +
              Text(kLabelWidth + value * scale + 6, y + 17, "start", metric.format(value));
  }
  return Figure(metric.title, 520, comparison.measurements.size() * kRowHeight, shapes);
}

// The swept values are evenly spaced, since they need not be numbers.
std::string SweepChart(const Report& report, const Metric& metric) {
  const std::vector<Comparison>& all = report.comparisons;
  const double largest = Largest(all, metric);
  const auto x = [&](size_t i) {
    return 100 + 390 * static_cast<double>(i) / static_cast<double>(all.size() - 1);
  };
  const auto y = [&](double value) { return 190 - 175 * value / largest; };
  std::string shapes;
  for (const double value : {0.0, largest / 2, largest})
    shapes +=
        absl::StrFormat(R"(<line x1="90" x2="505" y1="%.1f" y2="%.1f"/>)", y(value), y(value)) +
        Text(84, y(value) + 4, "end", metric.format(value));
  for (size_t i = 0; i < all.size(); ++i) shapes += Text(x(i), 212, "middle", all[i].value);
  std::string legend;
  for (size_t s = 0; s < all[0].measurements.size(); ++s) {
    const std::string& name = all[0].measurements[s].strategy.name;
    std::string points;
    for (size_t i = 0; i < all.size(); ++i) {
      const double value = metric.value(all[i], all[i].measurements[s]);
      absl::StrAppendFormat(&points, "%.1f,%.1f ", x(i), y(value));
      shapes += Box(x(i) - 3, y(value) - 3, 6, 6, ColourOf(s), name + ": " + metric.format(value));
    }
    // Dashes of its own keep a line in sight where another has the same values.
    absl::StrAppendFormat(
        &shapes,
        R"(<polyline points="%s" fill="none" stroke="%s" stroke-width="2" stroke-dasharray="%d %d"/>)",
        points, ColourOf(s), 8, 3 * s);
    legend += Key(ColourOf(s), name) + " ";
  }
  return Figure(metric.title + (" by " + report.swept), 520, 220, shapes, legend);
}

// In each strategy's row, the upper half shows what it read and the lower what it rewrote.
std::string PartitionStrip(const Comparison& comparison) {
  if (comparison.partitions.empty()) return "";
  std::vector<std::string> ids(comparison.partitions.begin(), comparison.partitions.end());
  std::ranges::stable_sort(ids, {}, &std::string::size);
  const double step = (1040.0 - kLabelWidth) / static_cast<double>(ids.size());
  const double width = step > 4 ? step - 1 : step;
  std::string shapes;
  double y = 0;
  for (const Measurement& measured : comparison.measurements) {
    shapes += Text(kLabelWidth - 8, y + 17, "end", measured.strategy.name);
    for (size_t i = 0; i < ids.size(); ++i) {
      const double x = kLabelWidth + step * static_cast<double>(i);
      const bool read = measured.partitions.read.contains(ids[i]);
      const bool rewritten = measured.partitions.rewritten.contains(ids[i]);
      shapes += Box(x, y + 2, width, 10, read ? kRead : kUntouched,
                    ids[i] + (read ? " read" : " not read")) +
                Box(x, y + 12, width, 10, rewritten ? kRewritten : kUntouched,
                    ids[i] + (rewritten ? " rewritten" : " not rewritten"));
    }
    y += kRowHeight;
  }
  shapes += Text(kLabelWidth, y + 14, "start", ids.front()) + Text(1040, y + 14, "end", ids.back());
  return Figure("partitions", 1044, static_cast<size_t>(y) + 20, shapes,
                Key(kRead, "read") + Key(kRewritten, "rewritten") + Key(kUntouched, "untouched"));
}

std::string Table(const Comparison& comparison, const std::vector<Metric>& metrics) {
  std::string html = "<div class=\"scroll\"><table>\n<tr><th>strategy</th>";
  for (const Metric& metric : metrics) absl::StrAppendFormat(&html, "<th>%s</th>", metric.title);
  for (const Measurement& measured : comparison.measurements) {
    html += "</tr>\n<tr><td>" + EscapeMarkup(measured.strategy.name) + "</td>";
    for (const Metric& metric : metrics)
      html += "<td>" + metric.format(metric.value(comparison, measured)) + "</td>";
  }
  return html + "</tr>\n</table></div>\n";
}

template <typename Draw>
std::string Charts(const std::vector<Metric>& metrics, Draw draw) {
  std::string html = "<div class=\"charts\">\n";
  for (const Metric& metric : metrics) html += metric.is_charted ? draw(metric) : "";
  return html + "</div>\n";
}

}  // namespace

std::string HtmlReport(const Report& report) {
  const std::vector<Metric> metrics = MetricsOf(report);
  const std::string title = "Strategies compared on " + EscapeMarkup(report.table);
  std::string html = absl::StrFormat(
      "%s<title>%s</title>\n<h1>%s</h1>\n%s\n<p class=\"note\">Cost is on demand, at $%g a TiB. "
      "Time is the median of %d runs. %s</p>\n",
      kHead, title, title,
      report.Agrees() ? "<p>All strategies leave the same rows.</p>"
                      : "<p class=\"fault\">The strategies do not leave the same rows.</p>",
      report.price_per_tib, report.runs, kTimeCaveat);
  if (report.comparisons.size() > 1)
    html += Charts(metrics, [&](const Metric& metric) { return SweepChart(report, metric); });
  for (const Comparison& comparison : report.comparisons) {
    html += "<h2>" + EscapeMarkup(HeadingOf(report, comparison)) + "</h2>\n" +
            Table(comparison, metrics);
    for (const Measurement& measured : comparison.measurements) {
      if (measured.difference.empty()) continue;
      html += "<p class=\"fault\">" + EscapeMarkup(measured.strategy.name) + " differs</p>\n<pre>" +
              EscapeMarkup(measured.difference) + "</pre>\n";
    }
    if (&comparison == &report.comparisons.back())
      html += Charts(metrics, [&](const Metric& metric) { return BarChart(comparison, metric); });
    html += PartitionStrip(comparison);
  }
  html += "<h2>SQL</h2>\n";
  for (const Measurement& measured : report.comparisons.back().measurements)
    html += "<details open><summary>" + EscapeMarkup(measured.strategy.name) + "</summary><pre>" +
            EscapeMarkup(measured.strategy.sql) + "</pre></details>\n";
  return html + "</html>\n";
}

}  // namespace bqemu::compare
