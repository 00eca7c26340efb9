#include <string>
#include <vector>

#include "bqemu/functions/json/document.h"
#include "bqemu/functions/json/encoder.h"
#include "bqemu/functions/json/families.h"
#include "bqemu/functions/json/writing.h"
#include "bqemu/functions/results.h"

// Functions that return a JSON value with changes. A NULL path or option leaves it as it is.

namespace bqemu::json {
namespace {

using enum TypeKind;

enum class Edit : uint8_t { kSet, kInsert, kAppend, kRemove, kStripNulls };
using enum Edit;

// The arguments are the document, paths with a value each if the edit takes one, and options.
class Mutator {
 public:
  Mutator(Call& call, Edit edit) : call_(call), edit_(edit) {
    const bool takes_values = edit <= kAppend;
    options_ = call.arguments().last(takes_values ? 1 : edit == kStripNulls ? 2 : 0);
    for (size_t i = 1; i + options_.size() < call.arguments().size(); i += takes_values ? 2 : 1) {
      targets_.push_back({&call.argument(i), {call.arguments(), i}});
      if (takes_values) targets_.back().values.emplace(call.argument(i + 1));
    }
  }

  Column Run() {
    ResultWriter<Json> out(call_);
    for (size_t row = 0; row < call_.size(); ++row) out.Set(row, Mutate(row));
    return out.Finish();
  }

 private:
  struct Target {
    const Column* path_texts;
    ArgumentReader<Prepared<PathIn<Syntax::kStandard>>> paths;
    std::optional<Encoder> values;
  };

  bool Option(size_t index, size_t row) const { return options_[index].Get<bool>(row); }

  RowResult<Json> Mutate(size_t row) {
    const bool is_null = call_.argument(0).IsNull(row);
    const bool edits = !is_null && std::ranges::none_of(options_, [&](const Column& option) {
      return option.IsNull(row);
    });
    if (!is_null) document_.Assign(call_.argument(0).GetText(row));
    for (Target& target : targets_) {
      if (target.path_texts->IsNull(row)) continue;
      if (!target.paths.Load(call_, row)) return std::nullopt;
      const Steps path = target.paths.Get(row)->path.steps;
      if (edit_ == kRemove && path.empty()) return call_.Fail("The JSONPath cannot be '$'");
      if (!edits) continue;
      if (document_.text().size() >= kLongTextBytes) CheckInterruption();
      if (!Apply(path, target.values, row) || !CheckDepth(call_, document_.text()))
        return std::nullopt;
    }
    return is_null ? std::nullopt : RowResult<Json>(Json(document_.text()));
  }

  // False if the row has failed.
  bool Apply(Steps path, const std::optional<Encoder>& values, size_t row) {
    std::string& value = call_.scratch();
    if (values) {
      const bool spreads = edit_ != kSet && Option(0, row) && values->column().type().is_array() &&
                           !values->column().IsNull(row);
      if (!(spreads ? values->AppendElements(call_, value, row)
                    : values->Append(call_, value, row)))
        return false;
    }
    bool fits = true;
    switch (edit_) {
      case kSet:
        fits = document_.Set(path, value, Option(0, row));
        break;
      case kInsert:
        fits = document_.Insert(path, value);
        break;
      case kAppend:
        document_.Append(path, value);
        break;
      case kRemove:
        document_.Remove(path);
        break;
      case kStripNulls:
        document_.StripNulls(path, Option(0, row), Option(1, row));
        break;
    }
    if (!fits) call_.Fail("Exceeded maximum array size of %d", Document::kMaxPaddedSize);
    return fits;
  }

  Call& call_;
  Edit edit_;
  std::span<const Column> options_;
  std::vector<Target> targets_;
  Document document_;
};

template <Edit kEdit>
Column Mutate(Call& call) {
  return Mutator(call, kEdit).Run();
}

constexpr auto kRepeated = Parameter::Count::kRepeated;

Overload WithPathsAndValues(Kernel kernel, std::string_view option) {
  return Columnwise(
             {{kJson}, {kString}, {kAnyType}, {kString, kRepeated}, {kAnyType, kRepeated}, {kBool}},
             kJson, kernel)
      .NamedOnly(5, option)
      .Default(5, Value(true));
}

}  // namespace

void RegisterMutators(FunctionRegistry& registry) {
  registry.AddScalar("JSON_SET", {WithPathsAndValues(Mutate<kSet>, "create_if_missing")});
  registry.AddScalar("JSON_ARRAY_INSERT",
                     {WithPathsAndValues(Mutate<kInsert>, "insert_each_element")});
  registry.AddScalar("JSON_ARRAY_APPEND",
                     {WithPathsAndValues(Mutate<kAppend>, "append_each_element")});
  registry.AddScalar("JSON_REMOVE", {Columnwise({{kJson}, {kString}, {kString, kRepeated}}, kJson,
                                                Mutate<kRemove>)});
  registry.AddScalar("JSON_STRIP_NULLS",
                     {Columnwise({{kJson}, {kString}, {kBool}, {kBool}}, kJson, Mutate<kStripNulls>)
                          .Default(1, Value("$"))
                          .NamedOnly(2, "include_arrays")
                          .Default(2, Value(true))
                          .NamedOnly(3, "remove_empty")
                          .Default(3, Value(false))});
}

}  // namespace bqemu::json
