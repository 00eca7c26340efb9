#include "bqemu/cli/completion.h"

#include <set>

#include "bqemu/base/text.h"

namespace bqemu::cli {
namespace {

class Candidates {
 public:
  explicit Candidates(const std::string& word)
      : word_(word), qualifier_(word.substr(0, word.rfind('.') + 1)) {}

  void Add(const std::string& name) {
    if (EqualsIgnoreCase(std::string_view(name).substr(0, word_.size()), word_))
      names_.insert(name);
  }

  // After "t." comes a column, since t may be any alias.
  void AddColumns(const Schema& schema) {
    for (const ColumnInfo& column : schema) {
      if (qualifier_.empty() || !is_in_dataset) Add(qualifier_ + column.name);
      AddColumns(column.fields);
    }
  }

  std::vector<std::string> names() const { return {names_.begin(), names_.end()}; }

  bool is_in_dataset = false;

 private:
  const std::string& word_;
  std::string qualifier_;
  std::set<std::string> names_;
};

}  // namespace

std::vector<std::string> CompleteName(const Metadata& metadata, const std::string& word) {
  Candidates candidates(word);
  const std::vector<DatasetInfo> datasets = metadata.ListDatasets();
  for (const DatasetInfo& dataset : datasets)
    candidates.is_in_dataset |= word.starts_with(dataset.name.dataset + ".");
  const absl::StatusOr<ObjectName> unqualified = metadata.Qualify("t");
  for (const DatasetInfo& dataset : datasets) {
    const auto add = [&](const ObjectName& object) {
      candidates.Add(dataset.name.dataset + "." + object.name);
      if (unqualified.ok() && unqualified->in == dataset.name) candidates.Add(object.name);
    };
    for (const RoutineInfo& routine :
         metadata.ListRoutines(dataset.name).value_or(std::vector<RoutineInfo>()))
      add(routine.name);
    for (const TableInfo& table :
         metadata.ListTables(dataset.name).value_or(std::vector<TableInfo>())) {
      add(table.name);
      candidates.AddColumns(table.schema);
    }
  }
  for (const TableInfo& table : metadata.ListTemporaryTables()) {
    candidates.Add(table.name.name);
    candidates.AddColumns(table.schema);
  }
  for (const std::string& function : BuiltinFunctionNames()) candidates.Add(function + "(");
  for (const char* keyword :
       {"BEGIN",  "CREATE",      "DECLARE", "DELETE", "DISTINCT", "FROM",      "GROUP",   "HAVING",
        "INSERT", "LIMIT",       "MATCHED", "MERGE",  "ORDER",    "PARTITION", "QUALIFY", "SELECT",
        "TABLE",  "TRANSACTION", "UNNEST",  "UPDATE", "VALUES",   "WHERE"})
    candidates.Add(keyword);
  return candidates.names();
}

}  // namespace bqemu::cli
