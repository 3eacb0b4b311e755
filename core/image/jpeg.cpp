#include "core/image/jpeg.h"

#include <array>
#include <csetjmp>
#include <cstdio>

// clang-format off: jerror.h needs what jpeglib.h defines
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

namespace rl {
namespace {

/// libjpeg reports errors by longjmp. Its calls are therefore made through attempt(), in lambdas that own nothing.
class JpegDecoder {
 public:
  JpegDecoder() {
    info_.err = jpeg_std_error(&errors_);
    info_.client_data = this;
    errors_.error_exit = [](j_common_ptr info) {
      self(info).noteMessage();
      std::longjmp(self(info).escape_, 1);
    };
    errors_.emit_message = [](j_common_ptr info, int level) {
      if (level < 0) self(info).noteWarning();
    };
  }
  JpegDecoder(const JpegDecoder&) = delete;
  JpegDecoder& operator=(const JpegDecoder&) = delete;
  ~JpegDecoder() { jpeg_destroy_decompress(&info_); }

  Result<QSize> readHeader(std::string_view bytes) {
    RL_TRY(attempt([&] {
      jpeg_create_decompress(&info_);
      jpeg_mem_src(&info_, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
      jpeg_read_header(&info_, TRUE);
    }));
    return QSize(static_cast<int>(info_.image_width), static_cast<int>(info_.image_height));
  }

  Result<QImage> readPixels(int minSide) {
    const bool inks = info_.jpeg_color_space == JCS_CMYK || info_.jpeg_color_space == JCS_YCCK;
    info_.out_color_space = inks ? JCS_CMYK : JCS_EXT_BGRA;
    info_.dct_method = JDCT_IFAST;
    const unsigned longer = std::max(info_.image_width, info_.image_height);
    while (minSide > 0 && info_.scale_denom < 8 && longer / (info_.scale_denom * 2) >= static_cast<unsigned>(minSide)) {
      info_.scale_denom *= 2;
    }
    RL_TRY(attempt([&] { jpeg_start_decompress(&info_); }));
    QImage image(static_cast<int>(info_.output_width), static_cast<int>(info_.output_height), QImage::Format_RGB32);
    if (image.isNull()) return fail("there is not enough memory to decode the image");
    RL_TRY(attempt([&] {
      while (info_.output_scanline < info_.output_height) {
        JSAMPROW row = image.scanLine(static_cast<int>(info_.output_scanline));
        jpeg_read_scanlines(&info_, &row, 1);
        if (inks) inksToRgb(row);
      }
    }));
    if (!attempt([&] { jpeg_finish_decompress(&info_); })) endsBadly_ = true;
    return image;
  }

  bool hasSeveralScans() { return jpeg_has_multiple_scans(&info_) != FALSE; }

  /// TensorFlow lets libjpeg's other warnings pass, but none of its errors, even after the last row.
  std::string refusal() const {
    if (truncated_) return "the JPEG is cut short";
    return endsBadly_ ? fmt::format("the JPEG is damaged: {}", message_.data()) : "";
  }
  std::string warning() const {
    if (truncated_ || endsBadly_) return refusal() + "; TensorFlow fails on it";
    return damaged_ ? fmt::format("the JPEG is damaged: {}", message_.data()) : "";
  }

 private:
  static JpegDecoder& self(j_common_ptr info) { return *static_cast<JpegDecoder*>(info->client_data); }

  template <typename Calls>
  [[gnu::noinline]] Result<> attempt(Calls calls) {
    if (setjmp(escape_) != 0) {
      return truncated_ ? fail("the JPEG is cut short") : fail("the JPEG cannot be decoded: {}", message_.data());
    }
    calls();
    return {};
  }

  void noteMessage() { errors_.format_message(reinterpret_cast<j_common_ptr>(&info_), message_.data()); }

  void noteWarning() {
    const int code = errors_.msg_code;
    truncated_ = truncated_ || code == JWRN_JPEG_EOF;
    if (!damaged_ && (code == JWRN_HIT_MARKER || code == JWRN_HUFF_BAD_CODE || code == JWRN_MUST_RESYNC)) {
      damaged_ = true;
      noteMessage();
    }
  }

  void inksToRgb(unsigned char* row) const {
    const int flip = info_.saw_Adobe_marker ? 0 : 255;  // Adobe stores its inks inverted already
    for (unsigned char* pixel = row; pixel != row + std::size_t{info_.output_width} * 4; pixel += 4) {
      const auto light = [&](int ink) { return (pixel[ink] ^ flip) * (pixel[3] ^ flip) / 255; };
      *reinterpret_cast<QRgb*>(pixel) = qRgb(light(0), light(1), light(2));
    }
  }

  jpeg_decompress_struct info_{};
  jpeg_error_mgr errors_{};
  std::jmp_buf escape_{};
  std::array<char, JMSG_LENGTH_MAX> message_{};
  bool truncated_ = false;
  bool damaged_ = false;
  bool endsBadly_ = false;
};

}  // namespace

Result<QSize> probeJpeg(std::string_view bytes) {
  return JpegDecoder().readHeader(bytes);
}

Result<> checkJpegData(std::string_view bytes) {
  JpegDecoder decoder;
  RL_TRY(decoder.readHeader(bytes));
  // Several scans need every coefficient in memory at any scale, so only the marker that ends the last is looked for.
  if (decoder.hasSeveralScans()) {
    if (bytes.find("\xff\xd9", bytes.rfind("\xff\xda")) == std::string_view::npos) return fail("the JPEG is cut short");
    return {};
  }
  RL_TRY(decoder.readPixels(1));
  if (const std::string refusal = decoder.refusal(); !refusal.empty()) return fail("{}", refusal);
  return {};
}

Result<DecodedImage> decodeJpeg(std::string_view bytes, int minSide) {
  JpegDecoder decoder;
  RL_ASSIGN(const QSize size, decoder.readHeader(bytes));
  RL_TRY(checkImageSize(size.width(), size.height()));
  RL_ASSIGN(QImage pixels, decoder.readPixels(minSide));
  return DecodedImage{std::move(pixels), ImageFormat::Jpeg, size, bytes.size(), decoder.warning(), decoder.refusal()};
}

}  // namespace rl
