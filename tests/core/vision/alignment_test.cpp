#include "core/vision/alignment.h"

#include "tests/core/testing.h"
#include "tests/support/drawn.h"

namespace rl::test {
namespace {

using enum vision::AlteredCopy;
using vision::whichIsAlteredCopy;

QImage recompressed(const QImage& image) {
  return must(decodeImage(jpegOf(image, 80))).pixels;
}

TEST(AlteredCopies, AreConfirmedOnPixels) {
  for (std::uint32_t seed = 1; seed <= 4; ++seed) {
    const QImage whole = drawScene(seed).image;
    const QImage part =
        whole.copy(whole.width() / 7, whole.height() / 5, whole.width() * 3 / 4, whole.height() * 7 / 10);
    QImage changed = part;
    QPainter(&changed).fillRect(100, 100, 14, 14, Qt::magenta);
    const QImage stretched = part.scaled(256, 256, Qt::IgnoreAspectRatio, Qt::SmoothTransformation);
    for (const QImage& copy : {whole.mirrored(true, false), part, part.mirrored(false, true), stretched}) {
      EXPECT_EQ(whichIsAlteredCopy(whole, recompressed(copy)), Second) << seed << ' ' << copy.width();
      EXPECT_EQ(whichIsAlteredCopy(recompressed(copy), whole), copy.size() == whole.size() ? Second : First)
          << seed << ' ' << copy.width();
    }
    EXPECT_EQ(whichIsAlteredCopy(whole, recompressed(changed)), Neither) << seed;
    EXPECT_EQ(whichIsAlteredCopy(whole, drawScene(seed + 100).image), Neither) << seed;
  }
}

}  // namespace
}  // namespace rl::test
