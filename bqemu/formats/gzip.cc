#include "bqemu/formats/gzip.h"

#include <algorithm>
#include <array>
#include <memory>
#include <new>

#define ZLIB_CONST
#include <zlib.h>

#include "bqemu/base/error.h"
#include "bqemu/base/text.h"

namespace bqemu {
namespace {

constexpr int kGzipWindow = MAX_WBITS + 16;

// Gives `step` some of `input` and room to write in, and appends what it wrote.
template <typename Step>
int Pump(z_stream& stream, std::string_view& input, std::string& out, Step step) {
  std::array<char, size_t{1} << 14> room;
  const size_t offered = std::min(input.size(), size_t{1} << 20);
  stream.next_in = reinterpret_cast<const Bytef*>(input.data());
  stream.avail_in = static_cast<uInt>(offered);
  stream.next_out = reinterpret_cast<Bytef*>(room.data());
  stream.avail_out = room.size();
  const int status = step(&stream, offered == input.size());
  input.remove_prefix(offered - stream.avail_in);
  out.append(room.data(), room.size() - stream.avail_out);
  return status;
}

}  // namespace

std::string Gzip(std::string_view bytes) {
  z_stream stream{};
  if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, kGzipWindow, 8, Z_DEFAULT_STRATEGY) != Z_OK)
    throw std::bad_alloc();
  const std::unique_ptr<z_stream, decltype(&deflateEnd)> closer(&stream, deflateEnd);
  const auto step = [](z_stream* z, bool last) { return deflate(z, last ? Z_FINISH : Z_NO_FLUSH); };
  std::string out;
  while (Pump(stream, bytes, out, step) != Z_STREAM_END) {
  }
  return out;
}

std::string Gunzip(std::string_view bytes, size_t limit, std::string_view name) {
  z_stream stream{};
  if (inflateInit2(&stream, kGzipWindow) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, decltype(&inflateEnd)> closer(&stream, inflateEnd);
  std::string out;
  while (true) {
    const int status =
        Pump(stream, bytes, out, [](z_stream* z, bool) { return inflate(z, Z_NO_FLUSH); });
    if (out.size() > limit) {
      FailAs(Reason::kResourcesExceeded, "%s: more than %s when uncompressed", name,
             FormatBytes(static_cast<int64_t>(limit)));
    }
    if (status == Z_OK) continue;
    if (status != Z_STREAM_END)
      FailAs(Reason::kInvalid, "%s: the gzip data is damaged or cut off", name);
    if (bytes.empty()) return out;
    inflateReset(&stream);  // A file may be several, one after another.
  }
}

}  // namespace bqemu
