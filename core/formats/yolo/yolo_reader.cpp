#include <algorithm>

#include "core/formats/common/numbers.h"
#include "core/formats/yolo/yolo_source.h"

namespace rl {
namespace {

/// Until the classes are settled, an object's classIndex is the number in its line.
class YoloReader {
 public:
  explicit YoloReader(Intake& intake) : intake_(intake) {}

  Result<> read() {
    RL_ASSIGN(config_, findYoloConfig(intake_));
    RL_ASSIGN(std::vector<SourceImage> images, findYoloImages(config_, intake_));
    std::ranges::move(images, std::back_inserter(intake_.images));
    RL_ASSIGN(const std::vector<std::string> texts, readLabelFiles());
    if (config_.names.empty()) makeUpNames(config_.count.value_or(0));
    RL_TRY(intake_.readEach(intake_.images, [&](SourceImage& image) {
      const Location file = image.labelFile;
      const auto objectOfLine = [&](std::string_view line) { return objectOf(line, file); };
      return intake_.readObjectLines(file, texts[&image - intake_.images.data()], image, objectOfLine);
    }));
    if (config_.hasBlankLines) RL_TRY(settleBlankLines());
    addClasses();
    intake_.yoloConfig = std::make_shared<YoloConfig>(config_);
    return {};
  }

 private:
  /// For each image, and side by side, since each takes far longer to open than to parse.
  Result<std::vector<std::string>> readLabelFiles() const {
    const std::vector<SourceImage>& images = intake_.images;
    std::vector<std::string> texts(images.size());
    Job reading(intake_.root.isRemote() ? 32 : intake_.job.threads());
    intake_.job.beginStage("Reading label files", images.size());
    RL_TRY(runInParallel(reading, images.size(), [&, cache = KeptReads::current()](std::size_t i) -> Result<> {
      const KeptReads kept(cache);
      intake_.job.advance(1);
      RL_ASSIGN(texts[i], images[i].labelFile.empty() ? std::string() : readTextFile(images[i].labelFile));
      return intake_.job.stopRequested() ? cancelled() : Result<>();
    }));
    return texts;
  }

  void makeUpNames(std::int64_t count) {
    intake_.namesAreMadeUp = true;
    while (std::ssize(config_.names) < count) config_.names.emplace(std::ssize(config_.names), "");
  }

  /// Darknet counts a blank line in a list of names as a class, and other tools skip it. The labels show which did.
  Result<> settleBlankLines() {
    std::map<std::int64_t, std::string> closedUp;
    for (const auto& [number, name] : config_.names) {
      if (!name.empty()) closedUp.emplace(std::ssize(closedUp), name);
    }
    const auto any = [&](const auto& test) {
      return std::ranges::any_of(intake_.objects, test, &SourceObject::classIndex);
    };
    if (any([&](std::uint32_t number) { return !closedUp.contains(number); }) ||
        config_.count == std::ssize(config_.names))
      return {};
    const bool skipped = config_.count == std::ssize(closedUp) ||
                         any([&](std::uint32_t number) { return config_.names[number].empty(); });
    if (!skipped && any([&](std::uint32_t number) { return config_.names[number] != closedUp[number]; })) {
      return failAt(config_.namesFile.empty() ? config_.file : Location(config_.namesFile),
                    "it has a blank line, so the numbers of the classes below that are unclear; remove it");
    }
    config_.names = std::move(closedUp);
    return {};
  }

  void addClasses() {
    std::map<std::int64_t, std::uint32_t> classByNumber;
    // The names that Ultralytics makes up.
    for (const auto& [number, name] : config_.names)
      classByNumber[number] = intake_.addClass({name.empty() ? fmt::format("class_{}", number) : name, number + 1});
    for (SourceObject& object : intake_.objects) object.classIndex = classByNumber[object.classIndex];
    if (intake_.namesAreMadeUp && !config_.names.empty()) {
      intake_.note(
          ImportFinding::Kind::ClassUnlisted, intake_.source,
          "nothing names the classes, so they are called class_0 and so on; a classes.txt or a label map would");
    }
  }

  Result<std::uint32_t> classNumberOf(double number) {
    const bool whole = number == std::trunc(number) && number >= 0 && number < 2e9;
    if (!whole) return fail("{} is not the number of a class", number);
    const auto index = static_cast<std::uint32_t>(number);
    if (intake_.namesAreMadeUp && !config_.count && index < kMostUnnamedClasses) makeUpNames(index + 1);
    if (config_.names.contains(index)) return index;
    if (config_.names.empty()) return fail("class {} has no name", index);
    return fail("class {} has no name; the names go from {} to {}", index, config_.names.begin()->first,
                config_.names.rbegin()->first);
  }

  Result<SourceObject> objectOf(std::string_view line, const Location& file) {
    RL_ASSIGN(const std::vector<double> numbers, numbersOfLine(line));
    const std::size_t poseCount = 5 + config_.keypoints * config_.keypointValues;
    const bool isPolygon = config_.keypoints == 0 && numbers.size() >= 7 && numbers.size() % 2 == 1;
    const bool hasScore = numbers.size() == 6;
    if (numbers.size() != 5 && numbers.size() != poseCount && !isPolygon && !hasScore)
      return fail("it has {}, not a class, centre x, centre y, width and height", countOf(numbers.size(), "number"));
    SourceObject object{.box = toCorners({numbers[1], numbers[2], numbers[3], numbers[4]}, BoxOrder::Cxcywh)};
    RL_ASSIGN(object.classIndex, classNumberOf(numbers[0]));
    if (hasScore) intake_.noteScores(file);
    if (isPolygon) {
      object.box = boundsOf(std::span(numbers).subspan(1));
      object.details = std::make_unique<ObjectDetails>();
      object.details->mask.addPolygon(std::span(numbers).subspan(1));
    }
    if (config_.keypoints > 0 && numbers.size() == poseCount)
      object.details = keypointsOf(std::span(numbers).subspan(5));
    return object;
  }

  std::unique_ptr<ObjectDetails> keypointsOf(std::span<const double> values) const {
    auto details = std::make_unique<ObjectDetails>();
    for (; !values.empty(); values = values.subspan(config_.keypointValues)) {
      const bool placed = values[0] > 0 || values[1] > 0;
      const double visibility = config_.keypointValues == 3 ? values[2] : placed ? 2 : 0;
      for (const double each : {values[0], values[1], visibility})
        details->keypoints.push_back(static_cast<float>(each));
    }
    return details;
  }

  Intake& intake_;
  YoloConfig config_;
};

}  // namespace

Result<> readYolo(Intake& intake) {
  return YoloReader(intake).read();
}

constinit const Format kYolo{.name = "yolo",
                             .title = "YOLO",
                             .choice = "YOLO labels",
                             .exporter = {.makeSink = makeYoloSink, .profile = Profile::Ultralytics},
                             .importer = {.read = readYolo,
                                          .roleOf = roleInYolo,
                                          .isNamedLike = isNamedLikeYolo,
                                          .filePerImage = true,
                                          .hasSettings = true,
                                          .takesStatedSizes = false,
                                          .revise = reviseYolo}};

}  // namespace rl
