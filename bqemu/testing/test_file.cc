#include "bqemu/testing/test_file.h"

#include <algorithm>
#include <mutex>
#include <tuple>
#include <utility>

#include "bqemu/base/error.h"
#include "bqemu/base/text.h"
#include "bqemu/formats/error_text.h"
#include "bqemu/metadata/ddl_text.h"
#include "bqemu/testing/expectations.h"
#include "bqemu/testing/given.h"
#include "bqemu/types/calendar.h"

namespace bqemu::testing {
namespace {

// With those that a scheduled query gets.
std::vector<std::pair<std::string, Value>> ParametersOf(const Conditions& conditions) {
  std::vector<std::pair<std::string, Value>> all = conditions.parameters;
  const Timestamp now = *conditions.options.now;
  for (const auto& scheduled : {std::pair<std::string, Value>("run_time", now),
                                {"run_date", Value(DateOf(Datetime{now.micros}))}}) {
    const auto excludes = [&](const auto& given) {
      return given.first.empty() || EqualsIgnoreCase(given.first, scheduled.first);
    };
    if (std::ranges::none_of(all, excludes)) all.push_back(scheduled);
  }
  return all;
}

// Each script is a job, and the first that fails is the last.
void RunScripts(const std::vector<Script>& scripts, const Conditions& conditions,
                const TestSettings& settings, bool keeps_session, Observed& observed) {
  QueryOptions options{.parameters = ParametersOf(conditions),
                       .lists_tables = true,
                       .coverage = settings.coverage,
                       .cancellation = settings.cancellation,
                       .on_child_job = [&](const Result& result, const ChildJob&) {
                         observed.totals.Add(result.statistics());
                       }};
  for (const Script& script : scripts) {
    options.name = script.is_file ? script.name : "";
    const std::string text = FillPlaceholders(script.text, conditions.definitions);
    if (keeps_session && &script == &scripts.back()) observed.session.emplace(observed.database);
    const absl::StatusOr<Result> result = observed.session ? observed.session->Run(text, options)
                                                           : observed.database.Run(text, options);

    if (!result.ok()) {
      observed.error = result.status();
      observed.described_error = DescribeError(result.status(), script.name, text);
      return;
    }
    observed.result = *result;
  }
}

}  // namespace

Options RepeatableOptions(Options options) {
  options.now = options.now.value_or(Timestamp{Combine(ToDate({2025, 1, 1})).micros});
  options.seed = options.seed.value_or(0);
  return options;
}

absl::StatusOr<Result> ReadAllRows(Database& database, const ObjectName& name) {
  absl::StatusOr<Result> stored = database.loader().ReadTable(name);
  const bool is_computed = DetailsOf(stored.status()).reason == Reason::kInvalid &&
                           database.metadata().GetTable(name).ok();
  return is_computed ? database.Run("SELECT * FROM " + PathText(name)) : stored;
}

struct TestFile::Impl {
  struct SetUp {
    std::once_flag once;
    std::optional<Database> database;
    std::string failure;
  };

  // Tests share a set-up unless they change what its names and its text mean.
  const SetUp& SetUpFor(const TestCase& test) {
    Conditions conditions = suite.conditions;
    conditions.options.project = test.conditions.options.project;
    conditions.options.dataset = test.conditions.options.dataset;
    const auto is_used = [&](const std::string& name) {
      return std::ranges::any_of(suite.setup,
                                 [&](const Script& script) { return script.text.contains(name); });
    };
    for (const auto& [name, text] : test.conditions.definitions) {
      if (is_used(name)) conditions.definitions[name] = text;
    }
    std::unique_lock lock(mutex);
    SetUp& set_up =
        set_ups[{conditions.options.project, conditions.options.dataset, conditions.definitions}];
    lock.unlock();
    std::call_once(set_up.once, [&] {
      const absl::Status status = Guarded([&] { Prepare(set_up, conditions); });
      if (!status.ok()) set_up.failure = std::string(status.message()) + "\n";
    });
    return set_up;
  }

  void Prepare(SetUp& set_up, const Conditions& conditions) const {
    Observed observed{set_up.database.emplace(base.Fork(conditions.options))};
    for (const std::string& name : suite.datasets) {
      const DatasetName dataset = Unwrap(observed.database.metadata().Qualify(name + ".t")).in;
      if (!observed.database.metadata().GetDataset(dataset).ok())
        Unwrap(observed.database.metadata().Create(DatasetInfo{dataset}));
    }
    RunScripts(suite.setup, conditions, settings, false, observed);
    if (!observed.error.ok()) set_up.failure = "in setup: " + observed.described_error;
    if (observed.error.ok() && settings.after_setup) settings.after_setup(observed.database);
  }

  TestOutcome Run(const TestCase& test, const Database& set_up,
                  std::optional<uint64_t> shuffle) const {
    Options options = test.conditions.options;
    if (shuffle) options.shuffle = shuffle;
    Database database = set_up.Fork(options);
    TestOutcome outcome;
    const absl::Status status = Guarded([&] {
      for (const Document& given : test.given)
        At(given, [&] {
          ApplyGiven(database, given, test.conditions, settings.read_options, suite.setup.empty());
        });
      Observed observed{database};
      RunScripts(test.scripts, test.conditions, settings, NeedsSession(test.expect), observed);
      // No expectation can be met by what bqemu cannot run.
      const bool is_verdict =
          observed.error.ok() || DetailsOf(observed.error).reason < Reason::kNotImplemented;
      CheckExpectations(is_verdict ? test.expect : nullptr, observed, settings,
                        settings.may_update && !shuffle, outcome);
    });
    if (!status.ok()) outcome.failure += std::string(status.message()) + "\n";
    return outcome;
  }

  const Database& base;
  const TestSettings& settings;
  Document document;
  TestSuite suite;
  std::mutex mutex;
  std::map<std::tuple<std::string, std::string, Definitions>, SetUp> set_ups;
};

absl::StatusOr<TestFile> TestFile::Read(const std::string& path, const Database& base,
                                        const TestSettings& settings) {
  return Guarded([&] {
    const std::shared_ptr<Impl> impl(new Impl{base, settings});
    const bool is_yaml = FormatOfName(path) == FileFormat::kYaml;
    if (is_yaml) impl->document = Document::ParseYaml(Source::OfFile(path).Decoded(""));
    impl->suite = is_yaml ? ReadSuite(impl->document, settings) : SuiteOfScript(path, settings);
    return TestFile(impl);
  });
}

size_t TestFile::size() const { return impl_->suite.tests.size(); }
const std::string& TestFile::name(size_t test) const { return impl_->suite.tests[test].name; }
size_t TestFile::line(size_t test) const { return impl_->suite.tests[test].line; }

std::vector<std::string> TestFile::GivenFiles() const {
  std::vector<std::string> paths;
  for (const TestCase& test : impl_->suite.tests) {
    for (const Document& given : test.given) {
      const Document* file = given.kind == Document::Kind::kMap ? given.Find("file") : nullptr;
      if (file != nullptr && file->kind == Document::Kind::kString) paths.push_back(PathOf(*file));
    }
  }
  return paths;
}

TestOutcome TestFile::Run(size_t test) const {
  const TestCase& chosen = impl_->suite.tests[test];
  const Impl::SetUp& set_up = impl_->SetUpFor(chosen);
  if (!set_up.failure.empty()) return {set_up.failure};
  TestOutcome outcome = impl_->Run(chosen, *set_up.database, std::nullopt);
  for (uint64_t seed = 1; seed <= impl_->settings.shuffles && outcome.failure.empty(); ++seed) {
    if (const std::string failure = impl_->Run(chosen, *set_up.database, seed).failure;
        !failure.empty()) {
      outcome.failure = absl::StrFormat(
          "it depends on an order of rows that BigQuery does not promise: it fails with shuffle "
          "seed %d (--shuffle-seed=%d)\n%s",
          seed, seed, failure);
    }
  }
  return outcome;
}

}  // namespace bqemu::testing
