#pragma once

#include <optional>
#include <string>

#include "bqemu/catalog/workspace.h"

namespace bqemu {

// A view of INFORMATION_SCHEMA, or __TABLES__, over one dataset or one region.
struct MetadataView {
  std::string name;
  DatasetName scope;     // For a region, only the project is set.
  std::string location;  // Of a region.

  // Empty if `path` names no such view.
  static std::optional<MetadataView> Resolve(const ast::Path& path, const NameDefaults& defaults);

  TableDefinitionPtr Definition() const;

  // A table with the view's rows as they are now.
  TablePtr Build(const Catalog& catalog, Timestamp now) const;
};

}  // namespace bqemu
