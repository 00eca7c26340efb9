#include <string>

#include <absl/strings/str_split.h>

#include "bqemu/base/error.h"
#include "bqemu/syntax/grammar.h"

namespace bqemu::grammar {
namespace {

// Reads "-project-123" after "my".
void ExtendWithDashes(Parser& p, std::string& name) {
  while (p.At("-") && p.Touches() && p.Touches(1) &&
         (p.Peek(1).kind <= TokenKind::kReserved || p.At(TokenKind::kInteger, 1))) {
    name += p.Advance().text;
    name += p.Advance().text;
  }
}

}  // namespace

ast::Identifier ParseIdentifier(Parser& p) { return p.ExpectIdentifier(); }

ast::Path ParseIdentifierList(Parser& p) { return p.ParenthesizedList(ParseIdentifier); }

ast::Path ParsePath(Parser& p) {
  ast::Path path;
  path.push_back(p.ExpectIdentifier());
  while (p.At(".") && p.AtIdentifier(1)) {
    p.Advance();
    path.push_back(p.ExpectIdentifier());
  }
  return path;
}

ast::Path ParseObjectPath(Parser& p) {
  ast::Path path;
  do {
    const bool quoted = p.At(TokenKind::kQuotedIdentifier);
    ast::Identifier part = p.ExpectIdentifier();
    if (!quoted) {
      const bool is_region = EqualsIgnoreCase(part.name, "region");
      if (path.empty() || is_region) ExtendWithDashes(p, part.name);
      if (p.At("*") && p.Touches()) part.name += p.Advance().text;
      path.push_back(std::move(part));
      continue;
    }
    // A project may have a domain, "example.com:project", whose dot separates nothing.
    const size_t domain = path.empty() ? part.name.find(':') + 1 : 0;
    std::string prefix = part.name.substr(0, domain);
    for (const std::string& piece :
         std::vector<std::string>(absl::StrSplit(part.name.substr(domain), '.'))) {
      if (piece.empty())
        FailAt(part.position, "Invalid name `%s`: one of its parts is empty", part.name);
      path.push_back({std::exchange(prefix, "") + piece, part.position});
    }
  } while (p.Take("."));
  return path;
}

ast::Identifier ParseOptionalAlias(Parser& p) {
  return p.Take("AS") || p.AtIdentifier() ? p.ExpectIdentifier() : ast::Identifier();
}

}  // namespace bqemu::grammar
