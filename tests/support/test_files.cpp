#include "tests/support/test_files.h"

#include <fstream>
#include <set>

#include <QtEndian>

#include "core/dataset/open/open.h"
#include "core/edit/resolve.h"
#include "core/formats/format.h"

namespace rl::test {

fs::path fixture(const std::string& name) {
  return fs::path(RECORDLENS_FIXTURES) / name;
}

std::optional<fs::path> realData(const std::string& name) {
  const std::string folder = qgetenv("RECORDLENS_TEST_DATA").toStdString();
  return folder.empty() ? std::nullopt : std::optional(fs::path(folder) / name);
}

fs::path TempFolder::write(const fs::path& name, std::string_view bytes) const {
  fs::create_directories((*this / name).parent_path());
  std::ofstream(*this / name, std::ios::binary) << bytes;
  return *this / name;
}

fs::path TempFolder::copyFixture(const std::string& name) const {
  for (const auto& [file, bytes] : filesIn(fixture(name))) write(fs::path(name) / file, bytes);
  return *this / name;
}

std::string bytesOf(const Location& path) {
  return must(readFile(path, 1 << 30));
}

std::string fromHex(std::string_view hex) {
  return QByteArray::fromHex(QByteArray(hex.data(), std::ssize(hex))).toStdString();
}

std::map<std::string, std::string> filesIn(const Location& folder) {
  std::map<std::string, std::string> files;
  for (const auto& entry : fs::recursive_directory_iterator(folder.local())) {
    if (entry.is_regular_file()) files[entry.path().lexically_relative(folder.local())] = bytesOf(entry.path());
  }
  return files;
}

std::string payloadOf(const Features& features) {
  reference::Example example;
  for (const auto& [key, values] : features) {
    reference::Feature& feature = (*example.mutable_features()->mutable_feature())[key];
    std::visit(Overloaded{[](std::monostate) {},
                          [&](const BytesValues& list) {
                            feature.mutable_bytes_list()->mutable_value()->Add(list.begin(), list.end());
                          },
                          [&](const FloatValues& list) {
                            feature.mutable_float_list()->mutable_value()->Add(list.begin(), list.end());
                          },
                          [&](const IntValues& list) {
                            feature.mutable_int64_list()->mutable_value()->Add(list.begin(), list.end());
                          }},
               values);
  }
  return example.SerializeAsString();
}

std::string fileOf(const std::vector<std::string>& payloads) {
  std::string bytes;
  for (const std::string& payload : payloads) bytes += must(framed(payload));
  return bytes;
}

std::vector<std::string> payloadsIn(const Location& path) {
  const std::string bytes = bytesOf(path);
  std::vector<std::string> payloads;
  for (std::size_t at = 0; at + kFramingBytes <= bytes.size(); at += payloads.back().size() + kFramingBytes) {
    payloads.push_back(bytes.substr(at + kHeaderBytes, qFromLittleEndian<quint64>(&bytes[at])));
  }
  if (fileOf(payloads) != bytes) throw std::runtime_error("a checksum fails in " + path.text());
  return payloads;
}

FeatureValues valuesOf(const reference::Feature& feature) {
  const auto all = [](const auto& list) { return std::vector(list.value().begin(), list.value().end()); };
  if (feature.has_bytes_list()) return all(feature.bytes_list());
  if (feature.has_float_list()) return all(feature.float_list());
  if (feature.has_int64_list()) return all(feature.int64_list());
  return {};
}

Features featuresOf(const std::string& payload) {
  reference::Example example;
  if (!example.ParseFromString(payload)) throw std::runtime_error("protobuf cannot parse the record");
  Features features;
  for (const auto& [key, feature] : example.features().feature()) features[key] = valuesOf(feature);
  return features;
}

std::vector<std::string> changedKeys(const std::string& before, const std::string& after) {
  const Features ours = featuresOf(before);
  const Features theirs = featuresOf(after);
  std::set<std::string> keys;
  for (const auto& [one, other] : {std::pair(&ours, &theirs), std::pair(&theirs, &ours)}) {
    for (const auto& [key, values] : *one) {
      if (!other->contains(key) || other->at(key) != values) keys.insert(key);
    }
  }
  return {keys.begin(), keys.end()};
}

DatasetPtr open(const Location& input, OpenOptions options) {
  options.inputs.insert(options.inputs.begin(), input);
  Job job;
  return must(openDataset(options, job));
}

Filter filter(std::string_view text) {
  return must(Filter::parseOrExplain(text));
}

Result<EditedDatasetPtr> tryEdits(const DatasetPtr& dataset, std::vector<Edit> edits) {
  Job job;
  EditResolver resolver(EditedDataset(dataset), {}, nullptr, job);
  RL_TRY(resolver.addAll(std::move(edits)));
  return resolver.result();
}

EditedDatasetPtr edited(const DatasetPtr& dataset, std::vector<Edit> edits) {
  return must(tryEdits(dataset, std::move(edits)));
}

Features featuresAt(const RecordSource& source, std::size_t record) {
  const auto reader = source.reader();
  const Record& read = reader->read(RecordId(record), Payloads::Check);
  if (!read.refusal.empty() || !read.damage.empty()) throw std::runtime_error(read.refusal + read.damage);
  std::string payload;
  read.example.serialize(payload);
  return featuresOf(payload);
}

Result<ExportReport> exportTo(const EditedDatasetPtr& source, const ExportOptions& options) {
  Job job;
  return exportAs(kTfRecord.exporter, source, options, nullptr, job);
}

}  // namespace rl::test
