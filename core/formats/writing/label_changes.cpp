#include "core/formats/writing/label_changes.h"

#include "core/dataset/label_source.h"
#include "core/example/compare.h"
#include "core/formats/writing/image_survey.h"
#include "core/formats/writing/output_names.h"
#include "core/layout/companion_keys.h"
#include "core/layout/object_keys.h"

namespace rl {
namespace {

/// Gives each class of the edited dataset a place. One that was renamed keeps its own.
std::map<std::string, std::size_t> placeClasses(const EditedDataset& source, LabelChanges& changes) {
  std::map<std::string, std::size_t> placeOfTitle;
  const LabelMap& map = *source.schema()->labelMaps.maps.front();
  const std::vector<SourceClass>& own = changes.intake.classes;
  for (std::size_t i = 0; i < own.size(); ++i) {
    changes.classes.push_back({&own[i], own[i].ownName});
    if (own[i].note.isClass && source.titleNow(own[i].note.name) == own[i].note.name)
      placeOfTitle.emplace(own[i].note.name, i);
  }
  for (std::size_t i = 0; i < own.size(); ++i) {
    const std::string title = source.titleNow(own[i].note.name);
    if (!own[i].note.isClass) continue;
    const bool keepsPlace = placeOfTitle.emplace(title, i).first->second == i;
    const LabelClass* now = map.findName(title);
    changes.classes[i].isGone = !now || (!keepsPlace && title != own[i].note.name);
    if (keepsPlace && title != own[i].note.name) changes.classes[i].name = title;
    if (keepsPlace && now && now->id != own[i].id) changes.obstacle = "the classes have other ids";
  }
  for (const LabelClass& each : map.classes()) {
    if (placeOfTitle.emplace(each.title(), changes.classes.size()).second)
      changes.classes.push_back({.name = each.title()});
  }
  return placeOfTitle;
}

/// Compares one edited record with what it was. It fails, with EditRefused, on a change that label files cannot take.
class RecordComparer {
 public:
  RecordComparer(const EditedDataset& source, const LabelChanges& changes,
                 const std::map<std::string, std::size_t>& places, const Record& record)
      : labels_(*source.dataset().labels),
        changes_(changes),
        places_(places),
        record_(record),
        layout_(source.layoutOf(record)),
        keys_(layout_),
        image_(labels_.imageAt(record.place)),
        maps_(source.schema()->labelMaps.forShard(record.place.shard)) {
    unedited_.parse(record.stored.payload);
  }

  Result<ImageRevision> compare() {
    ImageRevision revision{.image = &image_};
    RL_TRY(checkOtherFeatures());
    RL_ASSIGN(revision.newName, newName());
    AnnotationReader before;
    AnnotationReader after;
    const std::vector<Object>& were = before.read(unedited_, layout_, {}).objects;
    const std::vector<Object>& are = after.read(record_.example, layout_, maps_).objects;
    valuesBefore_ = readObjectValues(unedited_, layout_);
    valuesAfter_ = readObjectValues(record_.example, layout_);
    if (were.size() != image_.objects.size()) return misfit("its boxes are read in another way");
    std::vector<bool> stays(were.size());
    for (std::size_t i = 0; i < are.size(); ++i) {
      const std::size_t id = record_.objectIds[i];
      if (id < were.size()) stays[id] = true;
      RL_ASSIGN(ObjectRevision object, compareObject(id < were.size() ? &were[id] : nullptr, id, are[i], i));
      if (object.box || object.classIndex || !object.flags.empty() || !object.keypoints.empty())
        revision.objects.push_back(std::move(object));
    }
    for (std::size_t id = 0; id < were.size(); ++id) {
      if (!stays[id])
        revision.objects.push_back({.was = &changes_.intake.objects[image_.objects[id]], .isDeleted = true});
    }
    if (revision.objects.empty()) return revision;
    RL_ASSIGN(const ExactBox whole, labels_.asLabelled(image_, {0, 0, 1, 1}));
    revision.size = {whole.width(), whole.height()};
    return revision;
  }

 private:
  static Failure misfit(std::string_view what) { return fail({ErrorCode::EditRefused}, "{}", what); }

  Result<> checkOtherFeatures() const {
    const auto mayDiffer = [&](std::string_view key) {
      return layout_.isPerObject(key) || key == layout_[Role::Filename];
    };
    for (const auto& [first, second] : {std::pair(&unedited_, &record_.example), {&record_.example, &unedited_}}) {
      for (const auto& [key, feature] : first->features()) {
        const FeatureView* other = second->find(key);
        if (other ? !mayDiffer(key) && other->values() != feature.values()
                  : feature.size() > 0 && (first == &unedited_ || !mayDiffer(key)))
          return misfit(fmt::format("\"{}\" has changed", printable(key)));
      }
    }
    return {};
  }

  /// The file keeps its folder and its kind.
  Result<std::string> newName() const {
    const Location was = filenameOf(unedited_, layout_);
    const Location is = filenameOf(record_.example, layout_);
    if (was.text() == is.text()) return "";
    const bool isSafe = OutputNames(false).claim(is.filename().text(), "", ImageFormat::Jpeg) == is.filename().text();
    if (was.parent() != is.parent() || !isSafe)
      return misfit(fmt::format("\"{}\" is no name for its file", displayPath(is)));
    return is.filename().text();
  }

  Result<ObjectRevision> compareObject(const Object* was, std::size_t id, const Object& is, std::size_t index) const {
    ObjectRevision revision{.was = was ? &changes_.intake.objects[image_.objects[id]] : nullptr};
    if (!is.box.isFinite()) return misfit("a box is not finite");
    if (!was || was->box != is.box) {
      RL_ASSIGN(revision.box, labels_.asLabelled(image_, is.box.as<double>()));
    }
    const std::string title = exportedTitle(is.label, maps_.objects);
    const auto place = places_.find(title);
    if (place == places_.end()) return misfit(fmt::format("the class \"{}\" is in no list", printable(title)));
    const std::size_t own = was ? revision.was->classIndex : changes_.classes.size();
    const bool isAsItWas = was && changes_.intake.classes[own].note.name == title && !changes_.classes[own].isRenamed();
    // Where each object spells out its class, a renamed one is a change to each.
    if (!isAsItWas) revision.classIndex = place->second;
    RL_TRY(compareValues(was ? valuesBefore_[id] : ObjectValues(), valuesAfter_[index], revision));
    return revision;
  }

  Result<> compareValues(const ObjectValues& before, const ObjectValues& after, ObjectRevision& revision) const {
    const std::map<std::string, bool SourceObject::*> flags{{keys_.crowd, &SourceObject::crowd},
                                                            {keys_.group, &SourceObject::group},
                                                            {keys_.difficult, &SourceObject::difficult},
                                                            {keys_.truncated, &SourceObject::truncated},
                                                            {keys_.occluded, &SourceObject::occluded}};
    bool pointsDiffer = false;
    for (const ObjectValue& value : after) {
      if (std::ranges::count(before, value) > 0 || value.key == keys_.keypointCount) continue;
      const auto* numbers = std::get_if<IntValues>(&value.values);
      if (flags.contains(value.key) && numbers && numbers->size() == 1) {
        revision.flags.emplace_back(flags.at(value.key), numbers->front() != 0);
      } else if (value.key == layout_[Role::KeypointX] || value.key == layout_[Role::KeypointY] ||
                 value.key == layout_[Role::KeypointVisibility]) {
        pointsDiffer = true;
      } else if (revision.was && (value.key != layout_[Role::ObjectArea] || !revision.box)) {
        return misfit(fmt::format("\"{}\" has changed", printable(value.key)));
      }
    }
    return pointsDiffer ? readKeypoints(after, revision.keypoints) : Result<>();
  }

  Result<> readKeypoints(const ObjectValues& values, std::vector<double>& points) const {
    const auto listOfRole = [&]<typename List>(Role role, const List& none) {
      const auto found = std::ranges::find(values, layout_[role], &ObjectValue::key);
      return found != values.end() && std::holds_alternative<List>(found->values) ? std::get<List>(found->values)
                                                                                  : none;
    };
    const FloatValues xs = listOfRole(Role::KeypointX, FloatValues());
    const FloatValues ys = listOfRole(Role::KeypointY, FloatValues());
    const IntValues seen = listOfRole(Role::KeypointVisibility, IntValues());
    if (xs.size() != ys.size() || xs.size() != seen.size()) return misfit("its keypoints are incomplete");
    for (std::size_t i = 0; i < xs.size(); ++i) {
      const bool isPlaced = seen[i] != 0 || xs[i] != 0 || ys[i] != 0;
      RL_ASSIGN(const ExactBox point, isPlaced ? labels_.asLabelled(image_, {xs[i], ys[i], xs[i], ys[i]}) : ExactBox());
      points.insert(points.end(), {point.xmin, point.ymin, static_cast<double>(seen[i])});
    }
    return {};
  }

  const LabelSource& labels_;
  const LabelChanges& changes_;
  const std::map<std::string, std::size_t>& places_;
  const Record& record_;
  const Layout& layout_;
  ObjectKeys keys_;
  const SourceImage& image_;
  RecordLabelMaps maps_;
  Example unedited_;
  std::vector<ObjectValues> valuesBefore_;
  std::vector<ObjectValues> valuesAfter_;
};

struct RevisedChunk {
  std::vector<ImageRevision> images;
  ExportTally tally;
};

Result<> compareChunk(const Export& run, const LabelChanges& changes, const std::map<std::string, std::size_t>& places,
                      ChunkRecords& records, RevisedChunk& part) {
  const EditedDataset& source = *run.source;
  const RecordIndex& index = source.dataset().index;
  for (auto [id, end] = index.recordsOfChunk(records.chunk); id < end && records.status(); ++id) {
    const SourceImage& image = source.dataset().labels->imageAt(index.place(id));
    const bool isChosen = !run.options.only || run.options.only->contains(id);
    if (isChosen && source.revisionOf({id, id + 1}) == 0) continue;
    const Record* record = isChosen ? &records.reader.read(id, Payloads::Trust) : nullptr;
    const bool isRead = record && records.status();
    RL_ASSIGN(const bool stays, isRead ? part.tally.admit(*record, source.dataset(), run.options) : false);
    if (!stays) part.images.push_back({.image = &image, .isDropped = true});
    if (!stays || !record->edited()) continue;
    Result<ImageRevision> revision = RecordComparer(source, changes, places, *record).compare();
    if (!revision) return failIn(fmt::format("record {}", id.value), revision.error());
    std::ranges::copy(record->removedByFixes, std::back_inserter(part.tally.removedByFixes));
    if (revision->objects.empty() && revision->newName.empty()) continue;
    ++part.tally.changed;
    part.images.push_back(std::move(*revision));
  }
  return {};
}

std::vector<ExactBox> boxesAfter(const ImageRevision& image, const Intake& intake) {
  std::vector<ExactBox> boxes;
  if (image.isDropped) return boxes;
  for (const std::uint32_t object : image.image->objects) {
    if (std::ranges::count(image.objects, &intake.objects[object], &ObjectRevision::was) == 0)
      boxes.push_back(intake.objects[object].box);
  }
  for (const ObjectRevision& object : image.objects) {
    if (!object.isDeleted) boxes.push_back(object.box ? *object.box : object.was->box);
  }
  return boxes;
}

}  // namespace

std::set<std::string> LabelChanges::labelFiles() const {
  std::set<std::string> files;
  for (const SourceImage& image : intake.images) {
    if (!image.labelFile.empty()) files.insert(image.labelFile);
  }
  return files;
}

std::string LabelChanges::withNewName(std::string_view written, const std::string& newName) {
  const std::string_view folder = written.substr(0, written.find_last_of("/\\") + 1);
  return std::string(folder) + (hasImageExtension(written) ? newName : Location(newName).stem().text());
}

Result<> findLabelChanges(Export& run, LabelChanges& changes, ExportCounts& counts) {
  const EditedDataset& source = *run.source;
  const RecordIndex& index = source.dataset().index;
  const std::map<std::string, std::size_t> places = placeClasses(source, changes);
  const auto compare = [&](ChunkRecords& records, RevisedChunk& part) {
    return compareChunk(run, changes, places, records, part);
  };
  auto parts = mapChunks<RevisedChunk>(source, {.stage = "Comparing labels"}, run.job, compare);
  if (!parts && parts.error().code == ErrorCode::EditRefused) {
    changes.obstacle = parts.error().message();
    return {};
  }
  RL_TRY(parts);
  counts.records = index.size();
  RevisedBoxes revised;
  for (RevisedChunk& part : *parts) {
    counts.addCounts(part.tally);
    for (ImageRevision& each : part.images) {
      counts.records -= each.isDropped ? 1 : 0;
      const auto changesBoxes = [](const ObjectRevision& object) { return object.box || object.isDeleted; };
      if (each.isDropped || std::ranges::any_of(each.objects, changesBoxes))
        revised[each.image] = boxesAfter(each, changes.intake);
      changes.images[each.image->labelFile].push_back(std::move(each));
    }
  }
  RL_ASSIGN(const bool keepsScale, source.dataset().labels->keepsItsScale(revised, run.job));
  if (!keepsScale) changes.obstacle = "the sizes that they state are not those of the images";
  return {};
}

}  // namespace rl
