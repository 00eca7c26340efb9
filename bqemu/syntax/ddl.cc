#include <algorithm>
#include <iterator>
#include <utility>

#include "bqemu/base/error.h"
#include "bqemu/syntax/grammar.h"

namespace bqemu::grammar {
namespace {

using Node = decltype(ast::Statement::node);
using enum ObjectKind;
using ActionKind = ast::AlterAction::Kind;
using Mode = ast::RoutineParameter::Mode;

ObjectKind ParseObjectKind(Parser& p) {
  // From the end, so that TABLE FUNCTION is tried before TABLE.
  for (auto i = static_cast<int>(kVectorIndex); i >= 0; --i) {
    if (const auto kind = static_cast<ObjectKind>(i); p.Take(ObjectKindName(kind))) return kind;
  }
  const Position position = p.position();
  if (p.Take("ROW ACCESS") || p.Take("ALL ROW ACCESS"))
    NotImplemented("row access policies", position);
  if (p.AtAny({"MODEL", "CAPACITY", "RESERVATION", "ASSIGNMENT", "CONNECTION", "DATA_POLICY",
               "ORGANIZATION", "PROJECT", "BI_CAPACITY", "EXTERNAL", "PROPERTY"})) {
    NotImplemented("statements on " + AsciiUpper(p.Peek().text) + " objects", position);
  }
  p.Unexpected();
}

ast::QueryStatement ParseDefiningQuery(Parser& p) {
  const Token& first = p.Peek();
  const ast::Query* query = ParseQuery(p);
  return {query, p.TextSince(first)};
}

void ParseTableElements(Parser& p, ast::CreateTable& table, bool is_view) {
  do {
    if (p.At(")") && !table.columns.empty()) break;
    if (is_view) {
      table.columns.push_back({.name = p.ExpectIdentifier(), .options = ParseOptions(p)});
    } else if (AtKeyConstraint(p)) {
      table.keys.push_back(ParseKeyConstraint(p));
    } else {
      table.columns.push_back(ParseColumnDefinition(p));
    }
  } while (p.Take(","));
  if (!p.Take(")")) p.Expected("\")\" or \",\"");
}

// A connection only holds credentials, of which local files need none.
void SkipConnection(Parser& p) {
  if (p.At("PARTITION", 1) && p.At("WITH")) NotImplemented("hive partitioning", p.position());
  if (!p.Take("WITH CONNECTION")) return;
  if (!p.Take("DEFAULT")) ParseObjectPath(p);
  SkipConnection(p);
}

void ParseTableLayout(Parser& p, ast::CreateTable& table) {
  if (p.Take("PARTITION BY")) table.partition_by = ParseWrittenExpression(p);
  if (p.Take("CLUSTER BY")) table.cluster_by = p.List(ParseIdentifier);
}

Node ParseExternalTable(Parser& p, ast::Creation creation) {
  ast::CreateTable table{std::move(creation)};
  if (p.Take("(")) ParseTableElements(p, table, false);
  SkipConnection(p);
  if (!p.At("OPTIONS")) p.Expected("keyword OPTIONS");
  table.creation.options = ParseOptions(p);
  return table;
}

Node ParseLoadData(Parser& p) {
  ast::LoadData load{.overwrites = p.Take("OVERWRITE")};
  if (!load.overwrites) p.Expect("INTO");
  ast::Creation& creation = load.table.creation;
  creation.temporary = p.Take("TEMP TABLE") || p.Take("TEMPORARY TABLE");
  creation.name = ParseObjectPath(p);
  if (p.Take("(")) ParseTableElements(p, load.table, false);
  if (!load.overwrites && p.AtAny({"OVERWRITE", "PARTITIONS"})) {
    load.overwrites = p.Take("OVERWRITE");
    p.Expect("PARTITIONS (");
    load.partition = ParseOption(p);
    p.Expect(")");
  }
  ParseTableLayout(p, load.table);
  creation.options = ParseOptions(p);
  p.Expect("FROM FILES");
  load.files = p.ParenthesizedList(ParseOption);
  SkipConnection(p);
  return load;
}

Node ParseExportData(Parser& p) {
  SkipConnection(p);
  ast::ExportData exported{ParseOptions(p)};
  p.Expect("AS");
  exported.query = ParseQuery(p);
  return exported;
}

Node ParseCreateTable(Parser& p, ast::Creation creation) {
  using Source = ast::CreateTable::Source;
  const bool is_view = creation.kind == kView || creation.kind == kMaterializedView;
  ast::CreateTable table{std::move(creation)};
  if (p.Take("(")) ParseTableElements(p, table, is_view);
  if (table.creation.kind == kSnapshot && !p.At("CLONE")) p.Expected("keyword CLONE");
  if (!is_view && table.columns.empty() && p.AtAny({"LIKE", "COPY", "CLONE"})) {
    table.source = p.At("LIKE") ? Source::kLike : p.At("COPY") ? Source::kCopy : Source::kClone;
    p.Advance();
    table.source_table = ParseTableName(p);
  }
  if (p.Take("DEFAULT COLLATE")) table.default_collation = ParsePrimary(p);
  if (table.creation.kind != kView) ParseTableLayout(p, table);
  if (p.At("WITH")) NotImplemented("WITH CONNECTION", p.position());
  table.creation.options = ParseOptions(p);
  if (is_view || (p.At("AS") && table.source <= Source::kLike)) {
    p.Expect("AS");
    table.as = ParseDefiningQuery(p);
  }
  return table;
}

ast::RoutineParameter ParseRoutineParameter(Parser& p, ObjectKind kind) {
  ast::RoutineParameter parameter;
  // "OUT INT64" is a parameter named OUT.
  if (kind == kProcedure && p.AtAny({"IN", "OUT", "INOUT"}) && p.AtIdentifier(1) &&
      !p.AtAny({",", ")"}, 2)) {
    parameter.mode = p.At("IN") ? Mode::kIn : p.At("OUT") ? Mode::kOut : Mode::kInOut;
    p.Advance();
  }
  parameter.name = p.ExpectIdentifier();
  parameter.is_table =
      kind == kTableFunction && (p.At("TABLE") || (p.At("ANY") && p.At("TABLE", 1)));
  if (!p.Take(parameter.is_table ? "ANY TABLE" : "ANY TYPE")) {
    parameter.type = parameter.is_table ? ParseTableType(p) : ParseType(p);
  }
  parameter.not_aggregate = kind == kAggregateFunction && p.Take("NOT AGGREGATE");
  return parameter;
}

Node ParseCreateRoutine(Parser& p, ast::Creation creation) {
  const ObjectKind kind = creation.kind;
  ast::CreateRoutine routine{std::move(creation)};
  routine.parameters =
      p.ParenthesizedList([&](Parser&) { return ParseRoutineParameter(p, kind); }, true);
  if (kind != kProcedure && p.Take("RETURNS")) {
    routine.returns = kind == kTableFunction ? ParseTableType(p) : ParseType(p);
  }
  if (!p.Take("DETERMINISTIC")) p.Take("NOT DETERMINISTIC");
  routine.creation.options = ParseOptions(p);
  if (p.At("LANGUAGE")) {
    NotImplemented(
        p.At("JS", 1) ? "JavaScript functions" : "routines in " + AsciiUpper(p.Peek(1).text),
        p.position());
  }
  if (p.AtAny({"REMOTE", "WITH", "EXTERNAL"})) NotImplemented("remote routines", p.position());

  if (kind == kProcedure) {
    if (!p.At("BEGIN")) p.Expected("keyword BEGIN");
    const ast::Statement* body = ParseStatement(p);
    routine.body = body;
    routine.body_text = body->text;
    return routine;
  }
  p.Expect("AS");
  if (kind == kTableFunction) {
    const ast::QueryStatement body = ParseDefiningQuery(p);
    routine.body = body.query;
    routine.body_text = body.text;
  } else {
    p.Expect("(");
    const ast::WrittenExpr body = ParseWrittenExpression(p);
    p.Expect(")");
    routine.body = body.expr;
    routine.body_text = body.text;
  }
  if (p.At("OPTIONS")) routine.creation.options = ParseOptions(p);
  return routine;
}

Node ParseCreateIndex(Parser& p, ast::Creation creation) {
  ast::CreateIndex index{std::move(creation)};
  const auto parse_column = [&](Parser& in) {
    ast::Identifier column = in.ExpectIdentifier();
    std::ranges::move(ParseOptions(in), std::back_inserter(index.column_options));
    return column;
  };
  p.Expect("ON");
  index.table = ParseObjectPath(p);
  if (p.Take("( ALL COLUMNS")) {
    if (p.Take("WITH COLUMN OPTIONS")) index.other_columns = p.ParenthesizedList(parse_column);
    p.Expect(")");
  } else {
    index.columns = p.ParenthesizedList(parse_column);
  }
  if (index.creation.kind == kVectorIndex) {
    if (p.Take("STORING")) index.other_columns = ParseIdentifierList(p);
    if (p.Take("PARTITION BY")) ParseExpression(p);
  }
  index.creation.options = ParseOptions(p);
  return index;
}

Node ParseCreate(Parser& p, Position position) {
  ast::Creation creation;
  creation.or_replace = p.Take("OR REPLACE");
  creation.temporary = p.Take("TEMP") || p.Take("TEMPORARY");
  creation.kind = ParseObjectKind(p);
  creation.if_not_exists = p.Take("IF NOT EXISTS");
  if (creation.or_replace && creation.if_not_exists) {
    FailAt(position, "CREATE %s cannot have both OR REPLACE and IF NOT EXISTS",
           ObjectKindName(creation.kind));
  }
  creation.name = ParseObjectPath(p);
  if (creation.kind == kExternalTable) return ParseExternalTable(p, std::move(creation));
  if (creation.kind >= kSearchIndex) return ParseCreateIndex(p, std::move(creation));
  if (creation.kind >= kFunction) return ParseCreateRoutine(p, std::move(creation));
  if (creation.kind != kSchema) return ParseCreateTable(p, std::move(creation));
  ast::CreateSchema schema{std::move(creation)};
  if (p.Take("DEFAULT COLLATE")) schema.default_collation = ParsePrimary(p);
  schema.creation.options = ParseOptions(p);
  return schema;
}

ActionKind ParseColumnChange(Parser& p, ast::ColumnDefinition& column) {
  if (p.Take("DROP NOT NULL")) return ActionKind::kDropNotNull;
  if (p.Take("DROP DEFAULT")) return ActionKind::kSetColumnDefault;
  p.Expect("SET");
  if (p.Take("DEFAULT")) {
    column.default_value = ParseWrittenExpression(p);
    return ActionKind::kSetColumnDefault;
  }
  if (p.At("OPTIONS")) {
    column.options = ParseOptions(p);
    return ActionKind::kSetColumnOptions;
  }
  p.Expect("DATA TYPE");
  column.type = *ParseType(p);
  return ActionKind::kSetColumnType;
}

ActionKind ParseActionBody(Parser& p, ast::AlterAction& action) {
  ast::ColumnDefinition& column = action.column;
  const auto parse_existing_name = [&] {
    action.conditional = p.Take("IF EXISTS");
    column.name = p.ExpectIdentifier();
  };
  if (p.Take("SET DEFAULT COLLATE")) {
    column.type.collation = ParsePrimary(p);
    return ActionKind::kSetDefaultCollation;
  }
  if (p.At("OPTIONS", 1) && p.Take("SET")) {
    column.options = ParseOptions(p);
    return ActionKind::kSetOptions;
  }
  if (p.Take("RENAME TO")) {
    action.new_name = ParseObjectPath(p);
    return ActionKind::kRenameTo;
  }
  if (p.Take("ADD COLUMN")) {
    action.conditional = p.Take("IF NOT EXISTS");
    column = ParseColumnDefinition(p);
    return ActionKind::kAddColumn;
  }
  if (p.Take("DROP COLUMN")) {
    parse_existing_name();
    return ActionKind::kDropColumn;
  }
  if (p.Take("RENAME COLUMN")) {
    parse_existing_name();
    p.Expect("TO");
    action.new_name = {p.ExpectIdentifier()};
    return ActionKind::kRenameColumn;
  }
  if (p.Take("ALTER COLUMN")) {
    parse_existing_name();
    return ParseColumnChange(p, column);
  }
  if (p.Take("DROP CONSTRAINT")) {
    parse_existing_name();
    return ActionKind::kDropKey;
  }
  if (p.Take("DROP PRIMARY KEY")) {
    action.conditional = p.Take("IF EXISTS");
    return ActionKind::kDropKey;
  }
  if (p.At("REPLICA", 1)) NotImplemented("dataset replicas", p.position());
  if (!p.Take("ADD")) p.Unexpected();
  action.conditional = p.Take("CONSTRAINT IF NOT EXISTS");
  const ast::Identifier name = action.conditional ? p.ExpectIdentifier() : ast::Identifier();
  column.keys.push_back(ParseKeyConstraint(p));
  if (name) column.keys[0].name = name;
  return ActionKind::kAddKey;
}

ast::AlterAction ParseAlterAction(Parser& p) {
  ast::AlterAction action{.position = p.position()};
  action.kind = ParseActionBody(p, action);
  return action;
}

Node ParseDrop(Parser& p) {
  ast::Drop drop{ParseObjectKind(p), p.Take("IF EXISTS"), ParseObjectPath(p)};
  if (drop.kind == kSchema && !p.Take("RESTRICT")) drop.cascade = p.Take("CASCADE");
  if (drop.kind >= kSearchIndex) {
    p.Expect("ON");
    drop.table = ParseObjectPath(p);
  }
  return drop;
}

Node ParseGrant(Parser& p) {
  ast::Grant grant{p.At("REVOKE")};
  p.Advance();
  grant.roles = p.List(ParseIdentifier);
  p.Expect("ON");
  if (!p.Take("PROJECT")) grant.kind = ParseObjectKind(p);
  grant.name = ParseObjectPath(p);
  p.Expect(grant.revoke ? "FROM" : "TO");
  grant.grantees = p.List(ParsePrimary);
  return grant;
}

}  // namespace

bool TryParseDdl(Parser& p, ast::Statement& statement) {
  if (p.Take("CREATE")) {
    statement.node = ParseCreate(p, statement.position);
  } else if (p.Take("ALTER")) {
    statement.node = ast::Alter{ParseObjectKind(p), p.Take("IF EXISTS"), ParseObjectPath(p),
                                p.List(ParseAlterAction)};
  } else if (p.Take("DROP")) {
    statement.node = ParseDrop(p);
  } else if (p.Take("LOAD DATA")) {
    statement.node = ParseLoadData(p);
  } else if (p.Take("EXPORT DATA")) {
    statement.node = ParseExportData(p);
  } else if (p.Take("UNDROP SCHEMA")) {
    NotImplemented("UNDROP SCHEMA", statement.position);
  } else if (p.AtAny({"GRANT", "REVOKE"})) {
    statement.node = ParseGrant(p);
  } else {
    return false;
  }
  return true;
}

}  // namespace bqemu::grammar
