#include <cerrno>
#include <cstring>
#include <memory>
#include <string>
#include <utility>

#include "bqemu/column/builder.h"
#include "bqemu/formats/arrow.h"

namespace bqemu {
namespace {

using enum TypeKind;

constexpr size_t kBatchRows = size_t{1} << 16;
constexpr int64_t kNullable = 2;

// What an exported schema or array keeps alive.
template <typename Part>
struct Owned {
  Owned() = default;
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() {
    for (Part& child : children) {
      if (child.release != nullptr) child.release(&child);
    }
  }

  std::string name;
  std::vector<Buffer> buffers;
  std::vector<const void*> buffer_pointers;
  std::vector<Part> children;
  std::vector<Part*> child_pointers;
};

template <typename Part>
Part Seal(Part part, std::unique_ptr<Owned<Part>> owned) {
  for (Part& child : owned->children) owned->child_pointers.push_back(&child);
  part.n_children = std::ssize(owned->children);
  part.children = owned->child_pointers.data();
  part.private_data = owned.release();
  part.release = [](Part* released) {
    delete static_cast<Owned<Part>*>(released->private_data);
    released->release = nullptr;
  };
  return part;
}

const char* FormatOf(TypeKind kind) {
  constexpr std::array kFormats = {"b",   "l",    "d:38,9",  "d:76,38,256", "g", "u",  "z",  "tdD",
                                   "ttu", "tsu:", "tsu:UTC", "tin",         "u", "+s", "+l", "+s"};
  return kFormats[static_cast<size_t>(kind)];
}

ArrowSchema ExportType(const std::string& name, const Type& type) {
  auto owned = std::make_unique<Owned<ArrowSchema>>();
  owned->name = name;
  if (type.is_array()) owned->children.push_back(ExportType("item", type.element()));
  if (type.is(kRange)) {
    for (const char* bound : {"start", "end"})
      owned->children.push_back(ExportType(bound, type.element()));
  }
  for (const Field& field : type.fields())
    owned->children.push_back(ExportType(field.name, field.type));
  const ArrowSchema schema{
      .format = FormatOf(type.kind()), .name = owned->name.c_str(), .flags = kNullable};
  return Seal(schema, std::move(owned));
}

// A bit for each byte, set where that equals `wanted`.
Buffer PackBits(const uint8_t* bytes, size_t count, uint8_t wanted) {
  Buffer bits = Buffer::Filled(count / 8 + 1, 0);
  auto* out = bits.data<uint8_t>();
  for (size_t i = 0; i < count; ++i) out[i / 8] |= (bytes[i] == wanted ? 1 : 0) << i % 8;
  return bits;
}

template <typename Out, typename Convert>
Buffer ConvertEach(size_t count, Convert convert) {
  Vector<Out> out(count);
  for (size_t row = 0; row < count; ++row) out[row] = convert(row);
  return out.buffer();
}

template <typename Length>
Buffer Offsets(const Column& column, Length length) {
  int64_t end = 0;
  Buffer offsets = ConvertEach<int32_t>(column.size() + 1, [&](size_t row) {
    if (row > 0 && !column.IsNull(row - 1)) end += length(row - 1);
    return static_cast<int32_t>(end);
  });
  if (end > INT32_MAX)
    FailAs(Reason::kResourcesExceeded, "A column is too large for an Arrow batch");
  return offsets;
}

void AddText(const Column& column, std::vector<Buffer>& buffers) {
  const auto* cells = column.cells<TextCell>();
  const int32_t* offsets =
      buffers
          .emplace_back(
              Offsets(column, [&](size_t row) { return static_cast<int64_t>(cells[row].size()); }))
          .data<int32_t>();
  char* out = buffers.emplace_back(offsets[column.size()]).data<char>();
  for (size_t row = 0; row < column.size(); ++row)
    std::memcpy(out + offsets[row], cells[row].view().data(), offsets[row + 1] - offsets[row]);
}

Column BoundsOf(const Column& ranges, int64_t Range::* bound) {
  ColumnBuilder bounds(ranges.type().element());
  for (size_t row = 0; row < ranges.size(); ++row) {
    const int64_t x = ranges.Get<Range>(row).*bound;
    ranges.IsNull(row) || x == Range().*bound ? bounds.AddNull() : bounds.Add(x);
  }
  return bounds.Finish();
}

// `column` is a builder's copy, so it is flat and its arrays' elements are in order.
ArrowArray ExportColumn(const Column& column) {
  const size_t size = column.size();
  const Type& type = column.type();
  auto owned = std::make_unique<Owned<ArrowArray>>();
  std::vector<Buffer>& buffers = owned->buffers;
  buffers.push_back(column.nulls() != nullptr ? PackBits(column.nulls(), size, 0) : Buffer());
  if (type.is_struct()) {
    for (const Column& field : column.field_slots()) owned->children.push_back(ExportColumn(field));
  } else if (type.is(kRange)) {
    for (const auto bound : {&Range::start, &Range::end})
      owned->children.push_back(ExportColumn(BoundsOf(column, bound)));
  } else if (type.is_array()) {
    buffers.push_back(
        Offsets(column, [&](size_t row) { return column.Get<ArrayCell>(row).length; }));
    owned->children.push_back(ExportColumn(column.elements()));
  } else if (HasTextCells(type)) {
    AddText(column, buffers);
  } else if (type.is(kBool)) {
    buffers.push_back(PackBits(column.cells<uint8_t>(), size, 1));
  } else if (type.is(kDate)) {
    buffers.push_back(ConvertEach<int32_t>(
        size, [&](size_t row) { return static_cast<int32_t>(column.cells<int64_t>()[row]); }));
  } else if (type.is(kInterval)) {
    buffers.push_back(ConvertEach<Interval>(size, [&](size_t row) {
      Interval in_nanos = column.Get<Interval>(row);
      if (__builtin_mul_overflow(in_nanos.micros, 1000, &in_nanos.micros) && !column.IsNull(row))
        FailAs(Reason::kInvalid, "The INTERVAL %s is too long for Arrow",
               column.GetValue(row).ToString());
      return in_nanos;
    }));
  } else {
    buffers.push_back(column.cell_buffer());
  }
  for (const Buffer& buffer : buffers) owned->buffer_pointers.push_back(buffer.data());
  const ArrowArray array{.length = static_cast<int64_t>(size),
                         .null_count = column.nulls() != nullptr ? -1 : 0,
                         .n_buffers = std::ssize(buffers),
                         .buffers = owned->buffer_pointers.data()};
  return Seal(array, std::move(owned));
}

struct Exporter {
  RowSet rows;
  size_t next = 0;
  std::string error;

  ArrowArray NextBatch() {
    if (next == rows.batches.size()) return {};
    const Type type = Type::Struct(rows.schema);
    ColumnBuilder builder(type, type.Contains(kArray) ? TextPolicy::kCopy : TextPolicy::kShare);
    for (; next < rows.batches.size() && builder.size() < kBatchRows; ++next)
      builder.Append(
          Column::Struct(builder.type(), rows.batches[next].size, rows.batches[next].columns));
    return ExportColumn(builder.Finish());
  }

  static Exporter& Of(ArrowArrayStream* stream) {
    return *static_cast<Exporter*>(stream->private_data);
  }

  // No exception may reach the consumer, which is C.
  template <typename Body>
  int Try(Body body) {
    try {
      body();
      return 0;
    } catch (const std::exception& failure) {
      error = failure.what();
      return EINVAL;
    }
  }
};

}  // namespace

ArrowArrayStream ExportArrow(RowSet rows) {
  return {[](ArrowArrayStream* stream, ArrowSchema* out) {
            Exporter& exporter = Exporter::Of(stream);
            return exporter.Try([&] { *out = ExportType("", Type::Struct(exporter.rows.schema)); });
          },
          [](ArrowArrayStream* stream, ArrowArray* out) {
            Exporter& exporter = Exporter::Of(stream);
            return exporter.Try([&] { *out = exporter.NextBatch(); });
          },
          [](ArrowArrayStream* stream) { return Exporter::Of(stream).error.c_str(); },
          [](ArrowArrayStream* stream) {
            delete &Exporter::Of(stream);
            stream->release = nullptr;
          },
          new Exporter{std::move(rows)}};
}

}  // namespace bqemu
