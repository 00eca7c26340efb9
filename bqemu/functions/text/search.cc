#include "bqemu/functions/text/search.h"

#include "bqemu/functions/text/families.h"

// The functions that look for one text in another, and so depend on the collation.

namespace bqemu {
namespace {

template <typename Text, typename Search = ExactSearch>
bool StartsWith(Text text, Text prefix) {
  return static_cast<bool>(Search(text, prefix).Prefix());
}

template <typename Text, typename Search = ExactSearch>
bool EndsWith(Text text, Text suffix) {
  return static_cast<bool>(Search(text, suffix).Suffix());
}

template <typename Text>
int64_t PositionOf(Text text, Occurrence found) {
  return found ? CountUnits<Text>(text.substr(0, found.begin)) + 1 : 0;
}

template <typename Text, typename Search = ExactSearch>
int64_t Strpos(Text text, Text needle) {
  return PositionOf(text, Search(text, needle).Next(0));
}

template <typename Text, typename Search = ExactSearch>
RowResult<int64_t> Instr(Call& call, Text text, Text needle, int64_t position, int64_t occurrence) {
  if (position == 0) return call.Fail("Position must be non-zero");
  if (occurrence <= 0) return call.Fail("Occurrence must be positive");
  const uint64_t distance = position > 0 ? position : -static_cast<uint64_t>(position);
  if (distance > 1 && distance > CountUnits<Text>(text)) return 0;
  const Search search(text, needle);
  Occurrence found;
  if (position > 0) {
    found = search.Next(FirstUnits<Text>(text, distance - 1).size());
    while (found && --occurrence > 0) {
      if (found.begin == text.size()) return 0;
      Pace(occurrence);
      if (needle.size() >= kLongTextBytes) CheckInterruption();
      found = search.Next(found.begin + UnitSize<Text>(text[found.begin]));
    }
  } else {
    found = search.Previous(text.size() - LastUnits<Text>(text, distance).size());
    while (found && --occurrence > 0) {
      if (found.begin == 0) return 0;
      Pace(occurrence);
      if (needle.size() >= kLongTextBytes) CheckInterruption();
      found = search.Previous(found.begin - LastUnits<Text>(text.substr(0, found.begin), 1).size());
    }
  }
  return PositionOf(text, found);
}

template <typename Text, typename Search = ExactSearch>
Text Replace(Call& call, Text text, Text from, Text to) {
  const Search search(text, from);
  Occurrence found = search.Next(0);
  if (!found || search.needle_is_empty()) return text;
  std::string& out = call.scratch();
  size_t done = 0;
  for (size_t count = 0; found && out.size() <= kMaxValueBytes; found = search.Next(done)) {
    Pace(++count);
    out.append(text.data() + done, found.begin - done).append(to);
    done = found.end;
  }
  return Text(out.append(text.substr(done)));
}

template <typename Text, typename Search = ExactSearch>
ArrayWriter<Text> Split(Call& call, Text text, Text delimiter) {
  ArrayWriter<Text> out(call);
  const Search search(text, delimiter);
  size_t done = 0;
  if (search.needle_is_empty() && !text.empty()) {
    for (size_t size = 0; done < text.size(); done += size) {
      size = UnitSize<Text>(text[done]);
      out.Add(Text(text.substr(done, size)));
    }
    return out;
  }
  for (Occurrence found; done < text.size() && (found = search.Next(done)); done = found.end)
    out.Add(Text(text.substr(done, found.begin - done)));
  out.Add(Text(text.substr(done)));
  return out;
}

// `values` is flat, and `keys` is its type with BYTES for each STRING that has a collation.
Column CollationKeys(const Column& values, const Type& keys) {
  if (values.type() == keys) return values;
  if (keys.is_array()) {
    return Column::Array(keys, values.size(), values.cell_buffer(),
                         CollationKeys(values.elements().Flattened(), keys.element()),
                         values.null_buffer());
  }
  if (keys.is_struct()) {
    std::vector<Column> fields;
    for (const Field& field : keys.fields())
      fields.push_back(CollationKeys(values.Field(fields.size()).Flattened(), field.type));
    return Column::Struct(keys, values.size(), std::move(fields), values.null_buffer());
  }
  ColumnBuilder builder(keys);
  std::string key;
  for (size_t row = 0; row < values.size(); ++row) {
    if (values.GetText(row).size() >= kLongTextBytes) CheckInterruption();
    key.clear();
    if (!values.IsNull(row)) AppendCollationKey(key, values.GetText(row));
    values.IsNull(row) ? builder.AddNull() : builder.AddText(key);
  }
  return builder.Finish();
}

Column CollationKey(Call& call) {
  // A copy, so that arrays have only the elements of these rows.
  ColumnBuilder values(call.argument(0).type());
  values.Append(call.argument(0));
  return CollationKeys(values.Finish(), call.result_type());
}

}  // namespace

// For a long needle rfind takes quadratic time, so stretches of the text are reversed and searched.
size_t FindTextBackwards(std::string_view text, std::string_view needle, size_t from) {
  constexpr size_t kLongNeedle = 32;
  if (needle.size() <= kLongNeedle) return text.rfind(needle, from);
  const std::string reversed(needle.rbegin(), needle.rend());
  std::string stretch;
  for (text = text.substr(0, from + needle.size()); text.size() >= needle.size();
       text.remove_suffix(needle.size())) {
    CheckInterruption();
    const std::string_view last = LastUnits<Bytes>(text, 2 * needle.size());
    stretch.assign(last.rbegin(), last.rend());
    if (const size_t found = FindText(stretch, reversed); found != kNotFound)
      return text.size() - found - needle.size();
  }
  return kNotFound;
}

void RegisterSearchFunctions(FunctionRegistry& registry) {
  using Collated = CollatedSearch;
  registry.AddScalar("STARTS_WITH",
                     {LiftCollatable<StartsWith<String>, StartsWith<String, Collated>>(),
                      Lift<StartsWith<Bytes>>()});
  registry.AddScalar("ENDS_WITH", {LiftCollatable<EndsWith<String>, EndsWith<String, Collated>>(),
                                   Lift<EndsWith<Bytes>>()});
  registry.AddScalar("STRPOS", {LiftCollatable<Strpos<String>, Strpos<String, Collated>>(),
                                Lift<Strpos<Bytes>>()});
  for (Overload overload :
       {LiftCollatable<Instr<String>, Instr<String, Collated>>(), Lift<Instr<Bytes>>()}) {
    registry.AddScalar("INSTR", {std::move(overload).Default(2, Value(1)).Default(3, Value(1))});
  }
  registry.AddScalar("REPLACE", {LiftCollatable<Replace<String>, Replace<String, Collated>>(),
                                 Lift<Replace<Bytes>>()});
  registry.AddScalar(
      "SPLIT", {LiftCollatable<Split<String>, Split<String, Collated>>().Default(1, Value(",")),
                Lift<Split<Bytes>>()});
  registry.AddScalar("$COLLATION_KEY",
                     {Columnwise({{kAnyType}}, kAnyType, CollationKey).NeverFails()});
}

}  // namespace bqemu
