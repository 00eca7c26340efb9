#include <algorithm>
#include <utility>

#include "bqemu/base/text.h"
#include "bqemu/functions/cast.h"
#include "bqemu/statements/options.h"
#include "bqemu/statements/statements.h"
#include "bqemu/statements/table_edit.h"
#include "bqemu/statements/table_schema.h"
#include "bqemu/types/numeric.h"

namespace bqemu {
namespace {

using Kind = ast::AlterAction::Kind;

// Whether every value of `from` is one of `to`.
bool Widens(const Type& from, const Type& to) {
  if (from.is_array() && to.is_array()) return Widens(from.element(), to.element());
  if (from.is_struct() && to.is_struct()) {
    return std::ranges::equal(from.fields(), to.fields(), [](const Field& a, const Field& b) {
      return EqualsIgnoreCase(a.name, b.name) && Widens(a.type, b.type);
    });
  }
  const TypeModifiers& old = from.modifiers();
  const TypeModifiers& wanted = to.modifiers();
  if (!from.is_number() || !to.is_number())
    return from == to &&
           wanted.max_length.value_or(INT64_MAX) >= old.max_length.value_or(INT64_MAX);
  if (to.kind() < from.kind()) return false;
  if (!wanted.precision) return true;
  if (from.is(TypeKind::kInt64)) return *wanted.precision - wanted.scale >= 19;
  const bool is_numeric = from.is(TypeKind::kNumeric);
  const int scale = old.precision ? old.scale : is_numeric ? kNumericScale : kBigNumericScale;
  const int digits = old.precision ? *old.precision - old.scale
                     : is_numeric  ? kNumericIntegerDigits
                                   : kBigNumericIntegerDigits + 1;
  return wanted.scale >= scale && *wanted.precision - wanted.scale >= digits;
}

// Keeps the attributes of the column and its fields.
void Retype(ColumnSchema& column, const Type& type) {
  column.type = type;
  const Type& inner = type.is_array() ? type.element() : type;
  for (size_t i = 0; i < column.fields.size(); ++i)
    Retype(column.fields[i], inner.fields()[i].type);
}

class TableAlterer {
 public:
  TableAlterer(TablePtr table, const StatementContext& context)
      : table_(std::move(table)),
        context_(context),
        definition_(*table_->definition),
        data_(table_->data) {}

  void Apply(const ast::AlterAction& action) {
    const ast::ColumnDefinition& written = action.column;
    const bool suits_views =
        action.kind == Kind::kSetOptions || action.kind == Kind::kSetColumnOptions;
    if (definition_.kind != ObjectKind::kTable && !suits_views)
      FailAt(action.position, "A %s allows only its options to be altered", definition_.TypeName());
    switch (action.kind) {
      case Kind::kSetOptions:
        return ApplyOptions(written.options, definition_.kind, context_, definition_.options);
      case Kind::kSetDefaultCollation:
        definition_.default_collation = ResolveCollation(*written.type.collation);
        return;
      case Kind::kRenameTo:
        return Rename(action);
      case Kind::kAddColumn:
        return AddColumn(action);
      case Kind::kAddKey:
        if (action.conditional && definition_.FindKey(written.keys[0].name.name) != nullptr) return;
        return DefineKey(written.keys[0], definition_, context_);
      case Kind::kDropKey:
        return DropKey(action);
      default:
        if (action.conditional && definition_.FindColumn(written.name.name) == nullptr) return;
        return ChangeColumn(action, definition_.columns[&GetColumn(definition_, written.name) -
                                                        definition_.columns.data()]);
    }
  }

  void Finish(Position position) {
    CheckColumns(definition_, "ALTER TABLE", position);
    CheckPartitionOptions(definition_);
    Redefine(table_, std::move(definition_), std::move(data_), context_);
  }

 private:
  void Rename(const ast::AlterAction& action) {
    if (action.new_name.size() > 1 &&
        QualifyObject(action.new_name, context_.defaults).in != definition_.name.in) {
      FailAt(action.position, "ALTER TABLE RENAME TO cannot move a table to another dataset");
    }
    definition_.name.name = action.new_name.back().name;
    if (context_.workspace.FindTable(definition_.name) != nullptr)
      FailAs(Reason::kDuplicate, "Already Exists: Table %s", definition_.name.ToString());
  }

  void AddColumn(const ast::AlterAction& action) {
    const ast::ColumnDefinition& written = action.column;
    if (definition_.FindColumn(written.name.name) != nullptr) {
      if (action.conditional) return;
      FailAt(written.name.position, "Column already exists: %s", written.name.name);
    }
    if (written.default_value.expr != nullptr)
      FailAt(action.position,
             "Add field with default value to an existing table schema is not supported");
    if (written.not_null)
      FailAt(action.position, "Cannot add required fields to an existing schema. (field: %s)",
             written.name.name);
    definition_.AddColumn(DefineColumn(written, definition_, context_));
    for (const ast::KeyConstraint& key : written.keys) DefineKey(key, definition_, context_);
  }

  void DropKey(const ast::AlterAction& action) {
    const std::string name = action.column.name ? action.column.name.name : "pk$";
    if (const KeyInfo* key = definition_.FindKey(name)) {
      definition_.keys.erase(definition_.keys.begin() + (key - definition_.keys.data()));
    } else if (!action.conditional) {
      FailAt(action.position, "Constraint %s does not exist in table %s", name,
             definition_.name.ToString());
    }
  }

  void RejectIfStructural(const ColumnSchema& column, std::string_view verb,
                          Position position) const {
    const auto has_column = [&](const KeyInfo& key) {
      return std::ranges::contains(key.columns, column.name);
    };
    const char* role = definition_.partitioning && definition_.partitioning->slot == column.slot
                           ? "partitioning"
                       : std::ranges::contains(definition_.clustering, column.name) ? "clustering"
                       : std::ranges::any_of(definition_.keys, has_column)          ? "key"
                                                                                    : nullptr;
    if (role != nullptr)
      FailAt(position, "Cannot %s column %s, because it is a %s column", verb, column.name, role);
  }

  void ChangeColumn(const ast::AlterAction& action, ColumnSchema& column) {
    const ast::ColumnDefinition& written = action.column;
    switch (action.kind) {
      case Kind::kDropColumn:
        RejectIfStructural(column, "drop", action.position);
        definition_.columns.erase(definition_.columns.begin() +
                                  (&column - definition_.columns.data()));
        return;
      case Kind::kRenameColumn: {
        RejectIfStructural(column, "rename", action.position);
        const ColumnSchema* other = definition_.FindColumn(action.new_name[0].name);
        if (other != nullptr && other != &column)
          FailAt(action.position, "Column already exists: %s", other->name);
        column.name = action.new_name[0].name;
        return;
      }
      case Kind::kSetColumnOptions:
        ApplyOptions(written.options, std::nullopt, context_, column.options);
        return ApplyColumnDefaults(column, definition_, false);
      case Kind::kSetColumnDefault:
        column.default_value = written.default_value;
        column.default_script = context_.script;
        return CheckDefault(column, context_.analysis());
      case Kind::kDropNotNull:
        column.not_null = false;
        return;
      default:
        return ChangeType(column, ResolveType(written.type), action.position);
    }
  }

  void ChangeType(ColumnSchema& column, const Type& type, Position position) {
    if (!Widens(column.type, type)) {
      FailAt(position,
             "ALTER TABLE ALTER COLUMN SET DATA TYPE requires that the existing column type (%s) "
             "is assignable to the new type (%s)",
             column.type.ToString(), type.ToString());
    }
    if (column.type != type) {
      RejectIfStructural(column, "change the type of", position);
      ConvertRows(data_, column.slot, [&](const Column& values) {
        return CastColumn(values, type.WithoutParameters(), context_.run.environment);
      });
    }
    Retype(column, type.is(TypeKind::kString) ? type.WithCollation(column.type.collation()) : type);
    ApplyColumnDefaults(column, definition_, false);
  }

  TablePtr table_;
  const StatementContext& context_;
  TableDefinition definition_;
  TableData data_;
};

void AlterSchema(const ast::Alter& alter, const StatementContext& context) {
  Catalog& catalog = context.workspace.permanent;
  const DatasetName name = QualifyDataset(alter.name, context.defaults);
  if (alter.if_exists && catalog.FindDataset(name) == nullptr) return;
  auto dataset = std::make_shared<Dataset>(catalog.GetDataset(name));
  auto definition = std::make_shared<DatasetDefinition>(*dataset->definition);
  for (const ast::AlterAction& action : alter.actions) {
    if (action.kind == Kind::kSetOptions) {
      ApplyOptions(action.column.options, alter.kind, context, definition->options);
    } else if (action.kind == Kind::kSetDefaultCollation) {
      definition->default_collation = ResolveCollation(*action.column.type.collation);
    } else {
      FailAt(action.position, "ALTER SCHEMA supports only SET OPTIONS and SET DEFAULT COLLATE");
    }
  }
  if (definition->location() != dataset->definition->location())
    Fail("The location of a dataset cannot be changed");
  context.NoteDdl({name}, "ALTER");
  definition->modified = context.now();
  dataset->definition = std::move(definition);
  catalog.SetDataset(name, std::move(dataset));
}

}  // namespace

void Run(const ast::Alter& alter, const StatementContext& context) {
  using enum ObjectKind;
  context.statistics.statement_type = StatementType("ALTER", alter.kind);
  if (alter.kind == kSchema) return AlterSchema(alter, context);
  if (alter.kind > kMaterializedView)
    FailAt(alter.name[0].position, "ALTER %s is not supported", ObjectKindName(alter.kind));
  const ObjectName name = context.workspace.ResolveTable(alter.name, context.defaults);
  if (alter.if_exists && context.workspace.FindTable(name) == nullptr) return;
  TablePtr table = context.workspace.GetTable(name);
  context.NoteDdl(name, "ALTER");
  const ObjectKind kind = table->definition->kind;
  if (kind != alter.kind && !(kind <= kExternalTable && alter.kind == kTable))
    table->definition->RejectKind();
  TableAlterer alterer(std::move(table), context);
  for (const ast::AlterAction& action : alter.actions) alterer.Apply(action);
  alterer.Finish(alter.name[0].position);
}

}  // namespace bqemu
