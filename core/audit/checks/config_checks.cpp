#include "core/audit/survey/survey.h"
#include "core/layout/label_map/label_map_reader.h"

namespace rl::checks {
namespace {

/// Holds the dataset's files to one section of the trainer's config.
class SectionCheck {
 public:
  SectionCheck(const DatasetSurvey& survey, const TrainerConfig::Reader& reader, SurveyResult& result)
      : survey_(survey), dataset_(survey.dataset()), config_(*dataset_.config), reader_(reader), result_(result) {}

  void checkInputs() {
    for (const std::string& input : reader_.inputs) {
      const TrainerConfig::Reader alone{.inputs = {input}};
      if (std::ranges::none_of(dataset_.shards, [&](const Shard& shard) { return alone.reads(shard.path); }) &&
          !config_.locate(input, dataset_.root))
        report("input " + input, fmt::format("reads \"{}\", and there is no such file", printable(input)), false);
    }
    const TrainerConfig::Reader& training = config_.readers.front();
    const auto isShared = [&](const std::string& input) { return std::ranges::count(training.inputs, input) > 0; };
    if (&reader_ != &training && result_.general.empty() && std::ranges::any_of(reader_.inputs, isShared))
      report("shared", "reads the training files, so the scores will look better than they are", true);
  }

  void checkLabelMap() {
    if (reader_.labelMap.empty()) return;
    const auto own = std::ranges::find(dataset_.shards, &reader_, &Shard::reader);
    const std::size_t shard =
        own == dataset_.shards.end() ? 0 : static_cast<std::size_t>(own - dataset_.shards.begin());
    const LabelMap* used = survey_.rules.schema->labelMaps.forShard(shard).objects;
    const auto path = config_.locate(reader_.labelMap, used ? used->file().path.parent() : dataset_.root);
    const std::string named = fmt::format("names the label map \"{}\"", printable(reader_.labelMap));
    if (!path) return report("label map", named + ", and there is no such file", false);
    if (used && isSameFile(*path, used->file().path)) return;
    const Result<ParsedLabelMap> parsed = readLabelMap(*path, 1);
    if (!parsed)
      return report("label map", fmt::format("{}, which cannot be read: {}", named, parsed.error().cause), false);
    const auto isLacking = [&](const ClassCount& each) {
      return !each.name.empty() && !parsed->map->findName(each.name);
    };
    if (used ? agree(*used, *parsed->map) : std::ranges::none_of(survey_.statistics.classes, isLacking)) return;
    report("label map",
           fmt::format("{}, whose classes or ids are not those of {}", named,
                       used ? displayPath(used->file().path.filename()) : "the records"),
           false);
  }

  void checkMasks() {
    if (reader_.masks == FeatureKind::None) return;
    std::set<FeatureKind> stored;
    bool isRead = false;
    for (std::size_t shard = 0; shard < survey_.files.size(); ++shard) {
      if (dataset_.shards[shard].reader != &reader_ || dataset_.index.recordsOfShard(shard).size() == 0) continue;
      isRead = true;
      for (const auto& [hash, signature] : survey_.files[shard].signatures) {
        for (const auto& [feature, empty] : signature.keys) {
          if (feature.key == "image/object/mask" && !empty) stored.insert(feature.kind);
        }
      }
    }
    if (!isRead || stored.contains(reader_.masks)) return;
    report("masks",
           stored.empty() ? "has load_instance_masks, but the records have no masks"
           : stored.contains(FeatureKind::Bytes)
               ? "reads masks as numbers, but they are image files; set mask_type: PNG_MASKS"
               : "reads masks as PNG files, but they are numbers; set mask_type: NUMERICAL_MASKS",
           false);
  }

 private:
  void report(const std::string& subject, const std::string& words, bool isMild) {
    const std::string own = reader_.name + ' ' + subject;
    if (std::ranges::count(result_.general, own, &GeneralFinding::subject) > 0) return;
    GeneralFinding& finding =
        result_.report(own, fmt::format("{}: {} {}", displayPath(config_.path), reader_.name, words));
    finding.file = config_.path;
    finding.isMild = isMild;
  }

  const DatasetSurvey& survey_;
  const Dataset& dataset_;
  const TrainerConfig& config_;
  const TrainerConfig::Reader& reader_;
  SurveyResult& result_;
};

}  // namespace

static void misfitConfig(const DatasetSurvey& survey, SurveyResult& result) {
  const TrainerConfig* config = survey.dataset().config.get();
  if (!config) return;
  for (const TrainerConfig::Reader& reader : config->readers) {
    SectionCheck section(survey, reader, result);
    section.checkInputs();
    section.checkLabelMap();
    section.checkMasks();
  }
  std::int64_t highest = 0;
  for (const auto* classes : {&survey.statistics.classes, &survey.statistics.unusedClasses}) {
    for (const ClassCount& each : *classes) highest = std::max(highest, each.id.value_or(0));
  }
  if (highest == 0 || config->classes <= highest) return;
  GeneralFinding& finding = result.report(
      "classes",
      fmt::format("{}: num_classes is {}, but the highest id is {}; the model learns classes that do not exist",
                  displayPath(config->path), *config->classes, highest));
  finding.file = config->path;
  finding.isMild = true;
}

static void misfitKeypoints(CheckedRecord& record) {
  const TrainerConfig::Reader* configured = record.configured();
  if (!configured || configured->keypoints == 0) return;
  const std::size_t stored = sizeOfList(record.features(), "image/object/keypoint/x");
  if (stored == record.objects().size() * configured->keypoints) return;
  record.report("it has {} for {}, but num_keypoints is {}, so the trainer fails or gives them to the wrong boxes",
                countOf(stored, "keypoint"), countOf(record.objects().size(), "box", "boxes"), configured->keypoints);
}
const CheckInfo kConfigMismatch{{"config-mismatch", "Does not fit the config", Severity::Error,
                                 "Files, a label map, masks or keypoints that are not as pipeline.config says"},
                                {.onRecord = misfitKeypoints, .onDataset = misfitConfig, .onlyFor = isDetectionApi}};

static void vanishingBoxes(CheckedRecord& record) {
  if (!record.configured() || record.imageSize.isEmpty()) return;
  const QSizeF size = record.dataset.config->resized(record.imageSize);
  for (std::size_t i = 0; i < record.objects().size(); ++i) {
    const ExactBox seen = record.objects()[i].box.as<double>().times(size);
    if (record.boxFaults[i] || std::min(seen.width(), seen.height()) >= 1 || size == record.imageSize) continue;
    record.report(i, [&] {
      return fmt::format(
          "{} is {:.2g} × {:.2g} px once the config's resizer has made the image {:.0f} × {:.0f}, so it cannot be "
          "learnt",
          record.nameOf(i), seen.width(), seen.height(), size.width(), size.height());
    });
  }
}
const CheckInfo kBoxVanishes{{"box-vanishes", "Box vanishes when resized", Severity::Warning,
                              "A side under 1 px at the size that pipeline.config gives the image"},
                             {.onRecord = vanishingBoxes, .subject = Subject::Object, .onlyFor = isDetectionApi}};

}  // namespace rl::checks
