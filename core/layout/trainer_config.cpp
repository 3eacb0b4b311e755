#include "core/layout/trainer_config.h"

#include <fnmatch.h>
#include <pipeline.pb.h>
#include <re2/re2.h>

#include "core/base/limits.h"
#include "core/layout/parser_notes.h"

namespace rl {
namespace {

/// With the folders of Windows too, and with "name@10" as the shards that it stands for.
std::string patternOf(std::string named) {
  std::ranges::replace(named, '\\', '/');
  const std::size_t at = named.rfind('@');
  return at != std::string::npos && parseInt(named.substr(at + 1)) ? named.substr(0, at) + "-*-of-*" : named;
}

TrainerConfig::Reader readerFrom(const proto::Pipeline::Reader& stated, std::string name) {
  const auto& inputs = stated.tf_record_input_reader().input_path();
  const FeatureKind masks =
      stated.mask_type() == proto::Pipeline::Reader::PNG_MASKS ? FeatureKind::Bytes : FeatureKind::Float;
  return {.name = std::move(name),
          .inputs = {inputs.begin(), inputs.end()},
          .labelMap = stated.label_map_path(),
          .mostBoxes = stated.max_number_of_boxes(),
          .keypoints = stated.num_keypoints(),
          .masks = stated.load_instance_masks() ? masks : FeatureKind::None};
}

Result<proto::Pipeline> parsePipeline(std::string text) {
  RE2::GlobalReplace(&text, R"(\w+[ \t]*:[ \t]*\[[ \t]*\])",
                     "");  // protobuf 3 cannot pass over an unknown list that is empty
  proto::Pipeline pipeline;
  NoteCollector notes;
  pb::TextFormat::Parser parser;
  parser.RecordErrorsTo(&notes);
  parser.AllowUnknownField(true);
  parser.SetRecursionLimit(limits::kNesting);
  parser.MergeFromString(text, &pipeline);  // which lets a field be given twice, as the trainer does
  if (!notes.errors.empty()) return fail("line {}: {}", notes.errors[0].line, printable(notes.errors[0].text));
  if (!pipeline.has_model() && !pipeline.has_train_input_reader())
    return fail("it has neither a model nor a train_input_reader, so it is no pipeline.config");
  return pipeline;
}

}  // namespace

bool TrainerConfig::Reader::reads(const Location& file) const {
  return std::ranges::any_of(inputs, [&](const std::string& input) {
    return ::fnmatch(Location(patternOf(input)).filename().text().c_str(), file.filename().text().c_str(), 0) == 0;
  });
}

const TrainerConfig::Reader& TrainerConfig::readerOf(const Location& file, std::string_view split) const {
  const Reader& usual = split.empty() || split == "train" ? readers.front() : readers.back();
  const auto naming = std::ranges::find_if(readers, [&](const Reader& each) { return each.reads(file); });
  return usual.reads(file) || naming == readers.end() ? usual : *naming;
}

QSizeF TrainerConfig::resized(QSizeF image) const {
  if (!sideLimits) return fixedSize ? *fixedSize : image;
  const auto [shorter, longer] = std::minmax({image.width(), image.height()});
  return image * std::min(sideLimits->first / shorter, sideLimits->second / longer);
}

std::optional<Location> TrainerConfig::locate(const std::string& named, const Location& dataFolder) const {
  const Location pattern = patternOf(named);
  const Location folder = resolvedPath(path).parent();
  for (const Location& place : {folder / pattern, folder.parent() / pattern, folder.parent().parent() / pattern,
                                dataFolder / pattern.filename()}) {
    if (isFile(place)) return place;
    for (const Location& match : storageOf(place).match(place.text())) {
      if (isFile(match)) return match;
    }
  }
  return std::nullopt;
}

Result<TrainerConfig> readTrainerConfig(const Location& path) {
  RL_ASSIGN(const std::string text, readTextFile(path));
  RL_ASSIGN(const proto::Pipeline pipeline, inFile(path, parsePipeline(text)));
  const proto::Pipeline::Model& model = pipeline.model();
  const auto& detector = model.has_ssd()           ? model.ssd()
                         : model.has_faster_rcnn() ? model.faster_rcnn()
                                                   : model.center_net();
  TrainerConfig config{path};
  if (detector.has_num_classes()) config.classes = detector.num_classes();
  const proto::Pipeline::Resizer& resizer = detector.image_resizer();
  if (resizer.has_fixed_shape_resizer())
    config.fixedSize = {resizer.fixed_shape_resizer().width(), resizer.fixed_shape_resizer().height()};
  if (const auto& limits = resizer.keep_aspect_ratio_resizer(); resizer.has_keep_aspect_ratio_resizer())
    config.sideLimits = {limits.min_dimension(), limits.max_dimension()};
  config.readers.push_back(readerFrom(pipeline.train_input_reader(), "train_input_reader"));
  for (const auto& each : pipeline.eval_input_reader()) config.readers.push_back(readerFrom(each, "eval_input_reader"));
  return config;
}

}  // namespace rl
