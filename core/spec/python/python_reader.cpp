#include "core/spec/python/python_reader.h"

#include <fmt/ranges.h>

#include "core/spec/python/python_decoding.h"
#include "core/spec/python/python_text.h"
#include "core/spec/python/python_values.h"

namespace rl {
namespace {

constexpr std::string_view kLoadAlike = R"py(def load():
    records = tf.data.TFRecordDataset(FILES{})
    return records.map(parse, num_parallel_calls=tf.data.AUTOTUNE)
)py";

constexpr std::string_view kLoadMixed = R"py(def load(split=None):
    """The records of one split, or of all."""
    files = [(path, compression) for path, compression, name in FILES if split in (None, name)]
    records = tf.data.Dataset.from_tensor_slices(files).flat_map(lambda file: tf.data.TFRecordDataset(file[0], file[1]))
    return records.map(parse, num_parallel_calls=tf.data.AUTOTUNE)
)py";

constexpr std::string_view kLoadArrayRecords = R"py(def load(split=None):
    """The records of one split, or of all."""
    from array_record.python.array_record_data_source import ArrayRecordDataSource

    source = ArrayRecordDataSource([path for path, _, name in FILES if split in (None, name)])
    records = tf.data.Dataset.from_generator(
        lambda: (source[i] for i in range(len(source))), output_signature=tf.TensorSpec([], tf.string)
    )
    return records.map(parse, num_parallel_calls=tf.data.AUTOTUNE)
)py";

constexpr std::string_view kShowFirst = R"py(if __name__ == "__main__":
    for example in load().take(1):
        for name, tensor in example.items():
            print(name, tensor.dtype.name, tensor.shape)
)py";

std::string compressionCode(const Shard& shard) {
  const Compression compression = shard.container->compression();
  constexpr std::array kCodes{R"("")", R"("GZIP")", R"("ZLIB")", R"("SNAPPY")"};
  return kCodes[static_cast<std::size_t>(compression)];
}

bool filesAreAlike(const Dataset& dataset) {
  return std::ranges::all_of(dataset.shards, [&first = dataset.shards.front()](const Shard& shard) {
    if (shard.model) return true;
    if (shard.container->kind() == ContainerKind::ArrayRecord) return false;
    return shard.container->compression() == first.container->compression() && shard.split == first.split;
  });
}

std::string filesCode(const RecordSource& source) {
  const Dataset& dataset = source.dataset();
  const bool alike = filesAreAlike(dataset);
  std::string code;
  if (source.revisionOf({RecordId(0), RecordId(dataset.index.size())}) != 0)
    code +=
        "# These files do not have the edits made in RecordLens. Export the dataset, and name the exported files "
        "here.\n";
  if (dataset.labels)
    code += "# This dataset is not in records yet. Export it as TFRecords, and name the exported files here.\n";
  if (std::ranges::any_of(dataset.shards, [](const Shard& shard) { return shard.start.value > 0; }))
    code += "# Each file is read from its start, and not from the byte offset that it was opened at.\n";
  code += alike ? "FILES = [\n" : "FILES = [  # path, compression, split\n";
  for (const Shard& shard : dataset.shards) {
    if (shard.model) continue;  // an edit has added it
    const std::string path = pythonString(dataset.labels ? (shard.split.empty() ? "data" : shard.split) + ".tfrecord"
                                                         : resolvedPath(shard.path).text());
    code += alike ? fmt::format("    {},\n", path)
                  : fmt::format("    ({}, {}, {}),\n", path, compressionCode(shard), pythonString(shard.split));
  }
  return code + "]\n";
}

std::string loadCode(const Dataset& dataset) {
  if (dataset.shards.front().container->kind() == ContainerKind::ArrayRecord) return std::string(kLoadArrayRecords);
  if (!filesAreAlike(dataset)) return std::string(kLoadMixed);
  const Shard& first = dataset.shards.front();
  return fmt::format(kLoadAlike, first.container->compression() == Compression::None
                                     ? ""
                                     : ", compression_type=" + compressionCode(first));
}

/// TensorFlow sorts the keys, so if one of them must be `bytes` they all must.
bool needsByteKeys(const Spec& spec) {
  return !std::ranges::all_of(spec.features, isUtf8, &FeatureSpec::name);
}

std::string keyCode(const FeatureSpec& feature, bool byteKeys) {
  return pythonString(feature.name) + (byteKeys && isUtf8(feature.name) ? ".encode()" : "");
}

std::string featuresCode(const Spec& spec, bool inLists) {
  const bool byteKeys = needsByteKeys(spec);
  std::string code = inLists ? "\nSEQUENCE_FEATURES = {\n" : "\nFEATURES = {\n";
  for (const FeatureSpec& feature : spec.features) {
    if (feature.inLists != inLists) continue;
    const std::string entry = fmt::format("    {}: {},", keyCode(feature, byteKeys), pythonFeature(feature, byteKeys));
    const std::string comment = pythonComment(feature.reason);
    code += feature.reason.empty()                                  ? entry + '\n'
            : entry.size() + comment.size() + 2 > kPythonLineLength ? fmt::format("    {}\n{}\n", comment, entry)
                                                                    : fmt::format("{}  {}\n", entry, comment);
  }
  return code + "}\n";
}

/// Lines that leave every tensor in `example`, under its output name.
std::vector<std::string> parsingLines(const Spec& spec) {
  std::vector<std::string> lines{
      spec.sequence ? "example, lists = tf.io.parse_single_sequence_example(record, FEATURES, SEQUENCE_FEATURES)"
                    : "example = tf.io.parse_single_example(record, FEATURES)"};
  const auto unpackVariable = [&](bool inLists, std::string_view features, std::string_view statement) {
    if (std::ranges::none_of(spec.features, [&](const FeatureSpec& each) {
          return each.inLists == inLists && each.kind == SpecKind::VarLen;
        }))
      return;
    lines.push_back(fmt::format("for name, feature in {}.items():", features));
    lines.emplace_back("    if isinstance(feature, tf.io.VarLenFeature):");
    lines.push_back(fmt::format("        {}", statement));
  };
  unpackVariable(false, "FEATURES", "example[name] = tf.sparse.to_dense(example[name])");
  unpackVariable(true, "SEQUENCE_FEATURES", "lists[name] = tf.RaggedTensor.from_sparse(lists[name])");
  const bool byteKeys = needsByteKeys(spec);
  for (const FeatureSpec& feature : spec.features) {
    const std::string name = spec.outputName(feature);
    if (name == feature.name && !byteKeys) continue;
    lines.push_back(fmt::format("example[{}] = {}.pop({})", pythonString(name), feature.inLists ? "lists" : "example",
                                keyCode(feature, byteKeys)));
  }
  if (spec.sequence) lines.emplace_back("example.update(lists)");
  return lines;
}

std::vector<std::string> wholeRecordLines(const SampledRecords& sample) {
  std::vector<std::string_view> payloads;
  for (const Example& example : sample.examples()) payloads.push_back(example.payload());
  if (const auto tensor = pythonForSerialized(payloads))
    return {fmt::format("example = {{\"tensor\": {}}}", tensor->on("record"))};
  return {"# The records are neither Examples nor tensors of one type, so they are left as bytes.",
          "example = {\"record\": record}"};
}

constexpr std::string_view kExtractPatches = R"(def extract_patches(volume, channels_first=False):
    if len(volume.shape) == 3:
        volume = volume[..., tf.newaxis]
        channels_first = False
    if len(volume.shape) == 4:
        volume = volume[tf.newaxis]
    if channels_first:
        volume = tf.transpose(volume, [0, 2, 3, 4, 1])

    def extract(batch):
        return tf.extract_volume_patches(batch, ksizes=[1, {}, 1], strides=[1, {}, 1], padding="{}")

    # In a graph, TensorFlow infers the wrong rank for a volume whose sides are not fixed.
    return tf.ensure_shape(tf.py_function(extract, [volume], volume.dtype), [None] * 5)


)";

std::vector<std::string> patchLines(const Spec& spec, const Layout& layout) {
  std::vector<std::string> lines;
  for (const auto& [role, name] : {std::pair(Role::Volume, "patches"), {Role::LabelVolume, "label_patches"}}) {
    const auto feature = std::ranges::find(spec.features, layout[role], &FeatureSpec::name);
    if (feature == spec.features.end()) continue;
    lines.push_back(fmt::format("example[\"{}\"] = extract_patches(example[{}]{})", name,
                                pythonString(spec.outputName(*feature)),
                                layout.tensorFormat(layout[role]).channelsFirst ? ", channels_first=True" : ""));
  }
  return lines;
}

}  // namespace

Result<std::string> pythonReader(const Spec* spec, const FeatureSurvey& survey, const RecordSource& source,
                                 const std::optional<PatchOptions>& patches) {
  const SampledRecords sample(source);
  RL_TRY(source.dataset().checkUnchanged());
  std::string code = "import tensorflow as tf\n\n" + filesCode(source);
  std::vector<std::string> lines = spec ? parsingLines(*spec) : wholeRecordLines(sample);
  if (spec) {
    code += featuresCode(*spec, false) + (spec->sequence ? featuresCode(*spec, true) : "");
    std::ranges::move(pythonDecoding(*spec, survey, source.schema()->layouts, sample), std::back_inserter(lines));
  }
  std::string parse;
  if (const auto cuts = spec && patches ? patchLines(*spec, source.mainLayout()) : std::vector<std::string>();
      !cuts.empty()) {
    std::ranges::copy(cuts, std::back_inserter(lines));
    parse = fmt::format(kExtractPatches, fmt::join(patches->ksizes, ", "), fmt::join(patches->strides, ", "),
                        kPaddingNames[patches->padding]);
  }
  parse += fmt::format("def parse(record):\n    {}\n    return example\n", join(lines, "\n    "));
  return fmt::format("{}{}\n\n{}\n\n{}\n\n{}", code, pythonHelpersFor(parse), parse, loadCode(source.dataset()),
                     kShowFirst);
}

}  // namespace rl
