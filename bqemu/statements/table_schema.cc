#include "bqemu/statements/table_schema.h"

#include <algorithm>
#include <array>

#include <absl/container/flat_hash_set.h>

#include "bqemu/base/limits.h"
#include "bqemu/base/text.h"
#include "bqemu/base/utf8.h"
#include "bqemu/statements/options.h"
#include "bqemu/types/number_text.h"

namespace bqemu {
namespace {

using enum TypeKind;

void ApplyAttributes(const ast::ColumnDefinition& written, ColumnSchema& column,
                     const StatementContext& context) {
  if (written.not_null && column.type.is_array()) {
    FailAt(written.type.name.position,
           "NOT NULL cannot be applied to ARRAY field '%s' because NULL arrays are always stored "
           "as an empty array.",
           column.name);
  }
  column.not_null = written.not_null;
  ApplyOptions(written.options, std::nullopt, context, column.options);
  const ast::TypeName& inner = column.type.is_array() ? written.type.members[0].type : written.type;
  for (size_t i = 0; i < column.fields.size(); ++i) {
    if (inner.members[i].default_value.expr != nullptr)
      FailAt(inner.members[i].name.position, "A field of a STRUCT cannot have a default value");
    ApplyAttributes(inner.members[i], column.fields[i], context);
  }
}

// Returns how many there are, at every depth.
size_t CheckFields(std::span<const ColumnSchema> fields, size_t depth, std::string_view verb,
                   Position position) {
  constexpr auto kReservedPrefixes = std::to_array<std::string_view>(
      {"_PARTITION", "_TABLE_", "_FILE_", "_ROW_TIMESTAMP", "__ROOT__", "_COLIDENTIFIER"});
  if (depth > kMaxStructDepth + 1)
    FailAt(position, "The schema is too deeply nested: the limit is %d levels", kMaxStructDepth);
  absl::flat_hash_set<std::string> names;
  size_t count = 0;
  for (const ColumnSchema& field : fields) {
    const std::string upper = AsciiUpper(field.name);
    if (upper.empty())
      FailAt(position, "%s columns must be named, but column %d has no name", verb,
             &field - fields.data() + 1);
    if (!names.insert(upper).second)
      FailAt(position, "%s has columns with duplicate name %s", verb, field.name);
    if (CountCharacters(upper) > kMaxColumnNameLength ||
        upper.find_first_of("!\"$()*,./;?@[\\]^`{}~") != upper.npos ||
        std::ranges::any_of(kReservedPrefixes,
                            [&](std::string_view prefix) { return upper.starts_with(prefix); })) {
      FailAt(position,
             "Invalid field name \"%s\". Fields must contain the allowed characters, be at most %d "
             "characters long, and not start with a reserved prefix.",
             field.name, kMaxColumnNameLength);
    }
    if (field.fields.empty() && field.type.Contains(kStruct))
      FailAt(position, "Field %s is type RECORD but has no schema", field.name);
    count += 1 + (field.fields.empty() ? 0 : CheckFields(field.fields, depth + 1, verb, position));
  }
  return count;
}

[[noreturn]] void RejectPartitionExpression(Position position) {
  FailAt(position,
         "PARTITION BY expression must be _PARTITIONDATE, DATE(_PARTITIONTIME), "
         "DATE(<timestamp_column>), "
         "DATE(<datetime_column>), DATETIME_TRUNC(<datetime_column>, DAY/HOUR/MONTH/YEAR), a DATE "
         "column, "
         "TIMESTAMP_TRUNC(<timestamp_column>, DAY/HOUR/MONTH/YEAR), DATE_TRUNC(<date_column>, "
         "MONTH/YEAR), or "
         "RANGE_BUCKET(<int64_column>, GENERATE_ARRAY(<int64_value>, <int64_value>[, "
         "<int64_value>]))");
}

const ast::Identifier& BareName(const ast::Expr& e) {
  const auto* name = e.As<ast::Name>();
  if (name == nullptr || name->path.size() != 1) RejectPartitionExpression(e.position);
  return name->path[0];
}

void DefineRanges(const ast::Expr& written, PartitionSpec& spec) {
  const auto* call = written.As<ast::Call>();
  if (call == nullptr || !EqualsIgnoreCase(ast::PathText(call->function), "GENERATE_ARRAY") ||
      call->arguments.size() < 2 || call->arguments.size() > 3) {
    RejectPartitionExpression(written.position);
  }
  const std::array bounds = {&spec.start, &spec.end, &spec.step};
  for (size_t i = 0; i < call->arguments.size(); ++i) {
    const auto* literal = call->arguments[i].expr->As<ast::Literal>();
    const std::optional<int64_t> number =
        literal != nullptr && literal->kind == ast::Literal::Kind::kInteger
            ? ParseInt64(literal->text)
            : std::nullopt;
    if (!number) RejectPartitionExpression(call->arguments[i].expr->position);
    *bounds[i] = *number;
  }
  if (spec.step <= 0 || spec.start >= spec.end)
    FailAt(written.position,
           "Range partitioning needs a start below its end and a positive interval");
  if ((Int128{spec.end} - spec.start - 1) / spec.step >= Int128{kMaxTablePartitions}) {
    FailAt(written.position, "Range partitioning allows at most %d ranges", kMaxTablePartitions);
  }
}

}  // namespace

const ColumnSchema& GetColumn(const TableDefinition& table, const ast::Identifier& name) {
  const ColumnSchema* column = table.FindColumn(name.name);
  if (column != nullptr && column->name != kPartitionTime) return *column;
  std::vector<std::string> names;
  for (const ColumnSchema& each : table.visible_columns()) names.push_back(each.name);
  FailAt(name.position, "Unrecognized name: %s; column not found in table %s%s", name.name,
         table.name.ToString(), DidYouMean(name.name, names));
}

ColumnSchema DefineColumn(const ast::ColumnDefinition& written, const TableDefinition& table,
                          const StatementContext& context) {
  ColumnSchema column = ColumnSchema::Of(written.name.name, ResolveType(written.type));
  ApplyAttributes(written, column, context);
  ApplyColumnDefaults(column, table, written.type.collation == nullptr);
  if (written.default_value.expr != nullptr) {
    column.default_value = written.default_value;
    column.default_script = context.script;
    CheckDefault(column, context.analysis());
  }
  return column;
}

void ApplyColumnDefaults(ColumnSchema& column, const TableDefinition& table, bool collates) {
  Type type = column.type.is_array() ? column.type.element() : column.type;
  if (type.is_struct()) {
    std::vector<Field> fields;
    for (ColumnSchema& field : column.fields) {
      ApplyColumnDefaults(field, table, collates);
      fields.push_back({field.name, field.type});
    }
    type = Type::Struct(std::move(fields));
  } else if (type.is(kString) && type.collation().empty() && collates) {
    type = type.WithCollation(table.default_collation);
  } else if (type.is(kNumeric) || type.is(kBigNumeric)) {
    if (const Value* mode = FindOption(table.options, "default_rounding_mode"))
      column.options.emplace("rounding_mode", *mode);
    TypeModifiers modifiers = type.modifiers();
    const Value* mode = FindOption(column.options, "rounding_mode");
    modifiers.round_half_even =
        modifiers.precision && mode != nullptr && mode->as_string() == "ROUND_HALF_EVEN";
    type = type.With(std::move(modifiers));
  }
  column.type = column.type.is_array() ? Type::Array(std::move(type)) : std::move(type);
}

void CheckColumns(const TableDefinition& table, std::string_view verb, Position position) {
  const size_t count = CheckFields(table.visible_columns(), 1, verb, position);
  if (count == 0) FailAt(position, "No column definitions in %s", verb);
  if (count > kMaxColumns)
    FailAt(position, "Too many fields: %d, where the limit is %d", count, kMaxColumns);
}

void DefinePartitioning(const ast::Expr& written, TableDefinition& table) {
  const auto* call = written.As<ast::Call>();
  const std::string function = call != nullptr ? AsciiUpper(ast::PathText(call->function)) : "";
  if (call != nullptr && call->arguments.size() != (function == "DATE" ? 1 : 2))
    RejectPartitionExpression(written.position);
  const ast::Identifier& name = BareName(call != nullptr ? *call->arguments[0].expr : written);
  const bool by_ingestion =
      EqualsIgnoreCase(name.name, call != nullptr ? kPartitionTime : kPartitionDate);
  if (by_ingestion) table.AddColumn(ColumnSchema::Of(std::string(kPartitionTime), kTimestamp));
  const ColumnSchema& column = by_ingestion ? table.columns.back() : GetColumn(table, name);
  const TypeKind kind = column.type.kind();

  PartitionSpec spec{column.slot, kind};
  bool valid = false;
  if (call == nullptr) {
    valid = kind == kDate || by_ingestion;
  } else if (function == "DATE") {
    valid = kind == kTimestamp || kind == kDatetime;
  } else if (function == "RANGE_BUCKET") {
    valid = kind == kInt64;
    DefineRanges(*call->arguments[1].expr, spec);
  } else if (function == "DATE_TRUNC" || function == "DATETIME_TRUNC" ||
             function == "TIMESTAMP_TRUNC") {
    spec.unit = ParseDatePart(BareName(*call->arguments[1].expr).name).value_or(DatePart::kWeek);
    const bool is_coarse = spec.unit == DatePart::kMonth || spec.unit == DatePart::kYear;
    valid = kind == kDate
                ? function == "DATE_TRUNC" && is_coarse
                : (kind == kDatetime || kind == kTimestamp) &&
                      (is_coarse || spec.unit == DatePart::kDay || spec.unit == DatePart::kHour);
  }
  if (!valid) RejectPartitionExpression(written.position);
  table.partitioning = spec;
}

void DefineClustering(const ast::Path& columns, TableDefinition& table) {
  if (columns.size() > kMaxClusteringColumns) {
    FailAt(columns[0].position, "%d clustering fields specified, exceeding the limit of %d.",
           columns.size(), kMaxClusteringColumns);
  }
  table.clustering.clear();
  for (const ast::Identifier& name : columns) {
    const ColumnSchema& column = GetColumn(table, name);
    const Type& type = column.type;
    if (!type.SupportsOrdering() || type.is(kFloat64) || type.is(kBytes) || type.is(kTime) ||
        type.is(kInterval)) {
      FailAt(name.position,
             "CLUSTER BY expression must be groupable, but type is %s, which is not supported for "
             "clustering",
             type.ToString());
    }
    if (type.HasCollation()) {
      FailAt(name.position, "CLUSTER BY STRING column %s with collation %s is not supported",
             column.name, type.collation());
    }
    if (std::ranges::contains(table.clustering, column.name))
      FailAt(name.position, "Duplicate clustering field %s", name.name);
    table.clustering.push_back(column.name);
  }
}

void DefineKey(const ast::KeyConstraint& written, TableDefinition& table,
               const StatementContext& context) {
  KeyInfo key{written.referenced_table.empty() ? "pk$" : written.name.name};
  const auto is_taken = [&] { return table.FindKey(key.name) != nullptr; };
  for (int number = 1; key.name.empty() || (key.name.starts_with("fk$") && is_taken()); ++number)
    key.name = absl::StrFormat("fk$%d", number);
  if (is_taken())
    FailAt(written.position, "Already Exists: Constraint %s of table %s",
           key.name == "pk$" ? "primary key" : key.name, table.name.ToString());
  for (const ast::Identifier& name : written.columns)
    key.columns.push_back(GetColumn(table, name).name);
  if (!written.referenced_table.empty()) {
    const TableDefinitionPtr parent =
        context.workspace
            .GetTable(context.workspace.ResolveTable(written.referenced_table, context.defaults))
            ->definition;
    if (parent->name == table.name)
      FailAt(written.referenced_table[0].position,
             "A foreign key cannot refer to its own table, %s", table.name.ToString());
    key.referenced_table = parent->name;
    for (const ast::Identifier& name : written.referenced_columns)
      key.referenced_columns.push_back(GetColumn(*parent, name).name);
    const auto primary = std::ranges::find(parent->keys, "pk$", &KeyInfo::name);
    if (primary == parent->keys.end() ||
        !std::ranges::is_permutation(primary->columns, key.referenced_columns) ||
        key.columns.size() != key.referenced_columns.size()) {
      FailAt(written.position,
             "A foreign key must reference the primary key of table %s, column for column",
             parent->name.ToString());
    }
  }
  table.keys.push_back(std::move(key));
}

void CheckPartitionOptions(const TableDefinition& table) {
  if (table.options.contains("partition_expiration_days") &&
      (!table.partitioning || table.partitioning->is_range())) {
    Fail(
        "Option partition_expiration_days is only allowed for tables that are partitioned by time");
  }
  const Value* required = FindOption(table.options, "require_partition_filter");
  if (required != nullptr && required->is_true() && !table.partitioning)
    Fail("Option require_partition_filter is only allowed for partitioned tables");
}

std::string DescribePartitioning(const TableDefinition& table) {
  std::vector<std::string> parts;
  if (const std::optional<PartitionSpec>& spec = table.partitioning) {
    const std::string field = AsciiLower(table.partition_column().name);
    parts.push_back(spec->is_range()
                        ? absl::StrFormat("range(field:%s,start:%d,end:%d,interval:%d)", field,
                                          spec->start, spec->end, spec->step)
                        : absl::StrFormat("interval(type:%s%s)",
                                          AsciiLower(DatePartName(spec->unit)),
                                          table.by_ingestion_time() ? "" : ",field:" + field));
  }
  if (!table.clustering.empty())
    parts.push_back("clustering(" + AsciiLower(Join(table.clustering, ",")) + ")");
  return parts.empty() ? "none" : Join(parts, " ");
}

}  // namespace bqemu
