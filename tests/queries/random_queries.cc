#include "tests/queries/random_queries.h"

#include <absl/strings/str_join.h>

namespace bqemu {
namespace {

// Braces evaluate their parts in order, so a seed gives the same text with any compiler.
std::string Cat(std::initializer_list<std::string> parts) { return absl::StrJoin(parts, ""); }

}  // namespace

std::string RandomQueries::Literal(Kind kind) {
  if (kind == Kind::kInt) return OneOf({"0", "1", "2", "3", "4", "-5", "7000000000"});
  if (kind == Kind::kText)
    return OneOf({"''", "'a'", "'b'", "'ab'", "'seven c'", "'shipped'", "'eight ch'",
                  "'a text that is long'", "'a text that is lone'"});
  return "DATE '2024-06-1" + std::to_string(Below(5)) + "'";
}

std::string RandomQueries::Rows() {
  const auto cell = [&](Kind kind) { return Below(7) == 0 ? "NULL" : Literal(kind); };
  std::vector<std::string> rows(1 + Below(20));
  for (std::string& row : rows)
    row = Cat({"(", cell(Kind::kInt), ", ", cell(Kind::kInt), ", ", cell(Kind::kText), ", ",
               cell(Kind::kDate), ")"});
  return absl::StrJoin(rows, ", ");
}

std::string RandomQueries::Column(Kind kind, const Aliases& scope) {
  return Cat({scope[Below(scope.size())], ".",
              kind == Kind::kInt    ? OneOf({"a", "b"})
              : kind == Kind::kText ? "s"
                                    : "day"});
}

std::string RandomQueries::Value(Kind kind, const Aliases& scope, int depth) {
  const auto inner = [&] { return Value(kind, scope, depth - 1); };
  switch (depth <= 0 ? 0 : Below(10)) {
    case 1:
      return kind == Kind::kInt    ? Cat({"(", inner(), " + ", inner(), ")"})
             : kind == Kind::kText ? Cat({"CONCAT(", inner(), ", ", inner(), ")"})
                                   : Cat({"(", inner(), " + 1)"});
    case 2:
      return Cat({"COALESCE(", inner(), ", ", Literal(kind), ")"});
    case 3:
      return Cat({"IF(", Condition(scope, depth - 1), ", ", inner(), ", ", inner(), ")"});
    case 4: {
      const Aliases own{NewAlias()};
      return Cat({"(SELECT ", kind == Kind::kInt ? OneOf({"MAX", "COUNT", "SUM"}) : "MIN", "(",
                  Column(kind, own), ") FROM ", Table(depth - 1), " ", own[0], " WHERE ",
                  Equality(own, scope), " AND ",
                  OneOf({"TRUE", "TRUE", Condition({own[0], scope[0]}, 0)}), ")"});
    }
    default:
      return Column(kind, scope);
  }
}

std::string RandomQueries::Equality(const Aliases& left, const Aliases& right) {
  const Kind kind = AnyKind();
  return Cat({Column(kind, left), " = ", Column(kind, right),
              Below(5) == 0 ? " AND " + Equality(left, right) : ""});
}

std::string RandomQueries::Condition(const Aliases& scope, int depth) {
  const Kind kind = AnyKind();
  const std::string negation = OneOf({"", "NOT "});
  const auto inner = [&] { return Condition(scope, depth - 1); };
  const Aliases own{NewAlias()};
  switch (Below(depth <= 0 ? 5 : 10)) {
    case 0:
      return Cat({Column(kind, scope), " IS ", negation, "NULL"});
    case 1:
      return Cat({Column(kind, scope), " ", negation, "IN (", Literal(kind), ", ",
                  OneOf({"NULL", Literal(kind), Literal(kind)}), ")"});
    case 5:
      return Cat({"(", inner(), OneOf({" AND ", " OR "}), negation, "(", inner(), "))"});
    case 6:
      return Cat({"(", inner(), " AND ", inner(), " OR ", inner(), " AND ", inner(), ")"});
    case 7:
      return Cat({negation, "EXISTS (SELECT 1 FROM ", Table(depth - 1), " ", own[0], " WHERE ",
                  Equality(own, scope), " AND ", OneOf({"TRUE", Condition({own[0], scope[0]}, 0)}),
                  ")"});
    case 8:
      return Cat({Column(kind, scope), " ", negation, "IN (SELECT ", Column(kind, own), " FROM ",
                  Table(depth - 1), " ", own[0], " WHERE ",
                  Condition({own[0], OneOf({own[0], scope[0]})}, 0), ")"});
    default:
      return Cat({Value(kind, scope, depth - 1),
                  OneOf({" = ", " != ", " < ", " >= ", " IS NOT DISTINCT FROM "}),
                  OneOf({Column(kind, scope), Literal(kind)})});
  }
}

std::string RandomQueries::Table(int depth) {
  return depth <= 0 || Below(2) == 0 ? OneOf({"p", "q", "r"}) : "(" + Query(depth - 1) + ")";
}

std::string RandomQueries::From(Aliases& scope, int depth) {
  scope = {NewAlias()};
  std::string from = Cat({" FROM ", Table(depth), " ", scope[0]});
  for (size_t joins = Below(5) / 2; joins > 0; --joins) {
    const Aliases own{NewAlias()};
    from += Cat({OneOf({"", "", " LEFT", " RIGHT", " FULL"}), " JOIN ", Table(depth - 1), " ",
                 own[0], " ON ", Equality(scope, own)});
    scope.push_back(own[0]);
    if (Below(2) == 0)
      from += Cat({" AND (", Condition(scope, 0), " AND ", Condition(scope, 0), " OR ",
                   Condition(scope, 0), ")"});
  }
  return Cat({from, " WHERE ", OneOf({"TRUE", Condition(scope, depth)}), " AND ",
              OneOf({"TRUE", "TRUE", Condition(scope, 0)})});
}

std::string RandomQueries::Items(const Aliases& scope, int depth) {
  return Cat({Value(Kind::kInt, scope, depth), " AS a, ", Value(Kind::kInt, scope, depth),
              " AS b, ", Value(Kind::kText, scope, depth), " AS s, ",
              Value(Kind::kDate, scope, depth), " AS day"});
}

std::string RandomQueries::Query(int depth) {
  Aliases scope;
  const std::string from = From(scope, depth);
  const auto number = [&] { return Column(Kind::kInt, scope); };
  const auto window = [&] {
    return Cat({" OVER (PARTITION BY ", Column(AnyKind(), scope), " ORDER BY ",
                Column(AnyKind(), scope), OneOf({"", " DESC"}), ")"});
  };
  const std::string rest =
      Cat({Column(Kind::kText, scope), " AS s, ", Column(Kind::kDate, scope), " AS day", from});
  const std::string rows = Cat({"SELECT ", Items(scope, depth), from});
  switch (Below(9)) {
    case 0:
      return Cat({"SELECT COUNT(", OneOf({"", "DISTINCT "}), Column(AnyKind(), scope), ") AS a, ",
                  OneOf({"MAX(", "SUM(", "MIN("}), number(), ") AS b, ", rest, " GROUP BY ",
                  OneOf({"3, 4", "4, 3"}), OneOf({"", " HAVING COUNT(*) > 1"})});
    case 1:
      return Cat({"SELECT a, COUNT(*) AS b, MAX(s) AS s, MIN(day) AS day FROM (", rows,
                  ") GROUP BY ", OneOf({"a", "ROLLUP (a)"})});
    case 2:
      return Cat(
          {"SELECT RANK()", window(), " AS a, SUM(", number(), ")", window(), " AS b, ", rest});
    case 3:
      return Cat({"SELECT * FROM (", rows, ") QUALIFY ROW_NUMBER() OVER (PARTITION BY ",
                  OneOf({"a", "s", "day", "day, a"}), " ORDER BY b ", OneOf({"", "DESC"}),
                  ", s, day, a) = ", OneOf({"1", "1", "2"})});
    case 4:
      return Cat({rows, " ORDER BY ", OneOf({"1 NULLS LAST, 2 DESC, 3, 4", "3 DESC, 4, 1, 2"}),
                  " LIMIT 4 OFFSET ", OneOf({"0", "2"})});
    case 5:
      return Cat({"(", rows, ") ",
                  OneOf({"UNION ALL", "UNION DISTINCT", "EXCEPT DISTINCT", "INTERSECT DISTINCT"}),
                  " (SELECT * FROM ", Table(depth), ")"});
    case 6:
      return "SELECT DISTINCT * FROM (" + rows + ")";
    default:
      return rows;
  }
}

}  // namespace bqemu
