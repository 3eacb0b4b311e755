#include "core/audit/causes/search.h"

namespace rl {
namespace {

MaskSample masksOf(SurveyedFiles files) {
  MaskSample all;
  for (const SurveyedFile& file : files) all += file.summary().masks;
  return all;
}

bool isHabit(std::uint32_t faulty, std::uint32_t seen) {
  return faulty >= 3 && faulty * 3 >= seen;
}

std::optional<Cause> asStrayMasks(const CauseSearch& search, SurveyedFiles files) {
  const MaskSample masks = masksOf(files);
  if (!isHabit(masks.astray, masks.instances) || search.explains(Check::BoxOutlier, files.front().records))
    return std::nullopt;
  const bool areWhole = masks.whole * 2 > masks.astray;
  return Cause{
      Check::MaskOutsideBox,
      {},
      areWhole ? "the instance masks cover the whole image, and not the object in their box; write the records again"
               : "the instance masks and their boxes do not show the same objects, so one or the other is misplaced",
      fmt::format("{} of the {} that were tried lie mostly outside their box, or fill next to none of it",
                  formatCount(masks.astray), countOf(masks.instances, "mask")),
      areWhole ? "mask = (labels != background)  # compare with this object's own value"
               : "masks.append(mask)  # in the order of the boxes, and as large as the image, row by row"};
}

/// The id of the one class that a label map has beside the background, if it has just one.
std::optional<Undoing> onlyClassOf(const LabelMap& map) {
  std::vector<std::int64_t> ids;
  for (const LabelClass& each : map.classes()) {
    if (each.id > 0) ids.push_back(each.id);
  }
  return ids.size() == 1 && ids.front() < MaskSample::kVoid ? std::optional(Undoing{.number = ids.front()})
                                                            : std::nullopt;
}

std::optional<Cause> asForeignValues(SurveyedFiles files) {
  const MaskSample masks = masksOf(files);
  const Layout& layout = files.front().rules->layout;
  const LabelMap* map = files.front().rules->schema->labelMaps.forShard(files.front().shard).objects;
  // Elsewhere 0 and 255 are a usual way to store two classes, and a label map may be for other labels.
  const bool holdsIds =
      layout.name == "deeplab" || (map && layout[Role::LabelId].empty() && layout[Role::ObjectId].empty());
  if (holdsIds && masks.onlyVoid >= 3 && masks.onlyVoid == masks.classMasks) {
    return Cause{
        Check::MaskValues,
        {},
        "the class masks mark their objects with 255, which is no class and is left out of the loss",
        fmt::format("each of the {} that were tried holds nothing but 0 and 255", countOf(masks.classMasks, "mask")),
        "mask = Image.open(path).convert(\"L\")  # store each pixel's class id, and not white",
        {},
        map ? onlyClassOf(*map) : std::nullopt};
  }
  if (!holdsIds || !isHabit(masks.foreign, masks.classMasks)) return std::nullopt;
  return Cause{Check::MaskValues,
               {},
               "the class masks hold values that are no class; write the records again",
               fmt::format("{} of the {} that were tried hold a value that the label map lacks, such as {}",
                           formatCount(masks.foreign), countOf(masks.classMasks, "mask"), masks.foreignValue),
               "mask = mask.resize(size)  # keep the class ids: no colours, no JPEG, and only nearest neighbours"};
}

}  // namespace

void findMaskCauses(CauseSearch& search) {
  search.tryEachScope([&](SurveyedFiles files) { return asStrayMasks(search, files); });
  search.tryEachScope(asForeignValues);
}

namespace checks {
const CheckInfo kMaskValues{{"mask-values", "Mask values that are no class", Severity::Error,
                             "Class masks with 255 as their only foreground, or values that the label map lacks"},
                            kAsCause};
const CheckInfo kMaskOutsideBox{{"mask-outside-box", "Masks outside their boxes", Severity::Error,
                                 "Instance masks that have little to do with their boxes"},
                                kAsCause};
}  // namespace checks

}  // namespace rl
