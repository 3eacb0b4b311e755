#include <algorithm>

#include "core/formats/coco/coco_stream.h"
#include "core/formats/common/numbers.h"
#include "core/formats/reading/file_kind.h"
#include "core/formats/reading/intake.h"

namespace rl {
namespace {

/// Ids are numbers in COCO itself, and text in the files of several tools.
std::string idIn(const CocoField& field) {
  if (field.integer) return std::to_string(*field.integer);
  if (!field.numbers.empty()) return fmt::format("{}", field.numbers.front());
  return field.texts.empty() ? "" : std::string(trimmed(field.texts.front()));
}

Result<std::vector<double>> numbersIn(const CocoEntry& entry, std::string_view name) {
  const CocoField& field = entry[name];
  std::vector<double> numbers = field.numbers;
  if (!numbers.empty() && !field.texts.empty()) return fail("\"{}\" mixes numbers and text", name);
  for (const std::string& text : field.texts) {
    const auto number = readNumber(text);
    if (!number) return failIn(fmt::format("\"{}\"", name), number.error());
    numbers.push_back(*number);
  }
  return numbers;
}

/// One file. Its lists may come in any order, so images and classes get their places when they are first mentioned.
class CocoReader {
 public:
  CocoReader(Intake& intake, Location file) : intake_(intake), file_(std::move(file)) {}

  /// False if the file is JSON, but not COCO.
  Result<bool> read() {
    const std::size_t firstObject = intake_.objects.size();
    RL_TRY(streamCoco(file_, intake_.job, [this](const CocoEntry& entry) -> Result<> {
      const Result<> added = entry.list == "annotations"  ? addAnnotation(entry)
                             : entry.list == "images"     ? addImage(entry)
                             : entry.list == "categories" ? addCategory(entry)
                                                          : Result<>();
      if (added) return {};
      const std::string id = idIn(entry["id"]);
      return intake_.reject(file_, fmt::format("{}[{}]{}: {}", entry.list, entry.index,
                                               id.empty() ? "" : " with id " + printable(id), added.error().message()));
    }));
    if (listed_.empty() && images_.empty()) return false;
    if (listed_.empty()) return failAt(file_, "it has annotations, but lists no \"images\"");
    RL_ASSIGN(const std::vector<std::uint32_t> classOf, settleClasses());
    for (std::size_t i = firstObject; i < intake_.objects.size(); ++i)
      intake_.objects[i].classIndex = classOf[intake_.objects[i].classIndex];
    settleImages();
    return true;
  }

 private:
  struct Image {
    SourceImage image;
    std::string name;
  };

  Result<> addImage(const CocoEntry& entry) {
    const std::string id = idIn(entry["id"]);
    if (id.empty()) return fail("it has no \"id\"");
    const auto names = {"file_name", "filename", "coco_url"};
    const auto* name = std::ranges::find_if(names, [&](const char* each) { return !idIn(entry[each]).empty(); });
    if (name == names.end()) return fail("it has no \"file_name\"");
    RL_ASSIGN(const auto width, numbersIn(entry, "width"));
    RL_ASSIGN(const auto height, numbersIn(entry, "height"));
    Image& image = images_[id];
    if (!image.name.empty()) return fail("\"{}\" has this id already", printable(image.name));
    image.name = idIn(entry[*name]);
    image.image.id = parseInt(id);
    image.image.entry = static_cast<std::uint32_t>(entry.index);
    if (!width.empty() && !height.empty()) image.image.stated = {width.front(), height.front()};
    listed_.push_back(&image);
    return {};
  }

  std::uint32_t categoryOf(const std::string& id) {
    const auto [place, added] = categoryById_.try_emplace(id, static_cast<std::uint32_t>(categories_.size()));
    if (added) categories_.push_back({.id = parseInt(id)});
    return place->second;
  }

  Result<> addCategory(const CocoEntry& entry) {
    const std::string id = idIn(entry["id"]);
    const std::string name = idIn(entry["name"]);
    if (id.empty() || name.empty()) return fail("it needs an \"id\" and a \"name\"");
    SourceClass& category = categories_[categoryOf(id)];
    if (!category.name.empty() && category.name != name)
      return fail("\"{}\" has this id already", printable(category.name));
    category.name = name;
    category.note = {.supercategory = idIn(entry["supercategory"]), .keypoints = entry["keypoints"].texts};
    const std::vector<double> ends = numbersIn(entry, "skeleton").value_or(std::vector<double>());
    const auto whole = [](double number) { return static_cast<std::int64_t>(std::clamp(number, -1e9, 1e9)); };
    for (std::size_t i = 0; i + 1 < ends.size(); i += 2)
      category.note.skeleton.push_back({whole(ends[i]), whole(ends[i + 1])});
    return {};
  }

  static Result<ExactBox> boxOf(const CocoEntry& entry, const CocoMask& mask) {
    RL_ASSIGN(const auto box, numbersIn(entry, "bbox"));
    if (box.size() == 4) return toCorners({box[0], box[1], box[2], box[3]}, BoxOrder::Xywh);
    if (!box.empty()) return fail("\"bbox\" has {}, not x, y, width and height", countOf(box.size(), "number"));
    if (const auto bounds = mask.bounds()) return *bounds;
    return fail("it has no \"bbox\"");
  }

  /// A segmentation that is not made of numbers counts as none.
  static CocoMask maskOf(const CocoEntry& entry) {
    const auto numbersOf = [&](std::string_view name) {
      return numbersIn(entry, name).value_or(std::vector<double>());
    };
    CocoMask mask;
    if (const CocoField& runs = entry["segmentation.counts"]; !runs.empty()) {
      const std::vector<double> sides = numbersOf("segmentation.size");
      const QSize size =
          sides.size() == 2 ? QSizeF(sides[1], sides[0]).boundedTo({1e9, 1e9}).expandedTo({0, 0}).toSize() : QSize();
      runs.texts.size() == 1 ? mask.setRuns(runs.texts.front(), size)
                             : mask.setRuns(numbersOf("segmentation.counts"), size);
      return mask;
    }
    const std::vector<double> numbers = numbersOf("segmentation");
    std::vector<std::size_t> ends = entry["segmentation"].listEnds;
    // Some tools write a list of points, and close a polygon's list right after its last point's.
    if (!ends.empty() && ends.front() == 2) {
      std::vector<std::size_t> closed;
      for (std::size_t i = 1; i < ends.size(); ++i) {
        if (ends[i] == ends[i - 1]) closed.push_back(ends[i]);
      }
      ends = std::move(closed);
    }
    ends.push_back(numbers.size());
    for (std::size_t start = 0; const std::size_t end : ends) {
      if (end > start && end <= numbers.size()) mask.addPolygon(std::span(numbers).subspan(start, end - start));
      start = end;
    }
    return mask;
  }

  Result<> addAnnotation(const CocoEntry& entry) {
    const std::string image = idIn(entry["image_id"]);
    const std::string category = idIn(entry["category_id"]);
    if (image.empty() || category.empty()) return fail("it needs an \"image_id\" and a \"category_id\"");
    CocoMask mask = maskOf(entry);
    SourceObject object{.id = parseInt(idIn(entry["id"]))};
    RL_ASSIGN(object.box, boxOf(entry, mask));
    RL_ASSIGN(const auto area, numbersIn(entry, "area"));
    RL_ASSIGN(const auto crowd, numbersIn(entry, "iscrowd"));
    RL_ASSIGN(const auto keypoints, numbersIn(entry, "keypoints"));
    if (keypoints.size() % 3 != 0) return fail("\"keypoints\" is not a list of x, y and visibility");
    if (!area.empty()) object.area = static_cast<float>(area.front());
    object.crowd = !crowd.empty() && crowd.front() != 0;
    ObjectDetails details{.keypoints = {keypoints.begin(), keypoints.end()}, .mask = std::move(mask)};
    if (!details.mask.empty() || !keypoints.empty())
      object.details = std::make_unique<ObjectDetails>(std::move(details));
    object.classIndex = categoryOf(category);
    object.entry = static_cast<std::uint32_t>(entry.index);
    images_[image].image.objects.push_back(intake_.addObject(std::move(object)));
    if (const auto& score = entry["score"].numbers; !score.empty() && score.front() != 1) intake_.noteScores(file_);
    noteOtherFields(entry);
    return {};
  }

  void noteOtherFields(const CocoEntry& entry) {
    static const std::set<std::string_view> kept{"id",   "image_id", "category_id", "bbox",
                                                 "area", "iscrowd",  "keypoints",   "num_keypoints"};
    constexpr std::size_t kMostNamed = 20;
    for (const auto& [name, field] : entry.fields) {
      const bool isKept = kept.contains(name) || name.starts_with("segmentation");
      if (!field.empty() && !isKept && otherFields_.size() < kMostNamed) otherFields_.insert(printable(name));
    }
  }

  /// For each of this file's categories, its place among those of all files.
  Result<std::vector<std::uint32_t>> settleClasses() {
    for (const auto& [id, index] : categoryById_) {
      if (!categories_[index].name.empty()) continue;
      categories_[index].name = "class " + id;
      intake_.note(
          ImportFinding::Kind::ClassUnlisted, file_,
          fmt::format("category {0} is not among the \"categories\"; it is named \"class {0}\"", printable(id)));
    }
    std::map<std::pair<std::optional<std::int64_t>, std::string>, std::uint32_t> known;
    std::map<std::string, std::uint32_t> byName;
    std::map<std::int64_t, std::string> nameOfId;
    for (std::uint32_t index = 0; const SourceClass& each : intake_.classes) {
      byName[each.name] = known[{each.id, each.name}] = index++;
      if (each.id) nameOfId[*each.id] = each.name;
    }
    std::vector<std::uint32_t> classOf;
    for (const SourceClass& category : categories_) {
      const auto same = known.find({category.id, category.name});
      if (same != known.end() || byName.contains(category.name)) {
        classOf.push_back(same != known.end() ? same->second : byName[category.name]);
        continue;
      }
      // Files that were written apart number their classes apart, and the names say which are the same.
      const auto taken = category.id ? nameOfId.find(*category.id) : nameOfId.end();
      classOf.push_back(intake_.addClass(category));
      if (taken == nameOfId.end()) continue;
      intake_.classes.back().id.reset();
      intake_.note(ImportFinding::Kind::ClassChanged, file_,
                   "category {} is \"{}\" here but \"{}\" in an earlier file, so it gets another id", taken->first,
                   printable(category.name), printable(taken->second));
    }
    return classOf;
  }

  void settleImages() {
    using enum ImportFinding::Kind;
    const std::string split = intake_.splitOfLabels(file_);
    for (Image* each : listed_) {
      each->image.split = split;
      intake_.addImage(std::move(each->image), each->name, file_);
    }
    for (const auto& [id, each] : images_) {
      if (!each.name.empty()) continue;
      intake_.note(LabelWithoutImage, file_, "image id {} is not among the \"images\"; it is left out, with {}",
                   printable(id), countOf(each.image.objects.size(), "box", "boxes"));
    }
    if (!otherFields_.empty()) {
      intake_.note(NotImported, file_,
                   "records have no place for these fields of its annotations: " +
                       join(std::vector(otherFields_.begin(), otherFields_.end()), ", "));
    }
  }

  Intake& intake_;
  Location file_;
  std::map<std::string, Image> images_;
  std::vector<Image*> listed_;
  std::vector<SourceClass> categories_;
  std::map<std::string, std::uint32_t> categoryById_;
  std::set<std::string> otherFields_;
};

}  // namespace

Result<> readCoco(Intake& intake) {
  intake.usual = {.flags = {&SourceObject::crowd}, .area = true};
  intake.numbersItsClasses = true;
  RL_ASSIGN(std::vector<Location> files, intake.labelFiles({".json"}));
  // A file that is named like labels is read whatever it holds, so that a damaged one is not passed over.
  const auto isStray = [&](const Location& file) {
    const std::string name = lowerAscii(file.filename().text());
    const bool namedLikeLabels =
        !splitOfNames(name).empty() || name.find("annotations") != std::string::npos || name.starts_with("instances");
    return !namedLikeLabels && kindOfFile(file) != LabelFileKind::Coco;
  };
  const auto strays = std::ranges::stable_partition(files, std::not_fn(isStray));
  if (!strays.empty() && strays.size() < files.size()) {
    intake.note(ImportFinding::Kind::NotImported, strays.front(), "it is not a COCO dataset; {} passed over",
                countOf(strays.size(), "such file is", "such files are"));
    files.erase(strays.begin(), strays.end());
  }
  // COCO's own folder describes the same images three times over: instances, keypoints and captions.
  const auto isInstances = [](const Location& file) {
    return lowerAscii(file.filename().text()).starts_with("instances");
  };
  if (std::ranges::any_of(files, isInstances)) {
    for (const Location& file : files) {
      if (!isInstances(file))
        intake.note(ImportFinding::Kind::NotImported, file, "only the instances are read; import this file by itself");
    }
    std::erase_if(files, std::not_fn(isInstances));
  }
  RL_TRY(intake.indexImages());
  std::uint64_t bytes = 0;
  for (const Location& file : files) bytes += statusOf(file).size;
  intake.job.beginStage("Reading labels", bytes);
  for (const Location& file : files) {
    RL_ASSIGN(const bool isCoco, CocoReader(intake, file).read());
    if (isCoco) continue;
    constexpr std::string_view kNotCoco = "it is not a COCO dataset: it lists no \"images\"";
    if (files.size() == 1) return failAt(file, "{}", kNotCoco);
    intake.note(ImportFinding::Kind::NotImported, file, kNotCoco);
  }
  return {};
}

constinit const Format kCoco{
    .name = "coco",
    .title = "COCO",
    .choice = "COCO JSON",
    .exporter = {.makeSink = makeCocoSink},
    .importer = {.read = readCoco,
                 .roleOf = labelsIfOfKind<LabelFileKind::Coco>,
                 .isNamedLike = [](std::string_view name) { return hasExtension(name, ".json"); },
                 .hasMasks = true,
                 .revise = reviseCoco}};

}  // namespace rl
