#include "core/audit/causes/search.h"

namespace rl {
namespace {

struct WrappingInfo {
  std::string_view words;
  std::string_view line;
  bool isLost = false;
};

const WrappingInfo& infoOf(Wrapping wrapping) {
  static constexpr std::array<WrappingInfo, 10> kWrappings{{
      {},
      {"the images were stored as base64 text", "bytes_feature(base64.b64encode(data))  # store data as it is"},
      {"the images were stored as hexadecimal text", "bytes_feature(data.hex().encode())  # store data as it is"},
      {"the images were stored as the text that Python prints for bytes",
       "bytes_feature(str(data).encode())  # store data as it is"},
      {"the image files were read as text, and stored as UTF-8",
       "open(path, encoding=\"latin-1\").read().encode()  # open it with \"rb\""},
      {"the image files were read as text, which destroyed them",
       "open(path, errors=\"replace\").read().encode()  # open it with \"rb\"", true},
      {"the paths of the images were stored in place of the images",
       "bytes_feature(path.encode())  # store open(path, \"rb\").read()", true},
      {"each image file was compressed once more", "bytes_feature(zlib.compress(data))  # store data as it is"},
      {"each image file was stored inside a pickle, a tensor or the like",
       "bytes_feature(tf.io.serialize_tensor(data).numpy())  # store data as it is"},
      {"decoded pixels were stored where the trainer reads an image file",
       "bytes_feature(image.tobytes())  # store open(path, \"rb\").read()"},
  }};
  return kWrappings[static_cast<std::size_t>(wrapping)];
}

/// Whether the bytes are rows of the stated width, in 8-bit grey or RGB. Neighbouring rows are alike, so they then
/// differ less at the length of such a row than at that of any other.
bool liesInStatedRows(const Record& record, const Layout& layout) {
  const FrameFeatures features = frameOf(record.example, layout, 0);
  const std::string_view bytes = textOf(features, layout[Role::Image]);
  const RawShape shape = rawShapeOf(features, layout);
  const auto width = static_cast<std::size_t>(shape.width);
  const auto height = static_cast<std::size_t>(shape.height);
  const std::size_t channels = bytes.size() / std::max<std::size_t>(width * height, 1);
  const auto differenceAt = [&](std::size_t lag) {
    double sum = 0;
    for (std::size_t i = lag; i < bytes.size(); ++i)
      sum += std::abs(static_cast<uchar>(bytes[i]) - static_cast<uchar>(bytes[i - lag]));
    return sum / static_cast<double>(std::max<std::size_t>(bytes.size() - lag, 1));
  };
  return (channels == 1 || channels == 3) &&
         differenceAt(width * channels) <= std::min(differenceAt(height * channels), differenceAt(width));
}

bool canUnwrap(CauseSearch& search, Wrapping wrapping, const RecordSet& records) {
  constexpr std::size_t kRecordsTried = 8;
  if (wrapping != Wrapping::Pixels) return !infoOf(wrapping).isLost;
  const std::vector<RecordId> ids = records.toVector();
  return std::ranges::all_of(std::span(ids).first(std::min(ids.size(), kRecordsTried)), [&](RecordId id) {
    const Record& record = search.read(id);
    return liesInStatedRows(record, search.survey.source.layoutOf(record));
  });
}

void findWrappedImages(CauseSearch& search) {
  std::map<Wrapping, RecordSet> wrapped;
  for (const AuditSummary& file : search.survey.files) {
    for (const auto& [wrapping, records] : file.wrapped) wrapped[wrapping].insert(records);
  }
  for (auto& [wrapping, records] : wrapped) {
    if (records.size() < 4 && records.size() < search.survey.statistics.records) continue;  // mishaps, and no habit
    const WrappingInfo& info = infoOf(wrapping);
    const bool isUndoable = canUnwrap(search, wrapping, records);
    const std::string count = countOf(records.size(), "record holds", "records hold");
    search.add(
        {isText(wrapping)               ? Check::ImageAsText
         : wrapping == Wrapping::Pixels ? Check::ImageAsPixels
                                        : Check::ImageWrapped,
         std::move(records),
         std::string(info.words) + (isUndoable ? "" : "; write the records again"),
         count + (info.isLost                    ? " such text"
                  : wrapping == Wrapping::Pixels ? " exactly as many bytes as the stated size has pixels and channels"
                                                 : " no image file, and each gives one when that is undone"),
         std::string(info.line),
         {Check::ImageUndecodable, Check::HashMismatch},
         isUndoable ? std::optional(Undoing()) : std::nullopt});
  }
}

void findSwappedSizes(CauseSearch& search, const SurveyedFile& file) {
  constexpr std::size_t kRecordsTried = 16;
  RecordSet wrong;
  const RecordIndex& index = search.survey.dataset().index;
  for (auto [id, end] = file.records; id < end; id = index.recordsOfChunk(index.chunkOf(id)).end) {
    for (const Finding& finding : search.survey.chunks.findingsOf(index.chunkOf(id))) {
      if (finding.check == Check::ImageSizeMismatch) wrong.insert(finding.record);
    }
  }
  if (wrong.size() < 4 || wrong.size() * 2 < file.records.size() ||
      search.explains(Check::ImageSizeMismatch, file.records))
    return;
  const Layout& layout = file.rules->layout;
  std::size_t tried = 0;
  std::size_t swapped = 0;
  const auto look = [&](const AuditChunk& chunk, std::size_t row) {
    if (!wrong.contains(chunk.recordAt(row))) return;
    const FrameFeatures features = frameOf(search.read(chunk.recordAt(row)).example, layout, 0);
    const auto header = readImageHeader(textOf(features, layout[Role::Image]));
    ++tried;
    // The stated size of a photo that its EXIF tag turns is that of the upright one.
    swapped += header && header->orientation == 1 && imageSizeOf(features, layout) == header->size.transposed() ? 1 : 0;
  };
  file.forEachRow(look, kRecordsTried);
  if (tried == 0 || swapped < tried) return;
  search.add(
      {Check::SizeSwapped,
       std::move(wrong),
       "the width was stored as the height, and the height as the width",
       fmt::format("of the records that state a wrong size, {} tried, and in each it is the image's size turned round",
                   countOf(tried, "was", "were")),
       "width, height = image.shape[:2]  # NumPy's shape gives the height first",
       {Check::ImageSizeMismatch},
       Undoing()});
}

}  // namespace

void findImageCauses(CauseSearch& search) {
  findWrappedImages(search);
  for (const SurveyedFile& file : search.files) findSwappedSizes(search, file);
}

namespace checks {
const CheckInfo kImageAsText{{"image-as-text", "Images stored as text", Severity::Error,
                              "Images as base64, hex or other text, or their paths in their place"},
                             kAsCause};
const CheckInfo kImageWrapped{{"image-wrapped", "Images wrapped up", Severity::Error,
                               "Image files that are compressed again, pickled or inside a tensor"},
                              kAsCause};
const CheckInfo kImageAsPixels{
    {"image-as-pixels", "Images stored as pixels", Severity::Error, "Raw pixels where a detector reads an image file"},
    kAsCause};
const CheckInfo kSizeSwapped{
    {"size-swapped", "Width and height exchanged", Severity::Error, "The width stored as the height, and the reverse"},
    kAsCause};
}  // namespace checks

}  // namespace rl
