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

class BatchRenderer {
 public:
  BatchRenderer(const RecordSource& source, const RenderOptions& options, StagedFolder& folder, Job& job)
      : source_(source), options_(options), folder_(folder), job_(job), reader_(source.reader()) {}

  Result<RenderReport> renderEach(std::span<const RecordId> records) {
    for (const RecordId id : records) {
      if (job_.stopRequested()) return cancelled();
      const QImage image = draw(id, options_.size);
      RL_TRY(save(image, pictureName(id, filename_)));
    }
    return std::move(report_);
  }

  Result<RenderReport> renderSheet(std::span<const RecordId> records, std::size_t number) {
    const int side = std::min(options_.size != 0 ? options_.size : kUsualCell, 1024);
    const int count = static_cast<int>(records.size());
    const QSize cell(side + kSheetGap, side + kCaptionHeight + kSheetGap);
    QImage sheet(std::min(count, kSheetColumns) * cell.width() + kSheetGap,
                 (count + kSheetColumns - 1) / kSheetColumns * cell.height() + kSheetGap, QImage::Format_RGB32);
    sheet.fill(QColor(kBackdrop));
    QPainter painter(&sheet);
    setFontSize(painter, 12);
    painter.setPen(QColor(kCaptionInk));
    for (int i = 0; i < count; ++i) {
      if (job_.stopRequested()) return cancelled();
      const RecordId id = records[static_cast<std::size_t>(i)];
      const QImage image = draw(id, side);
      const QPoint corner(kSheetGap + i % kSheetColumns * cell.width(), kSheetGap + i / kSheetColumns * cell.height());
      painter.drawImage(corner + QPoint(side - image.width(), side - image.height()) / 2, image);
      const QString caption = QString::fromStdString(fmt::format("{}  {}", id.value, printable(filename_)));
      painter.drawText(QRect(corner + QPoint(0, side), QSize(side, kCaptionHeight)), Qt::AlignCenter,
                       painter.fontMetrics().elidedText(caption, Qt::ElideMiddle, side));
    }
    painter.end();
    RL_TRY(save(sheet, fmt::format("sheet-{:04}.jpg", number)));
    return std::move(report_);
  }

 private:
  QImage draw(RecordId id, int size) {
    const Record& record = reader_->read(id, Payloads::Check);
    filename_ = filenameOf(record.example, source_.layoutOf(record));
    DrawnRecord drawn = drawRecord(source_, record, size, options_.colours, options_.layers);
    if (!drawn.trouble.empty())
      report_.problems.push_back(fmt::format("{}: {}", source_.dataset().describe(id), drawn.trouble));
    job_.advance(1);
    return std::move(drawn.image);
  }

  Result<> save(const QImage& image, std::string name) {
    RL_ASSIGN(const std::string jpeg, encodeImage(image, ImageFormat::Jpeg, 90));
    RL_TRY(folder_.writeFile(name, jpeg));
    report_.files.emplace_back(std::move(name));
    return {};
  }

  const RecordSource& source_;
  const RenderOptions& options_;
  StagedFolder& folder_;
  Job& job_;
  std::unique_ptr<RecordReader> reader_;
  std::string filename_;  // of the record last drawn
  RenderReport report_;
};

}  // namespace

DrawnRecord drawRecord(const RecordSource& source, const Record& record, int size, const ClassColours& colours,
                       OverlayLayers layers) {
  const RecordContext context = source.contextOf(record);
  AnnotationReader reader;
  const Annotations& annotations = reader.read(record.example, context.layout, context.labelMaps);
  const Picture picture =
      record.damage.empty() ? loadPicture(context, annotations, {size}) : Picture{.problem = record.damage};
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
               {layers, std::max(1.0, std::round(side / 320.0)), fontPixels, side < 400});
  painter.end();
  return {canvas, picture.problem.empty() ? picture.image.warning : picture.problem};
}

Result<RenderReport> renderRecords(const RecordSource& source, const RenderOptions& options, Job& job) {
  if (options.size < 0 || options.size > kLargestRenderSize)
    return fail("the size must be at most {} pixels", kLargestRenderSize);
  if (!source.schema()->layouts.any(&Layout::hasImages))
    return fail("no images were found in this dataset; if it has some, name them in a layout");
  RL_TRY(source.dataset().checkOutside(options.folder));
  RL_ASSIGN(const auto folder, StagedFolder::create(options.folder, StagedFolder::replacingIf(options.force)));

  constexpr std::size_t kBatch = std::size_t{kSheetColumns} * kSheetRows;
  const std::span records(options.records);
  std::vector<RenderReport> parts((records.size() + kBatch - 1) / kBatch);
  job.beginStage("Drawing", records.size());
  RL_TRY(runInParallel(job, parts.size(), [&](std::size_t i) -> Result<> {
    const auto batch = records.subspan(i * kBatch, std::min(kBatch, records.size() - i * kBatch));
    BatchRenderer renderer(source, options, *folder, job);
    RL_ASSIGN(parts[i], options.sheets ? renderer.renderSheet(batch, i) : renderer.renderEach(batch));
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
