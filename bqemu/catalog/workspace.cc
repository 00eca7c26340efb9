#include "bqemu/catalog/workspace.h"

#include "bqemu/base/text.h"

namespace bqemu {

TablePtr Workspace::GetTable(const ObjectName& name) const {
  if (!name.in.is_temporary()) return permanent.GetTable(name);
  if (TablePtr table = temporary.FindTable(name)) return table;
  FailAs(Reason::kNotFound, "Not found: Table %s was not found in location US", name.ToString());
}

ObjectName Workspace::ResolveTable(const ast::Path& path, const NameDefaults& defaults) const {
  if (path.size() == 1 && defaults.sees_temporary) {
    if (ObjectName name = ObjectName::Temporary(path[0].name); temporary.FindTable(name) != nullptr)
      return name;
  }
  ObjectName name = QualifyObject(path, defaults);
  if (name.in.is_temporary() && !defaults.sees_temporary) {
    FailAt(path[0].position, "A permanent view or routine cannot use the temporary table %s",
           name.name);
  }
  return name;
}

RoutinePtr Workspace::FindRoutine(const ast::Path& path, const NameDefaults& defaults) const {
  if (path.size() == 1) {
    const RoutinePtr routine =
        temporary.FindRoutine(ObjectName::Temporary(AsciiLower(path[0].name)));
    if (routine != nullptr && defaults.sees_temporary) return routine;
    if (defaults.dataset.dataset.empty()) return nullptr;
  }
  return path.size() > 3 ? nullptr : permanent.FindRoutine(QualifyObject(path, defaults));
}

DatasetName QualifyDataset(std::span<const ast::Identifier> path, const NameDefaults& defaults) {
  if (path.empty()) return defaults.dataset;
  if (path.size() > 2) {
    FailAt(path[0].position,
           "Invalid project ID '%s'. Project IDs must contain 6-63 lowercase letters, digits, or "
           "dashes.",
           ast::PathText({path.begin(), path.end() - 1}));
  }
  if (path.size() == 2) return {path[0].name, path[1].name};
  if (EqualsIgnoreCase(path[0].name, kSessionDataset)) return ObjectName::Temporary("").in;
  return {defaults.dataset.project, path[0].name};
}

ObjectName QualifyObject(const ast::Path& path, const NameDefaults& defaults,
                         std::string_view noun) {
  if (path.size() == 1 && defaults.dataset.dataset.empty()) {
    Throw(Reason::kInvalid,
          absl::StrFormat("%s \"%s\" must be qualified with a dataset (e.g. dataset.%s).", noun,
                          path[0].name, AsciiLower(noun)),
          path[0].position);
  }
  return {QualifyDataset(std::span(path).first(path.size() - 1), defaults), path.back().name};
}

}  // namespace bqemu
