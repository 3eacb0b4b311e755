#pragma once

#include "core/tensor/features/feature_tensor.h"
#include "tests/core/testing.h"

namespace rl::test {

/// One case from write_tensor_cases.py.
struct TensorCase {
  Features fields;

  bool has(const std::string& key) const { return fields.contains(key); }
  const std::string& text(const std::string& key) const { return std::get<BytesValues>(fields.at(key)).at(0); }
  const IntValues& numbers(const std::string& key) const { return std::get<IntValues>(fields.at(key)); }
  std::int64_t number(const std::string& key) const { return numbers(key).at(0); }
};

inline DatasetPtr tensorFixture(const std::string& name) {
  return open(fixture("tensors/" + name + ".tfrecord.gz"));
}

inline std::vector<TensorCase> tensorCases(const std::string& name) {
  const RecordSource source(tensorFixture(name));
  const auto reader = source.reader();
  std::vector<TensorCase> cases;
  while (cases.size() < source.dataset().index.size())
    cases.push_back({featuresOf(std::string(reader->read(RecordId(cases.size()), Payloads::Check).example.payload()))});
  return cases;
}

/// As the layout says to read it.
inline Result<FeatureTensor> tensorAt(const RecordSource& source, std::size_t record, const std::string& key) {
  const auto reader = source.reader();
  return readTensor({reader->read(RecordId(record), Payloads::Check).example}, source.mainLayout().tensorFormat(key));
}

}  // namespace rl::test
