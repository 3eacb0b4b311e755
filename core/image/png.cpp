#include "core/image/png.h"

#include <bit>
#include <csetjmp>

#include <png.h>

namespace rl {
namespace {

/// Qt's own reader lets libpng print to the terminal. libpng reports errors by longjmp, so its calls are made through
/// attempt(), in lambdas that own nothing.
class PngDecoder {
 public:
  explicit PngDecoder(std::string_view bytes) : rest_(bytes) {}
  PngDecoder(const PngDecoder&) = delete;
  PngDecoder& operator=(const PngDecoder&) = delete;
  ~PngDecoder() { png_destroy_read_struct(&png_, &info_, nullptr); }

  std::optional<QSize> readHeader() {
    const bool isRead =
        info_ && attempt([&] {
          png_set_read_fn(png_, this, readMore);
          png_set_user_limits(png_, PNG_UINT_31_MAX, PNG_UINT_31_MAX);  // checkImageSize() says what the limit is
          png_read_info(png_, info_);
        });
    if (!isRead) return std::nullopt;
    return QSize(static_cast<int>(png_get_image_width(png_, info_)),
                 static_cast<int>(png_get_image_height(png_, info_)));
  }

  Result<QImage> readPixels(QSize size) {
    QImage::Format format = QImage::Format_Invalid;
    if (!attempt([&] { format = chooseFormat(); })) return fail("the PNG header is damaged or cut short");
    QImage image(size, format);
    if (image.isNull()) return fail("there is not enough memory to decode the image");
    if (format == QImage::Format_Mono || format == QImage::Format_Indexed8) image.setColorTable(colourTable());
    std::vector<png_bytep> rows;
    for (int y = 0; y < size.height(); ++y) rows.push_back(image.scanLine(y));
    const bool isRead = attempt([&] {
      png_read_image(png_, rows.data());
      png_read_end(png_, info_);
    });
    return isRead ? Result<QImage>(image) : fail("the PNG is damaged or cut short");
  }

 private:
  static void readMore(png_structp png, png_bytep to, std::size_t count) {
    std::string_view& rest = static_cast<PngDecoder*>(png_get_io_ptr(png))->rest_;
    if (count > rest.size()) png_error(png, "cut short");
    std::memcpy(to, rest.data(), count);
    rest.remove_prefix(count);
  }

  template <typename Calls>
  [[gnu::noinline]] bool attempt(Calls calls) {
    if (setjmp(png_jmpbuf(png_)) != 0) return false;
    calls();
    return true;
  }

  /// And has libpng write rows in it.
  QImage::Format chooseFormat() {
    constexpr bool kIsLittleEndian = std::endian::native == std::endian::little;
    const int type = png_get_color_type(png_, info_);
    const int depth = png_get_bit_depth(png_, info_);
    const bool hasKey = png_get_valid(png_, info_, PNG_INFO_tRNS) != 0;
    const bool hasAlpha = hasKey || (type & PNG_COLOR_MASK_ALPHA) != 0;
    if (depth == 16 && kIsLittleEndian) png_set_swap(png_);
    if (type == PNG_COLOR_TYPE_GRAY && depth == 16) return QImage::Format_Grayscale16;
    if (type == PNG_COLOR_TYPE_GRAY && depth == 8) return QImage::Format_Grayscale8;
    if (type == PNG_COLOR_TYPE_GRAY || type == PNG_COLOR_TYPE_PALETTE) {
      if (depth > 1) png_set_packing(png_);
      return depth == 1 ? QImage::Format_Mono : QImage::Format_Indexed8;
    }
    png_set_expand(png_);
    png_set_gray_to_rgb(png_);
    const bool alphaFirst = depth == 8 && !kIsLittleEndian;
    png_set_filler(png_, 0xffff, alphaFirst ? PNG_FILLER_BEFORE : PNG_FILLER_AFTER);
    if (depth == 16) return hasAlpha ? QImage::Format_RGBA64 : QImage::Format_RGBX64;
    alphaFirst ? png_set_swap_alpha(png_) : png_set_bgr(png_);
    return hasAlpha ? QImage::Format_ARGB32 : QImage::Format_RGB32;
  }

  /// With an entry for every index that the depth allows, since a file may use more than its palette has.
  QList<QRgb> colourTable() const {
    const int count = 1 << png_get_bit_depth(png_, info_);
    png_colorp palette = nullptr;
    png_bytep alphas = nullptr;
    int colours = 0;
    int translucent = 0;
    const bool hasPalette = png_get_color_type(png_, info_) == PNG_COLOR_TYPE_PALETTE;
    if (hasPalette) png_get_PLTE(png_, info_, &palette, &colours);
    if (hasPalette) png_get_tRNS(png_, info_, &alphas, &translucent, nullptr);
    QList<QRgb> table;
    for (int i = 0; i < count; ++i) {
      const int grey = hasPalette ? 0 : i * 255 / (count - 1);
      table << (i < colours
                    ? qRgba(palette[i].red, palette[i].green, palette[i].blue, i < translucent ? alphas[i] : 255)
                    : qRgb(grey, grey, grey));
    }
    return table;
  }

  std::string_view rest_;
  png_structp png_ = png_create_read_struct(
      PNG_LIBPNG_VER_STRING, nullptr, [](png_structp png, png_const_charp) { png_longjmp(png, 1); },
      [](png_structp, png_const_charp) {});
  png_infop info_ = png_create_info_struct(png_);
};

}  // namespace

Result<DecodedImage> decodePng(std::string_view bytes, bool onlyHeader) {
  PngDecoder decoder(bytes);
  const std::optional<QSize> size = decoder.readHeader();
  if (!size) return fail("the PNG header is damaged or cut short");
  DecodedImage image{.format = ImageFormat::Png, .fullSize = *size, .storedBytes = bytes.size()};
  if (onlyHeader) return image;
  RL_TRY(checkImageSize(size->width(), size->height()));
  RL_ASSIGN(image.pixels, decoder.readPixels(*size));
  return image;
}

}  // namespace rl
