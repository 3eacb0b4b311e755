#include "core/report/render.h"

#include <algorithm>

#include <QPainter>

#include "core/image/codec.h"
#include "core/io/staged_folder.h"

namespace rl {
namespace {

constexpr int kSmallestPicture = 256;  // tiny images are enlarged, or their labels would hide them
constexpr int kUsualCell = 256;
constexpr int kSheetColumns = 6;
constexpr int kSheetRows = 5;
constexpr std::size_t kBatch = std::size_t{kSheetColumns} * kSheetRows;
constexpr int kCaptionHeight = 22;
constexpr int kSheetGap = 6;
constexpr QRgb kBackdrop = 0x1b1d22;
constexpr QRgb kCaptionInk = 0xd5d9e0;

/// Filenames are data: only harmless characters of their last part survive, after a number that makes the name unique.
std::string pictureName(RecordId id, std::string_view filename) {
  constexpr std::size_t kLongestStem = 80;
  std::string_view last = filename.substr(filename.find_last_of("/\\") + 1);
  if (hasImageExtension(last)) last = last.substr(0, last.rfind('.'));
  std::string stem(last.substr(0, kLongestStem));
  for (char& c : stem) c = std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '-' ? c : '_';
  return fmt::format("{:06}{}{}.jpg", id.value, stem.empty() ? "" : "_", stem);
}

/// Pictures are sent on, and the sender's folders are nobody else's business.
QString withoutWayTo(const Location& folder, const std::string& message) {
  const Location whole = resolvedPath(folder);
  return QString::fromStdString(message).replace(QString::fromStdString(displayPath(whole)),
                                                 QString::fromStdString(displayPath(whole.filename())));
}

void setFontSize(QPainter& painter, int pixels) {
  QFont font = painter.font();
  font.setPixelSize(pixels);
  painter.setFont(font);
}

struct SheetCell {
  QImage image;
  std::string caption;
};

QImage drawSheet(const std::vector<SheetCell>& cells, int side) {
  const int count = static_cast<int>(cells.size());
  const QSize step(side + kSheetGap, side + kCaptionHeight + kSheetGap);
  QImage sheet(std::min(count, kSheetColumns) * step.width() + kSheetGap,
               (count + kSheetColumns - 1) / kSheetColumns * step.height() + kSheetGap, QImage::Format_RGB32);
  sheet.fill(QColor(kBackdrop));
  QPainter painter(&sheet);
  setFontSize(painter, 12);
  painter.setPen(QColor(kCaptionInk));
  for (int i = 0; i < count; ++i) {
    const auto& [image, caption] = cells[i];
    const QPoint corner(kSheetGap + i % kSheetColumns * step.width(), kSheetGap + i / kSheetColumns * step.height());
    painter.drawImage(corner + QPoint(side - image.width(), side - image.height()) / 2, image);
    painter.drawText(QRect(corner + QPoint(0, side), QSize(side, kCaptionHeight)), Qt::AlignCenter,
                     painter.fontMetrics().elidedText(QString::fromStdString(caption), Qt::ElideMiddle, side));
  }
  painter.end();
  return sheet;
}

/// A batch is as many records as fit on a sheet.
Result<RenderReport> renderBatch(const RecordSource& source, const RenderOptions& options, std::size_t batch,
                                 StagedFolder& folder, Job& job) {
  RenderReport report;
  const auto save = [&](const QImage& image, const std::string& name) -> Result<> {
    RL_ASSIGN(const std::string jpeg, encodeImage(image, ImageFormat::Jpeg, 90));
    return folder.writeFile(report.files.emplace_back(name), jpeg);
  };
  const int side = options.sheets ? std::min(options.size != 0 ? options.size : kUsualCell, 1024) : options.size;
  const auto reader = source.reader();
  std::vector<SheetCell> cells;
  for (std::size_t i = batch * kBatch; i < std::min((batch + 1) * kBatch, options.records.size()); ++i) {
    if (job.stopRequested()) return cancelled();
    const Record& record = reader->read(options.records[i], Payloads::Check);
    const std::string_view filename = filenameOf(record.example, source.layoutOf(record));
    const auto [image, trouble] =
        drawRecord(source, record, side, options.colours, options.layers, options.predictions);
    if (!trouble.empty())
      report.problems.push_back(fmt::format("{}: {}", source.dataset().describe(record.id), trouble));
    if (options.sheets) {
      cells.push_back({image, fmt::format("{}  {}", record.id.value, printable(filename))});
    } else {
      RL_TRY(save(image, pictureName(record.id, filename)));
    }
    job.advance(1);
  }
  if (options.sheets) RL_TRY(save(drawSheet(cells, side), fmt::format("sheet-{:04}.jpg", batch)));
  return report;
}

}  // namespace

DrawnRecord drawRecord(const RecordSource& source, const Record& record, int size, const ClassColours& colours,
                       const OverlayLayers& layers, const ShownPredictions& predictions) {
  const RecordContext context = source.contextOf(record);
  AnnotationReader reader;
  const Annotations& annotations = reader.read(record.example, context.layout, context.labelMaps);
  Picture picture =
      record.damage.empty() ? loadPicture(context, annotations, {size}) : Picture{.problem = record.damage};
  picture.overlay.predictions = predictions.shapesOn(record.id);
  const QImage& pixels = picture.image.pixels;
  const QSize shape = !pixels.isNull()                   ? pixels.size()
                      : picture.image.fullSize.isEmpty() ? QSize(4, 3)
                                                         : picture.image.fullSize;
  const int side = size != 0 ? size : std::max({pixels.width(), pixels.height(), kSmallestPicture});
  QImage canvas(shape.scaled(side, side, Qt::KeepAspectRatio).expandedTo({1, 1}), QImage::Format_RGB32);
  canvas.fill(QColor(kBackdrop));
  QPainter painter(&canvas);
  const int fontPixels = std::clamp(side / 45, 10, 40);
  if (pixels.isNull()) {
    setFontSize(painter, fontPixels);
    painter.setPen(QColor(kCaptionInk));
    painter.drawText(canvas.rect().adjusted(6, 6, -6, -6), Qt::AlignCenter | Qt::TextWordWrap,
                     withoutWayTo(context.imageFolder.folder, picture.problem));
  } else {
    painter.drawImage(canvas.rect(), pixels);
  }
  paintOverlay(painter, picture.overlay, canvas.rect(), canvas.rect(), colours,
               {layers, std::max(1.0, std::round(side / 320.0)), fontPixels,
                side < 400 ? OverlayStyle::Names::IfSparse : OverlayStyle::Names::All});
  painter.end();
  return {canvas, picture.problem.empty() ? picture.image.warning : picture.problem};
}

Result<RenderReport> renderRecords(const RecordSource& source, const RenderOptions& options, Job& job) {
  if (options.size < 0 || options.size > kLargestRenderSize)
    return fail("the size must be at most {} pixels", kLargestRenderSize);
  if (!source.schema()->layouts.any(&Layout::hasImages))
    return fail("no images were found in this dataset; if it has some, name them in a layout");
  RL_TRY(source.dataset().checkOutside(options.folder));
  RL_ASSIGN(const auto folder, StagedFolder::create(options.folder, options.force));

  std::vector<RenderReport> parts((options.records.size() + kBatch - 1) / kBatch);
  job.beginStage("Drawing", options.records.size());
  RL_TRY(runInParallel(job, parts.size(), [&](std::size_t batch) -> Result<> {
    RL_ASSIGN(parts[batch], renderBatch(source, options, batch, *folder, job));
    return {};
  }));
  RL_TRY(source.dataset().checkUnchanged());
  RL_TRY(folder->commit());
  RenderReport report;
  for (RenderReport& part : parts) {
    std::ranges::move(part.files, std::back_inserter(report.files));
    std::ranges::move(part.problems, std::back_inserter(report.problems));
  }
  return report;
}

}  // namespace rl
