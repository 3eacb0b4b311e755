#include <algorithm>

#include "core/export/splitting.h"
#include "core/formats/common/distinct_ids.h"
#include "core/formats/common/numbers.h"
#include "core/formats/writing/label_changes.h"
#include "core/formats/writing/label_writer.h"
#include "core/formats/writing/output_names.h"
#include "core/layout/companion_keys.h"

namespace rl {
namespace {

void addNotes(const std::vector<CategoryNote>& notes, bool withHeadings, ExportedClasses& classes) {
  std::map<std::string_view, const CategoryNote*> byName;
  for (const CategoryNote& note : notes) {
    if (note.isClass) byName.emplace(note.name, &note);
  }
  for (CategoryNote& each : classes) {
    const CategoryNote* note = byName[each.name];
    if (!note) continue;
    each.supercategory = note->supercategory;
    each.skeleton = note->skeleton;
    if (each.keypoints.empty()) each.keypoints = note->keypoints;
  }
  for (const CategoryNote& note : notes) {
    if (withHeadings && !note.isClass && (classes.empty() || note.id < classes.front().id))
      classes.insert(classes.begin(), note);
  }
}

std::vector<CategoryNote> categoryNotesOf(const EditedDataset& source) {
  std::vector<CategoryNote> notes;
  const auto addThoseOf = [&](const Schema& schema) {
    for (const LabelMapPtr& map : schema.labelMaps.maps)
      std::ranges::move(categoryNotesIn(*map), std::back_inserter(notes));
  };
  addThoseOf(*source.startSchema());  // for the headings, which a merge of label maps may lose
  std::erase_if(notes, [](const CategoryNote& note) { return note.isClass; });
  addThoseOf(*source.schema());
  return notes;
}

/// The classes of the label maps and of the records, united by name, in the order of their ids. Each keeps its id
/// unless another has it; where one from a label map does not, the report says so. `withHeadings` brings back the
/// categories that only head the others, where their ids are still free.
ExportedClasses uniteClasses(Export& run, const std::map<std::string, UsedClass>& used, bool withHeadings) {
  const LabelMaps& maps = run.source->schema()->labelMaps;
  std::vector<std::pair<const LabelMap*, const LabelClass*>> listed;
  for (const std::size_t map : maps.usedAs(&LabelMaps::Use::objects)) {
    for (const LabelClass& each : maps.maps[map]->classes()) listed.emplace_back(maps.maps[map].get(), &each);
  }
  const auto titleOf = [](const LabelClass& each) { return exportedTitle({each.id, each.title()}, nullptr); };
  std::map<std::int64_t, std::string> byId;
  std::map<std::string, std::int64_t> byTitle;
  const auto offer = [&](const std::string& title, std::int64_t id) {
    if (id >= 0 && !byTitle.contains(title) && byId.emplace(id, title).second) byTitle[title] = id;
  };
  // Classes in use choose first: a record's text may stand for an id that the map calls something else.
  for (const auto& [map, each] : listed) {
    if (used.contains(titleOf(*each)) && map->findName(each->title()) == each) offer(titleOf(*each), each->id);
  }
  for (const auto& [title, each] : used) offer(title, each.id.value_or(-1));
  for (const auto& [map, each] : listed) {
    if (each->id != 0 || each->title() != "background") offer(titleOf(*each), each->id);
  }
  std::int64_t next = 1;
  for (const auto& [title, each] : used) {
    for (; !byTitle.contains(title); ++next) offer(title, next);
  }
  for (const auto& [map, each] : listed) {
    if (const auto found = byTitle.find(titleOf(*each)); found != byTitle.end() && found->second != each->id)
      run.report.mergedClasses.push_back({map->file().path, found->first, each->id, found->second});
  }
  ExportedClasses classes;
  for (const auto& [id, title] : byId) {
    classes.push_back({id, title});
    if (used.contains(title)) classes.back().keypoints = used.at(title).keypoints;
  }
  addNotes(categoryNotesOf(*run.source), withHeadings, classes);
  return classes;
}

class LabelSink final : public ExportSink {
 public:
  LabelSink(Export& run, std::unique_ptr<const LabelWriter> writer) : run_(run), writer_(std::move(writer)) {}

  Result<ExportPlan> plan() override {
    RL_ASSIGN(survey_, surveyImages(run_, *writer_));
    run_.report.addCounts(survey_.leftOut);
    if (survey_.images.empty() && !survey_.oddities.empty())
      return fail("no record has an image and boxes that {} can be trained on; the audit says why",
                  writer_->traits.title);
    for (const Layout& layout : layouts().all()) objectKeys_.emplace_back(layout);
    planClasses();
    ExportPlan plan{.bytes = run_.options.labelsOnly ? 0 : survey_.imageBytes};
    RL_TRY(planSplits(plan.files));
    warnOfKeys(plan.warnings);
    warnOfOddities(plan.warnings);
    nameImages(plan.warnings);
    numberImages(plan.warnings);
    return plan;
  }

  Result<> encode(const Record& record, std::size_t file, Piece& piece) const override {
    std::string payload;
    if (record.edited()) record.example.serialize(payload);
    if (record.edited() && payload != record.stored.payload) ++piece.tally.changed;
    if (piece.countsOnly) return {};

    const SurveyedImage& image = survey_.images[placeOf(record.id)];
    const RecordContext context = run_.source->contextOf(record);
    RL_ASSIGN(std::string bytes, exportedFileOf(context, image));
    ExportedImage exported{.image = image,
                           .example = record.example,
                           .layout = context.layout,
                           .keys = objectKeys_[layouts().indexOf(record.place.shard)],
                           .classes = classes_,
                           .isFirst = record.id == firstRecords_[file],
                           .isGrey = readImageHeader(bytes).value_or(ImageHeader()).pixels == PixelKind::Grey};
    RL_TRY(addObjects(context, exported));
    if (image.hasPixels && !run_.options.labelsOnly)
      piece.files.push_back({writer_->imageFolder(image.split) / image.filename, std::move(bytes)});
    return writer_->addImage(exported, piece);
  }

  Result<> close(const ExportTally& written, ByteSink& file) const override { return writer_->close(written, file); }

  Result<std::vector<Sidecar>> commit(std::span<const ExportTally> /*written*/, StagedFolder* /*folder*/) override {
    std::set<Location> folders;
    for (const SurveyedImage& image : survey_.images) {
      if (image.hasPixels && !run_.options.labelsOnly) folders.insert(writer_->imageFolder(image.split) / "");
    }
    if (!survey_.images.empty() && !writer_->traits.sharedFolder.empty()) folders.emplace(writer_->traits.sharedFolder);
    run_.report.sidecars.assign(folders.begin(), folders.end());
    return writer_->sidecars(classes_, run_.report);
  }

 private:
  const Layouts& layouts() const { return run_.source->schema()->layouts; }
  std::size_t placeOf(RecordId id) const {
    return std::ranges::lower_bound(survey_.images, id, {}, &SurveyedImage::record) - survey_.images.begin();
  }

  /// One writer stores names with its ids, and another only the ids. As in the statistics, a bare id then means the one
  /// class that has it.
  void planClasses() {
    std::map<std::int64_t, std::vector<std::string>> titlesById;
    for (const auto& [title, used] : survey_.classes) {
      if (used.id && !idInTitle(title) && layouts().all().size() > 1) titlesById[*used.id].push_back(title);
    }
    std::erase_if(titlesById, [](const auto& each) { return each.second.size() > 1; });
    for (const auto& [id, titles] : titlesById) survey_.classes.erase(classTitle(id, ""));
    classes_ = uniteClasses(run_, survey_.classes, writer_->traits.hasHeadings);
    for (std::size_t index = 0; index < classes_.size(); ++index) classIndexes_[classes_[index].name] = index;
    for (const auto& [id, titles] : titlesById) classIndexes_[classTitle(id, "")] = classIndexes_.at(titles.front());
  }

  Result<> planSplits(std::vector<PlannedFile>& files) {
    std::vector<SurveyedImage>& images = survey_.images;
    if (!run_.options.splits.empty()) {
      std::vector<RecordId> records;
      std::ranges::transform(images, std::back_inserter(records), &SurveyedImage::record);
      RL_ASSIGN(const auto parts, splitRecords(run_, records));
      for (std::size_t i = 0; i < parts.size(); ++i) {
        for (const RecordId id : parts[i]) images[placeOf(id)].split = run_.options.splits[i].name;
      }
    }
    const bool anySplit = std::ranges::any_of(images, [](const SurveyedImage& image) { return !image.split.empty(); });
    std::map<std::string, std::vector<RecordId>> bySplit;
    for (SurveyedImage& image : images) {
      if (anySplit && image.split.empty()) image.split = "data";
      bySplit[image.split].push_back(image.record);
    }
    if (images.empty()) bySplit.try_emplace("");
    for (auto& [split, records] : bySplit) {
      firstRecords_.push_back(records.empty() ? RecordId() : records.front());
      files.push_back({.name = writer_->labelPlace(split),
                       .split = split,
                       .records = std::move(records),
                       .opening = writer_->opening(classes_)});
    }
    return {};
  }

  void nameImages(std::vector<std::string>& warnings) {
    std::map<Location, OutputNames> byFolder;
    std::uint64_t renamed = 0;
    std::string example;
    for (SurveyedImage& image : survey_.images) {
      OutputNames& names =
          byFolder.try_emplace(writer_->imageFolder(image.split), writer_->traits.hasFilePerImage).first->second;
      const bool isFound = !hasImageExtension(image.filename) || writer_->findsImageNamed(image.filename);
      std::string name = names.claim(isFound ? image.filename : image.filename.substr(0, image.filename.rfind('.')),
                                     fmt::format("record-{:06}", image.record.value), image.format);
      if (name != image.filename && !image.filename.empty() && renamed++ == 0)
        example = fmt::format("\"{}\" becomes \"{}\"", printable(image.filename), printable(name));
      image.filename = std::move(name);
    }
    if (renamed > 0) {
      warnings.push_back(fmt::format("{} had to change to make a safe and distinct image file: {}",
                                     countOf(renamed, "filename"), example));
    }
  }

  bool hasSourceIds(std::size_t layout) const {
    return survey_.keys.at(layout).contains(CompanionKeys(layouts().all()[layout]).sourceId);
  }

  /// Records and their boxes keep the ids that they have, wherever those can serve.
  void numberImages(std::vector<std::string>& warnings) {
    if (!writer_->traits.hasIds) return;
    std::vector<IdSlot> images;
    std::vector<IdSlot> objects;
    for (SurveyedImage& image : survey_.images) {
      images.push_back({image.split, &image.id});
      for (std::optional<std::int64_t>& id : image.objectIds) objects.push_back({image.split, &id});
    }
    const std::size_t renumbered = makeIdsDistinct(images);
    makeIdsDistinct(objects);
    if (renumbered > 0 &&
        std::ranges::any_of(survey_.keys, [&](const auto& each) { return hasSourceIds(each.first); })) {
      warnings.push_back(fmt::format("{} a new id, for a source id that is no number or is taken in the same split",
                                     countOf(renumbered, "image gets", "images get")));
    }
  }

  void warnOfKeys(std::vector<std::string>& warnings) const {
    std::set<std::string> lost;
    for (const auto& [index, keys] : survey_.keys) {
      const Layout& layout = layouts().all()[index];
      const CompanionKeys companions(layout);
      std::vector<std::string> kept = writer_->extraKeys(layout, objectKeys_[index]);
      kept.insert(kept.end(), layout.boxKeys.begin(), layout.boxKeys.end());
      kept.insert(kept.end(), {companions.format, companions.digest, std::string(kSourceOrientationKey)});
      if (writer_->traits.hasIds) kept.emplace_back(hasSourceIds(index) ? companions.sourceId : kTfdsImageIdKey);
      for (const Role role : {Role::Image, Role::ImagePath, Role::Filename, Role::Width, Role::Height, Role::Channels,
                              Role::Shape, Role::ObjectId, Role::ObjectText, Role::ObjectCount})
        kept.push_back(layout[role]);
      for (const std::string& key : keys) {
        if (std::ranges::count(kept, key) == 0) lost.insert(printable(key));
      }
    }
    if (lost.empty()) return;
    warnings.push_back(
        fmt::format("{} cannot hold {}", writer_->traits.title, join(std::vector(lost.begin(), lost.end()), ", ")));
  }

  void warnOfOddities(std::vector<std::string>& warnings) const {
    for (const auto& [oddity, odd] : survey_.oddities) {
      const auto& [records, name] = odd;
      const RecordId first = records.runs().front().first;
      warnings.push_back(fmt::format(
          "{}: record {}{}{}", oddity.words, first.value, name.empty() ? "" : fmt::format(" ({})", printable(name)),
          records.size() > 1 ? fmt::format(" and {} more", formatCount(records.size() - 1)) : ""));
    }
  }

  Result<> addObjects(const RecordContext& context, ExportedImage& exported) const {
    AnnotationReader reader;
    const std::vector<Object>& objects = reader.read(context.example, context.layout, context.labelMaps).objects;
    exported.storedObjects = objects.size();
    for (std::size_t i = 0; i < objects.size(); ++i) {
      if (!objects[i].box.isFinite()) continue;
      const auto known = classIndexes_.find(exportedTitle(objects[i].label, context.labelMaps.objects));
      if (known == classIndexes_.end()) return fail({ErrorCode::SourceChanged}, "it changed during the export");
      const ExactBox box = exported.image.orientation.toUpright(objects[i].box.as<double>());
      const auto [left, top, right, bottom] = box.times(exported.size());
      exported.objects.push_back(
          {.index = i,
           .classIndex = known->second,
           .stored = objects[i].box.as<double>(),
           .fractions = box,
           .pixels = {roundPixels(left), roundPixels(top), roundPixels(right), roundPixels(bottom)}});
    }
    return {};
  }

  Export& run_;
  std::unique_ptr<const LabelWriter> writer_;

  // Fixed by plan().
  ImageSurvey survey_;
  std::vector<ObjectKeys> objectKeys_;  // for each layout
  std::vector<RecordId> firstRecords_;  // of each planned file
  ExportedClasses classes_;
  std::map<std::string, std::size_t> classIndexes_;
};

}  // namespace

std::vector<double> ExportedImage::perObject(std::string_view key) const {
  std::vector<double> values;
  if (const FeatureView* feature = key.empty() ? nullptr : example.find(key)) feature->readNumbers(values);
  if (storedObjects == 0 || values.size() % storedObjects != 0) values.clear();
  return values;
}

std::vector<Sidecar> LabelWriter::sidecars(const ExportedClasses& classes, ExportReport& /*report*/) const {
  std::vector<LabelClass> entries;
  for (const CategoryNote& each : classes) entries.push_back({each.id, each.name});
  return {{kLabelMapName, LabelMap(std::move(entries), {}).serialize()}};
}

Result<std::unique_ptr<ExportSink>> makeLabelSink(Export& run, std::unique_ptr<const LabelWriter> writer) {
  const std::string_view title = writer->traits.title;
  const ExportOptions& options = run.options;
  const Layouts& layouts = run.source->schema()->layouts;
  if (options.shards || options.compression || options.daliIndex || (options.shuffleSeed && options.splits.empty()))
    return fail("{} has no files of records to shard, shuffle, compress or index", title);
  if (layouts.any(&Layout::frames))
    return fail("{} holds single images, and these records are sequences of frames", title);
  if (!layouts.any(&Layout::hasBoxes)) return fail("{} holds boxes on images, and this dataset has no boxes", title);
  if (formatOf(run.dataset()).title == title) {
    RL_ASSIGN(std::unique_ptr<ExportSink> revision, makeRevisionSink(run));
    if (revision) return revision;
  }
  return std::make_unique<LabelSink>(run, std::move(writer));
}

}  // namespace rl
