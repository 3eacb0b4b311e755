#pragma once

#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include <example.pb.h>

#include <QTemporaryDir>

#include "app/cli/error_text.h"
#include "core/container/tfrecord/framing.h"
#include "core/edit/edited_dataset.h"
#include "core/edit/ops/ops.h"
#include "core/export/export.h"
#include "core/storage/local/local_storage.h"

namespace rl {

inline void PrintTo(const Location& location, std::ostream* out) {  // NOLINT(readability-identifier-naming): gtest's
  *out << location.text();
}

}  // namespace rl

namespace rl::test {

inline const std::string kFilename = "image/filename";
inline const std::string kClassId = "image/object/class/label";
inline const std::string kClassText = "image/object/class/text";

/// The value of a Result that the test needs in order to go on.
template <typename T>
T must(Result<T> result) {
  if (!result) throw std::runtime_error(result.error().message());
  if constexpr (!std::is_void_v<T>) return std::move(*result);
}

/// What `rlens` would say of a Result that should have failed.
template <typename T>
std::string errorOf(const Result<T>& result) {
  return result ? "no error" : cli::textOf(result.error());
}

/// Below tests/fixtures/data, which TensorFlow wrote.
fs::path fixture(const std::string& name);
/// Below RECORDLENS_TEST_DATA, if that is set.
std::optional<fs::path> realData(const std::string& name);

class TempFolder {
 public:
  fs::path operator/(const fs::path& name) const { return path() / name; }
  fs::path path() const { return folder_.path().toStdString(); }
  fs::path write(const fs::path& name, std::string_view bytes) const;
  /// A copy of a fixture folder that the test may spoil.
  fs::path copyFixture(const std::string& name) const;

 private:
  QTemporaryDir folder_;
};

std::string bytesOf(const Location& path);
std::string fromHex(std::string_view hex);
/// Every file below a folder, hidden ones too, with its content.
std::map<std::string, std::string> filesIn(const Location& folder);

using Features = std::map<std::string, FeatureValues>;
/// Encoded by protobuf's generated classes.
std::string payloadOf(const Features& features);
std::string fileOf(const std::vector<std::string>& payloads);
/// The payloads of an uncompressed file whose checksums must all hold.
std::vector<std::string> payloadsIn(const Location& path);
/// Decoded by protobuf's generated classes.
Features featuresOf(const std::string& payload);
FeatureValues valuesOf(const reference::Feature& feature);
/// The keys that are in only one of the two, or have other values.
std::vector<std::string> changedKeys(const std::string& before, const std::string& after);

DatasetPtr open(const Location& input, OpenOptions options = {});
Filter filter(std::string_view text);
Result<EditedDatasetPtr> tryEdits(const DatasetPtr& dataset, std::vector<Edit> edits);
EditedDatasetPtr edited(const DatasetPtr& dataset, std::vector<Edit> edits);
/// A record with its edits, as the generated classes read it. Throws if it refused one.
Features featuresAt(const RecordSource& source, std::size_t record);
Result<ExportReport> exportTo(const EditedDatasetPtr& source, const ExportOptions& options);

}  // namespace rl::test
