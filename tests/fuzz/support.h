#pragma once

#include <source_location>

#include "tests/support/test_files.h"

namespace rl::fuzz {

using namespace rl::test;

inline void require(bool holds, std::source_location place = std::source_location::current()) {
  if (!holds) throw std::logic_error(fmt::format("{}:{}: does not hold", place.file_name(), place.line()));
}

/// Lasts as long as the process.
inline const TempFolder& scratch() {
  static const TempFolder folder;
  return folder;
}

/// Six records with boxes, masks and a label map.
inline const DatasetPtr& sampleDataset() {
  static const DatasetPtr dataset = open(fixture("rich"));
  return dataset;
}

inline std::vector<std::string> payloadsOf(const fs::path& input, std::size_t most) {
  const RecordSource source(open(input));
  const auto reader = source.reader();
  std::vector<std::string> payloads;
  for (RecordId id; id.value < std::min<std::size_t>(most, source.dataset().index.size()); ++id)
    payloads.emplace_back(reader->read(id, Payloads::Check).stored.payload);
  return payloads;
}

}  // namespace rl::fuzz
