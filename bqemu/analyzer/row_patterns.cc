#include <algorithm>
#include <utility>

#include "bqemu/analyzer/expressions.h"
#include "bqemu/analyzer/queries.h"
#include "bqemu/base/limits.h"
#include "bqemu/base/text.h"
#include "bqemu/functions/row_pattern.h"

namespace bqemu::analysis {
namespace {

using Kind = ast::RowPattern::Kind;

constexpr size_t kMostRepetitions = 10'000;
constexpr size_t kMostVisits = 200'000;

class PatternCompiler {
 public:
  PatternCompiler(const Context& context, std::span<const ast::NamedExpr> definitions)
      : context_(context), definitions_(definitions) {}

  // Checks the symbols, also those that are repeated no times.
  void MarkSymbols(const ast::RowPattern& pattern, std::vector<bool>& used) const {
    CheckStack();
    if (pattern.kind == Kind::kSymbol) used[IndexOf(pattern.symbol)] = true;
    for (const ast::RowPattern& part : pattern.parts) MarkSymbols(part, used);
  }

  void Compile(const ast::RowPattern& pattern) {
    CheckStack();
    if (++visits_ > kMostVisits)
      FailAt(pattern.position, "The MATCH_RECOGNIZE pattern is too complex");
    switch (pattern.kind) {
      case Kind::kSymbol:
        Add(PatternStep::kSymbol, IndexOf(pattern.symbol));
        break;
      case Kind::kStart:
      case Kind::kEnd:
        Add(pattern.kind == Kind::kStart ? PatternStep::kStart : PatternStep::kEnd);
        break;
      case Kind::kSequence:
        for (const ast::RowPattern& part : pattern.parts) Compile(part);
        break;
      case Kind::kChoice:
        return CompileChoice(pattern.parts);
      case Kind::kRepeat:
        return CompileRepeat(pattern);
    }
  }

  Value Finish() { return Value::Array(TypeKind::kInt64, std::move(program_)); }

 private:
  size_t IndexOf(const ast::Identifier& symbol) const {
    for (size_t i = 0; i < definitions_.size(); ++i) {
      if (EqualsIgnoreCase(definitions_[i].name.name, symbol.name)) return i;
    }
    FailAt(symbol.position, "Pattern variable %s is not defined in the DEFINE clause", symbol.name);
  }

  size_t next() const { return program_.size() / 2; }

  size_t Add(PatternStep step, size_t operand = 0) {
    program_.emplace_back(static_cast<int64_t>(step));
    program_.emplace_back(static_cast<int64_t>(operand));
    return next() - 1;
  }

  void LandHere(std::span<const size_t> jumps) {
    for (const size_t jump : jumps) program_[2 * jump + 1] = Value(static_cast<int64_t>(next()));
  }

  void CompileChoice(std::span<const ast::RowPattern> options) {
    std::vector<size_t> exits;
    for (const ast::RowPattern& option : options.first(options.size() - 1)) {
      const size_t fork = Add(PatternStep::kGoOnOrJump);
      Compile(option);
      exits.push_back(Add(PatternStep::kJump));
      LandHere({&fork, 1});
    }
    Compile(options.back());
    LandHere(exits);
  }

  size_t Count(const ast::Expr& written) const {
    const size_t count = ResolveCount(context_, written, "A quantifier's bound");
    if (count > kMostRepetitions)
      FailAt(written.position, "A quantifier's bound must be between 0 and %d", kMostRepetitions);
    return count;
  }

  void CompileRepeat(const ast::RowPattern& repeat) {
    const size_t least =
        repeat.written_least != nullptr ? Count(*repeat.written_least) : repeat.least;
    const std::optional<size_t> most =
        repeat.written_most != nullptr ? Count(*repeat.written_most) : repeat.most;
    if (most && *most < least)
      FailAt(repeat.position, "A quantifier's upper bound cannot be less than its lower bound");
    std::vector<size_t> exits;
    size_t last_turn = 0;
    for (size_t turn = 0; turn < most.value_or(std::max<size_t>(least, 1)); ++turn) {
      if (turn >= least)
        exits.push_back(
            Add(repeat.reluctant ? PatternStep::kJumpOrGoOn : PatternStep::kGoOnOrJump));
      last_turn = next();
      Compile(repeat.parts[0]);
    }
    if (!most)
      Add(repeat.reluctant ? PatternStep::kGoOnOrJump : PatternStep::kJumpOrGoOn, last_turn);
    LandHere(exits);
  }

  const Context& context_;
  std::span<const ast::NamedExpr> definitions_;
  std::vector<Value> program_;
  size_t visits_ = 0;
};

}  // namespace

Value CompileRowPattern(const Context& context, const ast::MatchRecognize& match) {
  PatternCompiler compiler(context, match.definitions);
  std::vector<bool> used(match.definitions.size());
  compiler.MarkSymbols(*match.pattern, used);
  for (size_t i = 0; i < used.size(); ++i) {
    const ast::Identifier& name = match.definitions[i].name;
    if (!used[i])
      FailAt(name.position, "Pattern variable %s is defined twice, or is not used in the pattern",
             name.name);
  }
  compiler.Compile(*match.pattern);
  return compiler.Finish();
}

}  // namespace bqemu::analysis
