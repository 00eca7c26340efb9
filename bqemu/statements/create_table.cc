#include <utility>

#include "bqemu/statements/files.h"
#include "bqemu/statements/options.h"
#include "bqemu/statements/plan_run.h"
#include "bqemu/statements/statements.h"
#include "bqemu/statements/table_edit.h"
#include "bqemu/statements/table_schema.h"
#include "bqemu/statements/written_values.h"

// CREATE TABLE, VIEW, MATERIALIZED VIEW and SNAPSHOT TABLE.

namespace bqemu {
namespace {

using enum ObjectKind;
using Source = ast::CreateTable::Source;

class TableCreator {
 public:
  TableCreator(const ast::CreateTable& create, const StatementContext& context)
      : create_(create),
        creation_(create.creation),
        context_(context),
        position_(creation_.name[0].position) {}

  void Run() {
    const ObjectName name = ResolveName();
    Catalog& catalog = context_.workspace.For(name.in);
    if (name.in.is_temporary()) EnsureDataset(catalog, name.in, context_.now());
    const Dataset& dataset = catalog.GetDataset(name.in);
    const TablePtr old = catalog.FindTable(name);
    context_.NoteDdl(name, old == nullptr            ? "CREATE"
                           : creation_.if_not_exists ? "SKIP"
                                                     : "REPLACE");
    if (old != nullptr && creation_.if_not_exists) return;
    if (old != nullptr && !creation_.or_replace)
      FailAs(Reason::kDuplicate, "Already Exists: Table %s", name.ToString());
    if (old != nullptr && old->definition->kind != creation_.kind) old->definition->RejectKind();

    if (create_.source != Source::kNone) Inherit();
    definition_.name = {dataset.definition->name, name.name};
    definition_.kind = creation_.kind;
    definition_.created = context_.now();
    definition_.creation_order = dataset.tables_created + 1;
    Define(*dataset.definition);
    if (old != nullptr && creation_.kind == kTable &&
        DescribePartitioning(*old->definition) != DescribePartitioning(definition_)) {
      FailAs(Reason::kInvalid,
             "Cannot replace a table with a different partitioning spec. Instead, DROP the table, "
             "and then recreate it. "
             "New partitioning spec is %s and existing spec is %s",
             DescribePartitioning(definition_), DescribePartitioning(*old->definition));
    }

    TableEdit edit(
        std::make_shared<const Table>(Table{
            std::make_shared<const TableDefinition>(std::move(definition_)), std::move(data_)}),
        context_);
    if (query_) {
      Optimize(query_->plan, context_);
      PlanRun run(query_->plan, context_);
      if (!context_.settings.dry_run) edit.Insert(run.scheduler(), run.Open());
    }
    edit.Commit(old);
  }

  TableDefinition Draft(const Schema& columns) && {
    for (const ColumnInfo& column : columns)
      definition_.AddColumn(ColumnSchema::Of(column.name, column.type));
    Define({});
    return std::move(definition_);
  }

 private:
  ObjectName ResolveName() const {
    const ast::Path& path = creation_.name;
    if (!creation_.temporary) {
      ObjectName name = QualifyObject(path, context_.defaults);
      if (name.in.is_temporary())
        FailAt(position_, "A table in _SESSION must be created with CREATE TEMP TABLE");
      if (name.name.empty() || name.name.find_first_of("*$@:/\\`.") != std::string::npos)
        FailAt(position_, "Invalid table ID \"%s\".", name.name);
      return name;
    }
    if (creation_.kind != kTable)
      FailAt(position_, "CREATE TEMP %s is not supported", ObjectKindName(creation_.kind));
    if (path.size() > 1 && !QualifyObject(path, context_.defaults).in.is_temporary())
      FailAt(position_, "Temporary table names must not be qualified");
    return ObjectName::Temporary(path.back().name);
  }

  // LIKE, COPY and CLONE.
  void Inherit() {
    const Workspace& workspace = context_.workspace;
    TablePtr source =
        workspace.GetTable(workspace.ResolveTable(create_.source_table.path, context_.defaults));
    Timestamp moment = context_.now();
    if (const ast::Expr* as_of = create_.source_table.as_of) {
      const Type timestamp = TypeKind::kTimestamp;
      const Value value = EvaluateStandalone(*as_of, context_.analysis(), &timestamp);
      if (value.is_null()) FailAt(as_of->position, "FOR SYSTEM_TIME AS OF must not be NULL");
      source = VersionAt(source, moment = value.as_timestamp(), context_.now());
    }
    const TableDefinition& original = *source->definition;
    if (original.is_view() || original.read_files) original.RejectKind();
    definition_ = original;
    definition_.options.erase("expiration_timestamp");
    definition_.indexes.clear();
    definition_.grants.clear();
    const bool is_clone = create_.source == Source::kClone;
    definition_.cloned_from = is_clone ? std::optional(original.name) : std::nullopt;
    definition_.cloned_at = moment;
    if (create_.source != Source::kLike) data_ = source->data;
    if (creation_.kind != kSnapshot) return;
    Table live{source->definition, std::move(data_)};
    live.DropExpiredPartitions(moment);
    data_ = std::move(live.data);
    definition_.options.erase("partition_expiration_days");
  }

  void Define(const DatasetDefinition& dataset) {
    const bool is_view = creation_.kind == kView || creation_.kind == kMaterializedView;
    if (create_.source == Source::kNone) definition_.default_collation = dataset.default_collation;
    if (create_.default_collation != nullptr)
      definition_.default_collation = ResolveCollation(*create_.default_collation);
    if (const Value* mode = FindOption(dataset.options, "default_rounding_mode");
        mode != nullptr && !is_view) {
      definition_.options.emplace("default_rounding_mode", *mode);
    }
    ApplyOptions(creation_.options, creation_.kind, context_, definition_.options);
    is_view ? DefineViewColumns() : DefineTableColumns();
    if (creation_.kind == kExternalTable) AttachFiles(definition_, context_);
    CheckColumns(definition_, is_view ? "CREATE VIEW" : "CREATE TABLE", position_);

    if (create_.partition_by.expr != nullptr) {
      if (create_.source > Source::kLike)
        FailAt(position_, "A copy or a clone keeps the partitioning of its source");
      if (definition_.by_ingestion_time()) definition_.columns.pop_back();
      DefinePartitioning(*create_.partition_by.expr, definition_);
    }
    if (!create_.cluster_by.empty()) DefineClustering(create_.cluster_by, definition_);
    for (const ast::ColumnDefinition& column : create_.columns) {
      for (const ast::KeyConstraint& key : column.keys) DefineKey(key, definition_, context_);
    }
    for (const ast::KeyConstraint& key : create_.keys) DefineKey(key, definition_, context_);
    InheritExpiration(dataset);
    CheckPartitionOptions(definition_);
    if (query_) CheckQueryFits();
  }

  void DefineViewColumns() {
    if (creation_.kind == kMaterializedView && create_.as.query->with.recursive)
      FailAt(position_, "WITH RECURSIVE is not allowed in materialized views");
    const std::vector<Field> schema =
        AnalyzeView(*create_.as.query, definition_.name, context_.analysis()).schema;
    definition_.view = create_.as;
    definition_.view_script = context_.script;
    definition_.names_view_columns = !create_.columns.empty();
    if (definition_.names_view_columns && create_.columns.size() != schema.size()) {
      FailAt(position_,
             "The number of view column names must match the number of columns in the query");
    }
    for (size_t i = 0; i < schema.size(); ++i) {
      ColumnSchema column = ColumnSchema::Of(
          definition_.names_view_columns ? create_.columns[i].name.name : schema[i].name,
          WithNamedFields(schema[i].type));
      if (definition_.names_view_columns)
        ApplyOptions(create_.columns[i].options, std::nullopt, context_, column.options);
      definition_.AddColumn(std::move(column));
    }
  }

  void DefineTableColumns() {
    for (const ast::ColumnDefinition& column : create_.columns)
      definition_.AddColumn(DefineColumn(column, definition_, context_));
    if (create_.as.query == nullptr) return;
    if (!definition_.columns.empty()) {
      query_ = AnalyzeQuery(*create_.as.query, context_.analysis(), definition_.visible_columns());
      return;
    }
    query_ = AnalyzeQuery(*create_.as.query, context_.analysis());
    for (const Field& field : query_->schema) {
      ColumnSchema column = ColumnSchema::Of(field.name, WithNamedFields(field.type));
      ApplyColumnDefaults(column, definition_, true);
      definition_.AddColumn(std::move(column));
    }
  }

  void InheritExpiration(const DatasetDefinition& dataset) {
    const Value* partition_days = FindOption(dataset.options, "default_partition_expiration_days");
    const Value* table_days = FindOption(dataset.options, "default_table_expiration_days");
    if (partition_days != nullptr && (creation_.kind == kTable || creation_.kind == kSnapshot) &&
        definition_.partitioning && !definition_.partitioning->is_range()) {
      definition_.options.emplace("partition_expiration_days", *partition_days);
    } else if (table_days != nullptr) {
      const auto lifetime =
          static_cast<int64_t>(std::min(table_days->as_float64(), 1e6) * kMicrosPerDay);
      definition_.options.emplace("expiration_timestamp",
                                  Timestamp{context_.now().micros + lifetime});
    }
  }

  void CheckQueryFits() const {
    if (definition_.by_ingestion_time())
      FailAt(position_, "CREATE TABLE AS SELECT cannot make an ingestion-time partitioned table");
    if (!query_->is_ordered) return;
    if (definition_.partitioning)
      Fail("Result of ORDER BY queries cannot be partitioned by field '%s'",
           definition_.partition_column().name);
    if (!definition_.clustering.empty()) Fail("Result of ORDER BY queries cannot be clustered");
  }

  const ast::CreateTable& create_;
  const ast::Creation& creation_;
  const StatementContext& context_;
  Position position_;
  TableDefinition definition_;
  TableData data_;
  std::optional<AnalyzedQuery> query_;
};

}  // namespace

TableDefinition DraftTable(const ast::CreateTable& create, const Schema& columns,
                           const StatementContext& context) {
  return TableCreator(create, context).Draft(columns);
}

void Run(const ast::CreateTable& create, const StatementContext& context) {
  const bool from_query = create.creation.kind == kTable && create.as.query != nullptr;
  context.statistics.statement_type =
      from_query ? "CREATE_TABLE_AS_SELECT" : StatementType("CREATE", create.creation.kind);
  TableCreator(create, context).Run();
}

}  // namespace bqemu
