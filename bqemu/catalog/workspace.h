#pragma once

#include <string>

#include "bqemu/catalog/catalog.h"

namespace bqemu {

// What a name that leaves out its project or dataset falls back on.
struct NameDefaults {
  std::string project;
  DatasetName dataset;  // Its `dataset` is empty if there is no default.
  bool sees_temporary = true;
};

// All that a statement can see: the database, and its session's temporary objects.
struct Workspace {
  Catalog permanent;
  Catalog temporary;
  bool in_transaction = false;

  Catalog& For(const DatasetName& name) { return name.is_temporary() ? temporary : permanent; }
  const Catalog& For(const DatasetName& name) const {
    return name.is_temporary() ? temporary : permanent;
  }

  TablePtr FindTable(const ObjectName& name) const { return For(name.in).FindTable(name); }
  TablePtr GetTable(const ObjectName& name) const;

  // A bare name means a temporary table if there is one.
  ObjectName ResolveTable(const ast::Path& path, const NameDefaults& defaults) const;

  // Likewise for a routine. Null if there is none.
  RoutinePtr FindRoutine(const ast::Path& path, const NameDefaults& defaults) const;
};

// These complete a name without looking at what exists. `noun` is for the error message.
ObjectName QualifyObject(const ast::Path& path, const NameDefaults& defaults,
                         std::string_view noun = "Table");
DatasetName QualifyDataset(std::span<const ast::Identifier> path, const NameDefaults& defaults);

}  // namespace bqemu
