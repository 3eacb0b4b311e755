#include "core/image/codec.h"
#include "core/image/plane.h"
#include "core/tensor/volumes/volume.h"
#include "tests/core/testing.h"

namespace rl::test {
namespace {

TEST(Images, DecodeAsTensorFlowDecodesThem) {
  for (const Json& expected : jsonIn(fixture("images.json"))) {
    const QImage image = must(decodeImage(bytesOf(fixture("images") / expected["file"].get<std::string>())))
                             .pixels.convertToFormat(QImage::Format_RGB888);
    const std::string rgb(reinterpret_cast<const char*>(image.constBits()),
                          static_cast<std::size_t>(image.sizeInBytes()));
    EXPECT_TRUE(rgb == fromHex(expected["rgb"].get<std::string>())) << expected["file"];
  }
}

// Two types of one name would compile apart, and the linker would then mix up their members.
TEST(Images, HavePlanesThatAreNotThoseOfVolumes) {
  QImage grey(2, 1, QImage::Format_RGB32);
  grey.fill(qRgb(7, 7, 7));
  const ChannelPlane ofImage = planeOf({grey}, Channel::Luma, {2, 1});
  const Plane ofVolume = must(Volume::of(must(Tensor::of(FloatValues{7, 7}).reshaped({1, 1, 2})))).slice(0, 0, 0);
  EXPECT_THAT(ofImage.levels, ElementsAre(7, 7));
  EXPECT_THAT(ofVolume.values, ElementsAre(7, 7));
}

TEST(Images, SayWhyTheyCannotBeShown) {
  const std::string jpeg = bytesOf(fixture("images/colour.jpg"));
  EXPECT_THAT(must(decodeImage(jpeg.substr(0, jpeg.size() - 2))).warning, HasSubstr("cut short"));
  EXPECT_THAT(errorOf(decodeImage(jpeg.substr(0, 30))), HasSubstr("cut short"));
  EXPECT_THAT(errorOf(decodeImage(bytesOf(fixture("images/alpha.png")).substr(0, 60))),
              HasSubstr("damaged or cut short"));
  EXPECT_THAT(errorOf(decodeImage("nonsense")), HasSubstr("not a JPEG"));
  std::string huge = jpeg;
  huge.replace(huge.find("\xff\xc0") + 5, 4, fromHex("f000f000"));
  EXPECT_THAT(errorOf(decodeImage(huge)), HasSubstr("limit of 268,435,456 pixels"));
}

TEST(Images, BesideTheDatasetAreNeverSoughtOutsideTheFolder) {
  const TempFolder folder;
  const fs::path inside = folder.write("set/images/a.jpg", "x");
  const fs::path outside = folder.write("secret.jpg", "x");
  fs::create_symlink(outside, folder / "set/link.jpg");
  const ImageFolder images{folder / "set"};
  for (const char* stored : {"a.jpg", "a", "C:\\data\\images\\a.jpg", "/old/place/a.jpg"})
    EXPECT_EQ(must(images.find(stored)), resolvedPath(inside));
  for (const std::string& stored : {outside.native(), std::string("../secret.jpg"), std::string("link.jpg")})
    EXPECT_FALSE(images.find(stored)) << stored;
}

}  // namespace
}  // namespace rl::test
