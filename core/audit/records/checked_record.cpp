#include "core/audit/records/checked_record.h"

namespace rl {

void CheckedRecord::load(const Record& record, const ImageFacts& facts) {
  record_ = &record;
  image = facts;
  findings.clear();
  messages.clear();
  const RecordLabelMaps maps = labelMaps();
  annotations_ = &reader_.read(record.example, layout, maps);
  imageBytes = text(layout[Role::Image]);
  header = rules.imagesAreEncoded ? readImageHeader(imageBytes) : std::nullopt;
  imageSize = header && !header->size.isEmpty() ? header->size : annotations_->size;

  std::size_t large = 0;
  for (const auto& [box, label, step] : objects())
    large +=
        std::size_t{box.xmin > 2} + std::size_t{box.ymin > 2} + std::size_t{box.xmax > 2} + std::size_t{box.ymax > 2};
  // A box from the very corner has only two large coordinates, so half of them must do.
  inPixels = layout.boxUnits == BoxUnits::Fractions && large > 0 && large >= objects().size() * 2;
  boxFaults.clear();
  classFaults.clear();
  for (const Object& object : objects()) {
    boxFaults.push_back(judgeBox(object.box));
    classFaults.push_back(judgeClass(object.label, maps.objects, true, rules));
  }
  overlaps = overlapFinder_.find(objects(), static_cast<float>(rules.thresholds().duplicateIou));
}

std::optional<Check> CheckedRecord::judgeBox(const Box& box) const {
  constexpr double kRounding = 1e-3;  // of a side that went through fractions
  if (!box.isFinite()) return Check::BoxNotFinite;
  if (box.isInverted()) return Check::BoxInverted;
  if (box.width() == 0 || box.height() == 0) return Check::BoxEmpty;
  if (inPixels) return Check::BoxInPixels;
  // Pixels are read against the stated size, and a wrong one must not have sound boxes clipped.
  const QSizeF stated = annotations_->size;
  if (layout.boxUnits == BoxUnits::Pixels && (imageSize.isEmpty() || (!stated.isEmpty() && stated != imageSize)))
    return std::nullopt;
  if (box.leavesImage()) return Check::BoxOutOfRange;
  const double side = std::min(box.width() * imageSize.width(), box.height() * imageSize.height());
  if (!imageSize.isEmpty() && side < rules.thresholds().tinyPixels - kRounding) return Check::BoxTiny;
  return std::nullopt;
}

void CheckedRecord::run(Check check) {
  running_ = check;
  if (const auto onRecord = infoOf(check).onRecord) onRecord(*this);
}

void CheckedRecord::runAll() {
  const bool readable = isReadable();
  for (const CheckInfo* each : rules.ofRecords) {
    running_ = each->check;
    if (readable || each->takesUnreadable) each->onRecord(*this);
  }
}

std::string CheckedRecord::nameOf(std::size_t object) const {
  // A finding about the whole dataset can be older than the record, and speak of a box that has gone.
  const ClassRef label = object < objects().size() ? objects()[object].label : ClassRef();
  const std::string title = printable(classTitle(label.id, label.name), 60);
  return title.empty() ? fmt::format("box {}", object) : fmt::format("box {} ({})", object, title);
}

std::string CheckedRecord::nameOfImageLabel(const ClassRef& label) {
  return fmt::format("the image's label ({})", printable(classTitle(label.id, label.name), 60));
}

}  // namespace rl
