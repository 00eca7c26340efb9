#include "bqemu/testing/test_case.h"

#include <algorithm>
#include <filesystem>
#include <map>

#include <re2/re2.h>

#include "bqemu/base/error.h"
#include "bqemu/base/text.h"
#include "bqemu/formats/value_reader.h"
#include "bqemu/types/number_text.h"
#include "bqemu/types/time_text.h"

namespace bqemu::testing {
namespace {

using enum Document::Kind;

Type TypeOfParameter(const Document& value) {
  if (value.kind == kList) {
    const bool has_floats = std::ranges::any_of(value.items, [](const Document& item) {
      return TypeOfParameter(item).is(TypeKind::kFloat64);
    });
    const Type element = has_floats            ? TypeKind::kFloat64
                         : value.items.empty() ? TypeKind::kString
                                               : TypeOfParameter(value.items[0]);
    if (element.is_array()) value.Fail("BigQuery has no arrays of arrays");
    return Type::Array(element);
  }
  if (value.kind == kMap) value.Fail("write this as {type: ..., value: ...}");
  if (value.kind == kBare && !ParseBool(value.text))
    return ParseInt64(value.text) ? TypeKind::kInt64 : TypeKind::kFloat64;
  if (EqualsIgnoreCase(value.key, "run_date")) return TypeKind::kDate;
  if (EqualsIgnoreCase(value.key, "run_time")) return TypeKind::kTimestamp;
  return !value.is_unquoted                       ? TypeKind::kString
         : ParseBool(value.text)                  ? TypeKind::kBool
         : ParseDate(value.text)                  ? TypeKind::kDate
         : ParseTimestamp(value.text, TimeZone()) ? TypeKind::kTimestamp
                                                  : TypeKind::kString;
}

std::pair<std::string, Value> ReadParameter(const Document& written, bool is_named) {
  if (!is_named) return ParseParameter(written.AsText());
  if (written.kind != kMap) return {written.key, ReadValue(written, TypeOfParameter(written))};
  written.AllowOnly({"type", "value"});
  const Type type = ReadType(written.Get("type").AsText());
  const Document* value = written.Find("value");
  return {written.key, value != nullptr ? ReadValue(*value, type) : Value::Null(type)};
}

Conditions ReadConditions(const Document& written, Conditions conditions) {
  Options& options = conditions.options;
  options.project = written.TextAt("project", options.project);
  options.dataset = written.TextAt("dataset", options.dataset);
  if (const Document* seed = written.Find("seed")) options.seed = seed->AsCount();
  if (const Document* now = written.Find("now"))
    At(*now, [&] { options.now = ReadScalar(now->AsText(), TypeKind::kTimestamp).as_timestamp(); });
  if (const Document* directory = written.Find("data_dir"))
    options.files.directory = PathOf(*directory);
  for (const Document& definition : written.MapAt("define"))
    conditions.definitions[definition.key] = definition.AsText();
  if (const Document* parameters = written.Find("params")) {
    for (const Document& item :
         parameters->kind == kMap ? parameters->AsMap() : parameters->AsList()) {
      At(item, [&] {
        auto parameter = ReadParameter(item, parameters->kind == kMap);
        std::erase_if(conditions.parameters, [&](const auto& old) {
          return !old.first.empty() && EqualsIgnoreCase(old.first, parameter.first);
        });
        conditions.parameters.push_back(std::move(parameter));
      });
    }
  }
  return conditions;
}

Script ScriptOfFile(const std::string& path) {
  return {path, std::string(Source::OfFile(path).bytes), true};
}

Script InlineScript(const Document& sql) {
  return {absl::StrFormat("%s:%d (sql)", *sql.file, sql.line), sql.AsText()};
}

std::vector<Script> ReadScripts(const Document* written) {
  std::vector<Script> scripts;
  for (const Document& item :
       written != nullptr ? written->AsOneOrList() : std::span<const Document>()) {
    if (item.kind == kMap) item.AllowOnly({"sql"});
    At(item, [&] {
      scripts.push_back(item.kind == kMap ? InlineScript(item.Get("sql"))
                                          : ScriptOfFile(PathOf(item)));
    });
  }
  return scripts;
}

void RequireOneOf(const Document& written, std::initializer_list<std::string_view> keys,
                  bool may_lack) {
  const auto count =
      std::ranges::count_if(keys, [&](std::string_view key) { return written.Has(key); });
  if (count > 1 || (count == 0 && !may_lack))
    written.Fail("give one of " +
                 Join(keys, ", ", [](std::string_view key) { return std::string(key); }));
}

void CheckGiven(const Document& table) {
  if (table.kind == kList) return;
  table.AllowOnly({"rows", "file", "sql", "mock", "schema"});
  RequireOneOf(table, {"rows", "file", "sql", "mock"}, table.Has("schema"));
  table.ListAt("rows");
  if (const Document* mock = table.Find("mock"); mock != nullptr && mock->kind == kMap)
    mock->AllowOnly({"rows", "seed", "rules", "like"});
}

void CheckExpectedRows(const Document& rows) {
  if (rows.kind == kList) return;
  rows.AllowOnly({"rows", "file", "ordered", "ignore_columns", "tolerance"});
  RequireOneOf(rows, {"rows", "file"}, false);
  rows.ListAt("rows");
}

void CheckExpect(const Document& expect) {
  expect.AllowOnly(
      {"tables", "result", "error", "variables", "max_bytes_processed", "partitions_rewritten"});
  for (const Document& item : expect.AsMap()) {
    if (item.kind == kNull) item.Fail(QuoteForMessage(item.key) + " has no value");
  }
  std::ranges::for_each(expect.MapAt("tables"), CheckExpectedRows);
  if (const Document* result = expect.Find("result")) CheckExpectedRows(*result);
  if (const Document* error = expect.Find("error")) {
    if (const RE2 pattern(error->AsText(), RE2::Quiet); !pattern.ok())
      error->Fail("this is not a regular expression: " + pattern.error());
    if (expect.Has("result")) error->Fail("a script that fails has no result");
  }
}

TestCase ReadTest(const Document& written, const Conditions& shared) {
  written.AllowOnly({"name", "description", "now", "seed", "params", "define", "project", "dataset",
                     "data_dir", "given", "run", "sql", "expect"});
  RequireOneOf(written, {"run", "sql"}, written.Has("expect"));
  TestCase test{written.Get("name").AsText(),     written.line,
                ReadConditions(written, shared),  written.MapAt("given"),
                ReadScripts(written.Find("run")), written.Find("expect")};
  if (written.Has("sql")) test.scripts.push_back(InlineScript(written.Get("sql")));
  std::ranges::for_each(test.given, CheckGiven);
  if (test.expect != nullptr) CheckExpect(*test.expect);
  if (test.scripts.empty() && (test.expect == nullptr || test.expect->items.empty()))
    written.Fail("this test runs nothing and expects nothing");
  return test;
}

Conditions DefaultConditions(const TestSettings& settings) {
  return {RepeatableOptions(settings.options), settings.definitions};
}

}  // namespace

std::string PathOf(const Document& written) {
  return (std::filesystem::path(*written.file).parent_path() / written.AsText()).lexically_normal();
}

void At(const Document& written, absl::FunctionRef<void()> body) {
  try {
    body();
  } catch (const Error& error) {
    if (error.message().contains(", line ")) throw;
    written.Fail(error.message());
  }
}

TestSuite ReadSuite(const Document& file, const TestSettings& settings) {
  file.AllowOnly({"setup", "datasets", "tests", "description", "now", "seed", "params", "define",
                  "project", "dataset", "data_dir"});
  TestSuite suite{ReadConditions(file, DefaultConditions(settings)), file.TextsAt("datasets"),
                  ReadScripts(file.Find("setup"))};
  if (file.ListAt("tests").empty()) file.Fail("the file has no tests");
  suite.tests.reserve(file.ListAt("tests").size());
  for (const Document& test : file.ListAt("tests"))
    suite.tests.push_back(ReadTest(test, suite.conditions));
  return suite;
}

TestSuite SuiteOfScript(const std::string& path, const TestSettings& settings) {
  const Conditions conditions = DefaultConditions(settings);
  return {.conditions = conditions,
          .tests = {{.name = std::filesystem::path(path).stem(),
                     .conditions = conditions,
                     .scripts = {ScriptOfFile(path)}}}};
}

}  // namespace bqemu::testing
