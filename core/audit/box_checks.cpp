#include "core/audit/checks.h"

namespace rl::checks {
namespace {

std::string wordInverted(const Box& box) {
  std::vector<std::string> parts;
  if (box.xmin > box.xmax) parts.push_back(fmt::format("xmin {:.4g} above xmax {:.4g}", box.xmin, box.xmax));
  if (box.ymin > box.ymax) parts.push_back(fmt::format("ymin {:.4g} above ymax {:.4g}", box.ymin, box.ymax));
  return fmt::format("has {}; a negative size makes the loss NaN", join(parts, " and "));
}

std::string wordOutOfRange(const Box& box, QSizeF size) {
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

std::string wordBoxFault(Check fault, const Box& box, QSizeF size) {
  switch (fault) {
    case Check::BoxNotFinite:
      return fmt::format("has the corners {:.4g}, {:.4g}, {:.4g}, {:.4g}, which make the loss NaN", box.xmin, box.ymin,
                         box.xmax, box.ymax);
    case Check::BoxInverted: return wordInverted(box);
    case Check::BoxEmpty:
      return fmt::format("has no area: {0}min and {0}max are both {1:.4g}; the logarithm of its size is infinite",
                         box.width() == 0 ? 'x' : 'y', box.width() == 0 ? box.xmin : box.ymin);
    case Check::BoxOutOfRange: return wordOutOfRange(box, size);
    default:
      return fmt::format("is {:.4g} × {:.4g} px, too small to learn from; once resized it may have no area",
                         box.width() * size.width(), box.height() * size.height());
  }
}

}  // namespace

void boxesInPixels(CheckedRecord& record) {
  if (!record.inPixels) return;
  record.report([&] {
    float largest = 0;
    for (const Object& object : record.objects()) largest = std::max({largest, object.box.xmax, object.box.ymax});
    return fmt::format("its coordinates reach {:.5g}, so they are pixels, but the trainer reads fractions from 0 to 1",
                       largest);
  });
}

void faultyBoxes(CheckedRecord& record) {
  for (std::size_t i = 0; i < record.boxFaults.size(); ++i) {
    if (record.boxFaults[i] != record.running()) continue;
    record.report(i, [&] {
      return record.nameOf(i) + ' ' + wordBoxFault(record.running(), record.objects()[i].box, record.imageSize);
    });
  }
}

void overlappingBoxes(CheckedRecord& record) {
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

void noBoxes(CheckedRecord& record) {
  const Layout& layout = record.layout;
  if (!record.objects().empty() || !layout.hasBoxes() || !record.dataset.hasKey(layout.boxKeys[0])) return;
  const auto hasValues = [&](const std::string& key) {
    const FeatureView* feature = record.features().find(key);
    return feature && feature->size() > 0;
  };
  if (std::ranges::any_of(layout.boxKeys, hasValues)) return;  // they are uneven, or of the wrong type
  record.report([] { return "it has no boxes, so all of it is taught as background, and some trainers fail on it"; });
}

void tooManyBoxes(CheckedRecord& record) {
  const double limit = record.rules.thresholds().boxLimit;
  if (static_cast<double>(record.objects().size()) < limit) return;
  record.report([&] {
    return fmt::format("it has {}, and the trainer asserts fewer than {:g}",
                       countOf(record.objects().size(), "box", "boxes"), limit);
  });
}

}  // namespace rl::checks
