// What a dataset's files hold.

#include "core/audit/auditor.h"
#include "core/dataset/open/open.h"
#include "core/dataset/surveys/feature_survey.h"
#include "core/example/field_tree.h"
#include "core/image/header.h"
#include "core/layout/label_map/label_map_reader.h"
#include "core/spec/infer_spec.h"
#include "core/spec/spec_check.h"
#include "core/tensor/encodings/nested.h"
#include "core/tensor/encodings/variant.h"
#include "tests/fuzz/support.h"
#include "tests/fuzz/targets.h"

namespace rl::fuzz {
namespace {

bool scanFile(std::string_view input) {
  Job job(1);
  const fs::path file = scratch().write("framing/x.tfrecord", input);
  const auto dataset = openDataset({.inputs = {file}, .stretchBytes = 300}, job, Payloads::Check);
  if (!dataset) return false;
  const RecordSource source(*dataset);
  const auto reader = source.reader();
  // Backwards, so that compressed files are sought in.
  for (std::uint32_t left = std::min((*dataset)->index.size(), 100U); left > 0; --left) {
    const Record& record = reader->read(RecordId(left - 1), Payloads::Check);
    require(!record.damage.empty() || Frame{record.stored.framed}.checksumHolds());
  }
  return true;
}

bool parseExample(std::string_view input) {
  readFieldTree(input);
  Example example;
  if (!example.parse(input)) return false;
  if (example.kind() == PayloadKind::Other) return true;
  std::map<std::string, std::string> before;
  for (const auto& [key, feature] : example.features()) FeatureView::encode(feature.values(), before[std::string(key)]);
  const bool added = !before.contains("added");
  example.set("added", IntValues{1});
  std::string written;
  example.serialize(written);
  require(example.parse(written) && example.features().size() == before.size() + (added ? 1 : 0));
  for (const auto& [key, feature] : example.features()) {
    std::string after;
    FeatureView::encode(feature.values(), after);
    require(key == "added" || after == before.at(std::string(key)));
  }
  return true;
}

/// A dataset of one record goes through all that makes sense of features: layouts, the audit, fixes and specs.
bool interpretRecord(std::string_view input) {
  Job job(1);
  const DatasetPtr dataset = open(scratch().write("record/x.tfrecord", fileOf({std::string(input)})));
  const EditedDatasetPtr source = edited(dataset, {});
  const FindingsPtr findings = must(Auditor().run({.source = source, .depth = AuditDepth::Checksums}, job));
  FindingWriter(*findings, *source).write(source->reader()->read(RecordId(0), Payloads::Check));
  if (const auto fixed = tryEdits(dataset, {{op::FixFindings()}}))
    (*fixed)->reader()->read(RecordId(0), Payloads::Check);
  const auto spec = inferSpec(must(surveyRecords(*source, nullptr, job)), *source);
  return spec && checkRecords(*spec, *source, job);
}

bool parseTensor(std::string_view input) {
  const auto parsed = parseSerialized(input);
  if (!parsed) return false;
  nestedToText(parsed->tensor);
  if (parsed->tensor.values.size() > 1 << 16) return true;
  if (const auto changed = withTensorValue(input, 0, "1"))
    require(must(parseSerialized(*changed)).tensor.values.size() == parsed->tensor.values.size());
  return true;
}

bool parseImageHeader(std::string_view input) {
  const auto header = readImageHeader(input);
  if (header && header->orientation != 1) require(readImageHeader(withoutOrientation(input))->orientation == 1);
  return header.has_value();
}

bool parseLabels(std::string_view input) {
  const auto parsed = parseLabelMap(std::string(input), "label_map.pbtxt", 1);
  if (parsed) parsed->map->serialize();
  return parsed.has_value();
}

std::vector<std::string> filesOf(std::initializer_list<const char*> names) {
  std::vector<std::string> files;
  for (const char* name : names) files.push_back(bytesOf(fixture(name)));
  return files;
}

std::vector<std::string> recordSeeds() {
  std::vector<std::string> seeds;
  for (const char* name : {"detection", "rich", "sequence", "pixels", "raw", "tao", "tfds", "unknown-xywh",
                           "tensors/volume-dims.tfrecord.gz", "tensors/image-proto.tfrecord.gz"})
    seeds.push_back(payloadsOf(fixture(name), 1).front());
  return seeds;
}

std::vector<std::string> tensorSeeds() {
  std::vector<std::string> seeds;
  for (const char* name : {"tensors/dense.tfrecord.gz", "tensors/ragged.tfrecord.gz"}) {
    for (const std::string& payload : payloadsOf(fixture(name), 40)) {
      for (const auto& [key, values] : featuresOf(payload)) {
        const auto* bytes = std::get_if<BytesValues>(&values);
        if (bytes && !bytes->empty() && parseSerialized(bytes->front())) seeds.push_back(bytes->front());
      }
    }
  }
  return seeds;
}

std::vector<std::string> imageSeeds() {
  std::vector<std::string> seeds;
  for (const auto& [name, bytes] : filesIn(fixture("images"))) seeds.push_back(bytes);
  // A JPEG file's start, with an EXIF orientation of 6.
  seeds.push_back(fromHex("ffd8ffe1001e4578696600004d4d002a000000080001011200030000000100060000") +
                  bytesOf(fixture("images/grey.jpg")).substr(2));
  return seeds;
}

}  // namespace

std::vector<Target> recordTargets() {
  return {
      {"framing", scanFile,
       [] {
         auto seeds = filesOf({"gzip/train.tfrecord", "zlib/train.tfrecord"});
         seeds.push_back(fileOf({"a", "", fileOf({std::string(400, 'b'), "c"}), "d"}));
         return seeds;
       }},
      {"example", parseExample, recordSeeds},
      {"record", interpretRecord, recordSeeds},
      {"tensor", parseTensor, tensorSeeds},
      {"image-header", parseImageHeader, imageSeeds},
      {"label-map", parseLabels,
       [] {
         auto seeds = filesOf({"rich/label_map.pbtxt"});
         seeds.insert(seeds.end(), {"background\ncat\r\ndog", "1: cat\n2: dog\n", fromHex("0a070a036361741001")});
         return seeds;
       }},
  };
}

}  // namespace rl::fuzz
