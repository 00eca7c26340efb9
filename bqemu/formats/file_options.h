#pragma once

#include "bqemu/formats/row_reader.h"

// The options of LOAD DATA and of external tables.

namespace bqemu {

ReadOptions ReadOptionsOf(const OptionValues& options);

// The files that the option `uris` names.
std::vector<Source> OpenUris(const OptionValues& options, const FileSupport& files);

// Reads `sources` as the options say.
RowSet ReadAsBigQuery(std::vector<Source> sources, const OptionValues& options,
                      const ReadRequest& request);

inline RowSet ReadUris(const OptionValues& options, const ReadRequest& request) {
  return ReadAsBigQuery(OpenUris(options, *request.files), options, request);
}

}  // namespace bqemu
