#include "core/audit/survey/survey.h"

namespace rl::checks {

static void boxesInPixels(CheckedRecord& record) {
  if (!record.inPixels) return;
  record.report([&] {
    float largest = 0;
    for (const Object& object : record.objects()) largest = std::max({largest, object.box.xmax, object.box.ymax});
    return fmt::format("its coordinates reach {:.5g}, so they are pixels, but the trainer reads fractions from 0 to 1",
                       largest);
  });
}
const CheckInfo kBoxInPixels{{"box-in-pixels", "Boxes in pixels", Severity::Error,
                              "Pixel coordinates where 0 to 1 is expected (half or more exceed 2)"},
                             {.onRecord = boxesInPixels}};

/// A box gets only its first fault, so CheckedRecord judges all of these together.
template <std::string (*Word)(const Box&, QSizeF)>
static void faultyBoxes(CheckedRecord& record) {
  for (std::size_t i = 0; i < record.boxFaults.size(); ++i) {
    if (record.boxFaults[i] == record.running())
      record.report(i, [&] { return record.nameOf(i) + ' ' + Word(record.objects()[i].box, record.imageSize); });
  }
}

static std::string wordNotFinite(const Box& box, QSizeF /*size*/) {
  return fmt::format("has the corners {:.4g}, {:.4g}, {:.4g}, {:.4g}, which make the loss NaN", box.xmin, box.ymin,
                     box.xmax, box.ymax);
}
const CheckInfo kBoxNotFinite{{"box-not-finite", "Box not finite", Severity::Error, "NaN or infinity"},
                              {.onRecord = faultyBoxes<wordNotFinite>, .subject = Subject::Object}};

static std::string wordInverted(const Box& box, QSizeF /*size*/) {
  std::vector<std::string> parts;
  if (box.xmin > box.xmax) parts.push_back(fmt::format("xmin {:.4g} above xmax {:.4g}", box.xmin, box.xmax));
  if (box.ymin > box.ymax) parts.push_back(fmt::format("ymin {:.4g} above ymax {:.4g}", box.ymin, box.ymax));
  return fmt::format("has {}; a negative size makes the loss NaN", join(parts, " and "));
}
const CheckInfo kBoxInverted{{"box-inverted", "Inverted box", Severity::Error, "A minimum above its maximum"},
                             {.onRecord = faultyBoxes<wordInverted>, .subject = Subject::Object}};

static std::string wordEmpty(const Box& box, QSizeF /*size*/) {
  return fmt::format("has no area: {0}min and {0}max are both {1:.4g}; the logarithm of its size is infinite",
                     box.width() == 0 ? 'x' : 'y', box.width() == 0 ? box.xmin : box.ymin);
}
const CheckInfo kBoxEmpty{{"box-empty", "Empty box", Severity::Error, "No area"},
                          {.onRecord = faultyBoxes<wordEmpty>, .subject = Subject::Object}};

static std::string wordOutOfRange(const Box& box, QSizeF size) {
  struct Side {
    float excess;
    float value;
    const char* name;
    double pixels;
  };
  const Side worst = std::ranges::max(
      {Side{-box.xmin, box.xmin, "xmin", size.width()}, Side{-box.ymin, box.ymin, "ymin", size.height()},
       Side{box.xmax - 1, box.xmax, "xmax", size.width()}, Side{box.ymax - 1, box.ymax, "ymax", size.height()}},
      {}, &Side::excess);
  return fmt::format("leaves the image by {}%{}: {} is {:.6g}; trainers assert that boxes lie inside",
                     formatRoughly(worst.excess * 100),
                     size.isEmpty() ? "" : fmt::format(" ({} px)", formatRoughly(worst.excess * worst.pixels)),
                     worst.name, worst.value);
}
const CheckInfo kBoxOutOfRange{
    {"box-out-of-range", "Box outside the image", Severity::Error, "Outside the image by more than 1e-5"},
    {.onRecord = faultyBoxes<wordOutOfRange>, .subject = Subject::Object}};

static std::string wordTiny(const Box& box, QSizeF size) {
  return fmt::format("is {:.4g} × {:.4g} px, too small to learn from; once resized it may have no area",
                     box.width() * size.width(), box.height() * size.height());
}
const CheckInfo kBoxTiny{{"box-tiny", "Tiny box", Severity::Warning, "A side under 2 px"},
                         {.onRecord = faultyBoxes<wordTiny>, .subject = Subject::Object}};

static void overlappingBoxes(CheckedRecord& record) {
  for (const Overlap& each : record.overlaps) {
    if (each.sameClass != (record.running() == Check::BoxDuplicate)) continue;
    record.report(each.later, [&] {
      const float overlap = overlapOf(record.objects()[each.earlier].box, record.objects()[each.later].box);
      return fmt::format(
          "{} {} {}; {}", record.nameOf(each.later),
          overlap == 1 ? "is the same as" : fmt::format("has an IoU of {:.3f} with", overlap),
          record.nameOf(each.earlier),
          each.sameClass ? "evaluation counts one of them as a miss" : "the model is taught two answers");
    });
  }
}
const CheckInfo kBoxDuplicate{
    {"box-duplicate", "Duplicate box", Severity::Warning, "An IoU of 0.95 or more with a box of the same class"},
    {.onRecord = overlappingBoxes, .subject = Subject::Object}};
const CheckInfo kBoxConflict{
    {"box-conflict", "One box, two classes", Severity::Warning, "An IoU of 0.95 or more with a box of another class"},
    {.onRecord = overlappingBoxes, .subject = Subject::Object}};

static void noBoxes(CheckedRecord& record) {
  const Layout& layout = record.layout;
  if (!record.objects().empty() || !layout.hasBoxes() || !record.dataset.hasKey(layout.boxKeys[0])) return;
  const auto hasValues = [&](const std::string& key) { return sizeOfList(record.features(), key) > 0; };
  if (std::ranges::any_of(layout.boxKeys, hasValues)) return;  // they are uneven, or of the wrong type
  record.report("it has no boxes, so all of it is taught as background, and some trainers fail on it");
}
const CheckInfo kBoxesNone{{"boxes-none", "No boxes", Severity::Warning, "No objects"}, {.onRecord = noBoxes}};

static void tooManyBoxes(CheckedRecord& record) {
  const TrainerConfig::Reader* configured = record.configured();
  const double limit = configured ? static_cast<double>(configured->mostBoxes) : record.rules.thresholds().boxLimit;
  const bool asserts = record.rules.profile == Profile::EfficientDet;
  const std::size_t count = record.objects().size();
  if (static_cast<double>(count) < limit + (asserts ? 0 : 1)) return;
  record.report([&] {
    const std::string has = "it has " + countOf(count, "box", "boxes");
    if (asserts)
      return fmt::format("{}, and the trainer asserts fewer than {:g}; raise max_instances_per_image", has, limit);
    return fmt::format("{}, and the trainer drops those past {:g} without a word; raise {}", has, limit,
                       isDetectionApi(record.rules.profile) ? "max_number_of_boxes" : "max_num_instances");
  });
}
const CheckInfo kBoxesTooMany{
    {"boxes-too-many", "Too many boxes", Severity::Error, "More objects than the trainer takes"},
    {.onRecord = tooManyBoxes, .onlyFor = trainsDetectors}};

}  // namespace rl::checks
