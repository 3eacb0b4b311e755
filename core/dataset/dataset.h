#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/dataset/notice.h"
#include "core/dataset/record_index.h"
#include "core/example/example.h"
#include "core/io/cache.h"
#include "core/layout/image_folder.h"
#include "core/layout/label_map/label_map.h"
#include "core/layout/layout.h"
#include "core/layout/layouts.h"
#include "core/layout/tfds/tfds.h"
#include "core/layout/trainer_config.h"

namespace rl {

class Division;
struct LabelSource;

/// What the user may say about a dataset. Everything but the inputs is otherwise worked out.
struct OpenOptions {
  std::vector<std::string> inputs;  ///< files, folders, globs or name@N
  Location labelMap;
  std::string layout;  ///< a known name, or a file
  Location imageFolder;
  Location config;  ///< the trainer's pipeline.config
  std::optional<Compression> compression;
  std::vector<std::int64_t> byteOffsets;     ///< one for all files, or one for each in the order given
  std::int64_t bufferSize = -1;              ///< as in TensorFlow: -1 for the default, 0 for none
  bool onlyRecords = false;                  ///< label files are not to be opened in place of records
  Location cacheFolder;                      ///< empty for no cache
  Location addedFolder;                      ///< where records that edits add are kept
  std::shared_ptr<Division> division;        ///< null unless other processes do, or have done, some of the work
  std::uint64_t leastBytesCached = 8 << 20;  ///< a smaller dataset is read as quickly as its cache would be
  std::uint64_t stretchBytes = 128 << 20;    ///< a file that is several times this is indexed on several threads
};

struct Shard {
  Location path;
  Location name;  ///< below the dataset's root
  std::string split;
  ContainerPtr container;
  RecordKey start;
  Location inputFolder;
  std::optional<std::size_t> tfds;  ///< an index into Dataset::tfds
  std::optional<TfdsPlace> tfdsPlace;
  const TrainerConfig::Reader* reader = nullptr;  ///< in Dataset::config
  std::optional<std::size_t> model;               ///< if an edit has added it, the file that it was written like
};

/// What the records mean.
struct Schema {
  Layouts layouts;
  LabelMaps labelMaps;
};
using SchemaPtr = std::shared_ptr<const Schema>;

struct FeatureKey {
  std::string key;
  FeatureKind kind = FeatureKind::None;
  bool inLists = false;

  bool operator==(const FeatureKey&) const = default;
};

/// The source files as they were opened. Shared as an immutable snapshot, so any thread may read it.
struct Dataset {
  OpenOptions options;
  Location root;                       ///< the shards' common folder, resolved
  std::vector<Location> inputFolders;  ///< the folders among the inputs
  std::vector<Shard> shards;           ///< in bytewise order of their paths, and then those that edits have added
  std::vector<TfdsMetadata> tfds;
  std::shared_ptr<const TrainerConfig> config;  ///< null if there is none
  std::vector<Location> unopenedSiblings;
  std::shared_ptr<const LabelSource> labels;  ///< if the records are made from label files and images as they are read
  LabelMapPtr ownLabelMap;                    ///< the classes of those

  std::shared_ptr<const Cache> cache;  ///< null if it is not to be used
  RecordIndex index;
  bool indexComplete = false;

  SchemaPtr schema;
  PayloadKind payloadKind = PayloadKind::Example;
  std::vector<FeatureKey> sampledKeys;
  bool imagesAreFiles = false;  ///< the records only name them

  std::vector<Notice> fileNotices;
  std::vector<Notice> schemaNotices;

  /// Both kinds, the gravest first.
  std::vector<Notice> notices() const;
  /// Fails if any source was cut, changed, replaced or removed since it was opened.
  Result<> checkUnchanged() const;
  /// Whether `path` is one of the shards or label maps or the config, under whatever name.
  bool isSource(const Location& path) const;
  /// Fails if writing to `path` would overwrite a shard or a label map.
  Result<> checkNotSource(const Location& path) const;
  /// Fails if `folder` holds a source, or lies in a folder that was opened, where its files would join the dataset.
  Result<> checkOutside(const Location& folder) const;
  /// A sidecar's path below the root; just its name, if it lies elsewhere.
  Location sidecarName(const Location& path) const;
  /// Whether any sampled record has this feature.
  bool hasKey(std::string_view key) const;
  bool mixesTfdsWithOthers() const;
  bool isRemote() const { return root.isRemote(); }
  ImageFolder imageFolder(std::size_t shard) const;
  /// "file, record 12 at byte 3456"
  std::string describe(RecordId id) const;
  /// The room that a record takes in its file, even if it cannot be read.
  std::uint64_t bytesOf(RecordId id) const;
  /// Equal for datasets of the same records in files of the same names, wherever they are.
  std::string fingerprint() const;
};
using DatasetPtr = std::shared_ptr<const Dataset>;

}  // namespace rl
