#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>

namespace bqemu {

enum class ObjectKind : uint8_t {
  kSchema,
  kTable,
  kSnapshot,
  kExternalTable,
  kView,
  kMaterializedView,
  kFunction,
  kAggregateFunction,
  kTableFunction,
  kProcedure,
  kSearchIndex,
  kVectorIndex,
};

// As DDL spells it: "MATERIALIZED VIEW".
std::string_view ObjectKindName(ObjectKind kind);

// The dataset of temporary tables and functions, which is in no project.
inline constexpr std::string_view kSessionDataset = "_SESSION";

struct DatasetName {
  std::string project;
  std::string dataset;

  bool is_temporary() const { return project.empty(); }

  // "project:dataset", as error messages spell it.
  std::string ToString() const { return is_temporary() ? dataset : project + ":" + dataset; }
  friend auto operator<=>(const DatasetName&, const DatasetName&) = default;
};

// Of a table, a view or a routine.
struct ObjectName {
  DatasetName in;
  std::string name;

  static ObjectName Temporary(std::string name) {
    return {{"", std::string(kSessionDataset)}, std::move(name)};
  }

  // "project:dataset.name", as error messages spell it.
  std::string ToString() const { return in.ToString() + "." + name; }

  // "project.dataset.name", as SQL spells it.
  std::string ToPath() const {
    return (in.is_temporary() ? "" : in.project + ".") + in.dataset + "." + name;
  }
  friend auto operator<=>(const ObjectName&, const ObjectName&) = default;
};

}  // namespace bqemu
