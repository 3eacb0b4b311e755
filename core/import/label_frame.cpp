#include "core/import/label_frame.h"

#include <algorithm>

#include "core/storage/storage.h"

namespace rl {
namespace {

std::vector<ExactBox> boxesOfImage(const Intake& intake, const SourceImage& image) {
  std::vector<ExactBox> boxes;
  for (const std::uint32_t object : image.objects) boxes.push_back(intake.objects[object].box);
  return boxes;
}

bool boxesFit(const std::vector<ExactBox>& boxes, QSizeF size) {
  return std::ranges::all_of(boxes, [&](const ExactBox& box) {
    return box.xmax <= size.width() * 1.02 + 1 && box.ymax <= size.height() * 1.02 + 1;
  });
}

/// But for the rounding of either to whole pixels.
bool isScaledCopy(QSizeF a, QSizeF b) {
  return a != b && std::abs(a.width() * b.height() - a.height() * b.width()) <=
                       std::max({a.width(), a.height(), b.width(), b.height()});
}

/// Labelling tools show the upright picture, so labels are on that unless they show otherwise.
bool isDrawnUpright(const Intake& intake, const SourceImage& image, const ImageHeader& header) {
  const QSizeF stored = header.size;
  if (header.orientation < 5 || stored.width() == stored.height()) return true;
  const auto fitsInto = [&](QSizeF size) { return boxesFit(boxesOfImage(intake, image), size); };
  const QSizeF stated = image.stated;
  const bool isResized = !stated.isEmpty() && stated != stored && stated != stored.transposed();
  if (!isResized && fitsInto(stored) != fitsInto(stored.transposed())) return !fitsInto(stored);
  return stated.isEmpty() || stated.width() == stated.height() ||
         (stated.width() > stated.height()) != (stored.width() > stored.height());
}

}  // namespace

QSizeF sizeIfScaled(const Intake& intake, const SourceImage& image) {
  if (image.stated.isEmpty() || image.inFractions) return {};
  const auto file = readWhole(intake.pathOf(image));
  const auto header = file ? readImageHeader((*file)->bytes()) : std::nullopt;
  if (!header) return {};
  const QSizeF size =
      Orientation(isDrawnUpright(intake, image, *header) ? header->orientation : 1).turned(header->size);
  return isScaledCopy(size, image.stated) ? size : QSizeF();
}

Result<bool> wereImagesResized(const Intake& intake, Job& job, const RevisedBoxes& revised) {
  std::vector<QSizeF> sizes(intake.images.size());  // of the images in question
  job.beginStage("Measuring images", sizes.size());
  RL_TRY(runInParallel(job, sizes.size(), [&](std::size_t i) -> Result<> {
    const SourceImage& image = intake.images[i];
    if (!image.objects.empty() || revised.contains(&image)) sizes[i] = sizeIfScaled(intake, image);
    job.advance(1);
    return {};
  }));
  // Boxes that were made for the images as they are would stay within those, and stray from a smaller stated size.
  constexpr double kTooUnlikely = 0.01;
  double chance = 1;
  std::size_t forStated = 0;
  std::size_t forImage = 0;
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    const SourceImage& image = intake.images[i];
    if (sizes[i].isEmpty()) continue;
    const std::vector<ExactBox> boxes = revised.contains(&image) ? revised.at(&image) : boxesOfImage(intake, image);
    const bool fitsStated = boxesFit(boxes, image.stated);
    const bool fitsImage = boxesFit(boxes, sizes[i]);
    forStated += fitsStated && !fitsImage ? 1 : 0;
    forImage += fitsImage && !fitsStated ? 1 : 0;
    chance *= std::pow(std::min(1.0, image.stated.width() / sizes[i].width()), boxes.size());
  }
  return forImage == 0 && (forStated > 0 || chance < kTooUnlikely);
}

LabelFrame findLabelFrame(const Intake& intake, const SourceImage& image, const ImageHeader& header,
                          std::vector<ImportFinding>& findings) {
  const auto note = [&](ImportFinding::Kind kind, const std::string& message) {
    findings.push_back(intake.finding(kind, intake.pathOf(image), message));
  };
  const bool upright = isDrawnUpright(intake, image, header);
  LabelFrame frame{.orientation = Orientation(upright ? header.orientation : 1), .stored = header.size};
  if (header.orientation != 1) {
    note(ImportFinding::Kind::ExifRotated,
         fmt::format("its EXIF orientation of {}, which TensorFlow ignores, is cleared; its labels {}",
                     header.orientation,
                     upright ? "are turned to fit the stored pixels" : "fit the stored pixels already"));
  }
  const QSizeF size = frame.size();
  const QSizeF stated = image.stated;
  const bool differs = !stated.isEmpty() && stated != size && stated != Orientation(header.orientation).turned(size);
  const bool usesStated =
      differs && (intake.options.statedSizes ||
                  (isScaledCopy(size, stated) && intake.imagesWereResized && intake.imagesWereResized()));
  if (differs && !image.inFractions) {
    note(ImportFinding::Kind::SizeDisagrees,
         fmt::format("it is {:g} × {:g}, but its labels say {:g} × {:g}; boxes are measured against {}", size.width(),
                     size.height(), stated.width(), stated.height(),
                     usesStated ? "the stated size, as it was resized afterwards"
                                : "the image; if it was resized afterwards, import with stated sizes"));
  }
  frame.unit = image.inFractions ? QSizeF(1, 1) : usesStated ? stated : size;
  return frame;
}

}  // namespace rl
