#include "core/base/location.h"

#include "tests/core/testing.h"

namespace rl::test {
namespace {

TEST(Locations, ABucketIsARoot) {
  const Location bucket = "gs://bucket";
  EXPECT_EQ((bucket / "a/b").parent().parent().parent().text(), "gs://bucket");
  EXPECT_FALSE(bucket.hasFilename());
  EXPECT_EQ((bucket / "a/../../b/./c").normalized().text(), "gs://bucket/b/c");
  EXPECT_EQ((bucket / "a/b").relativeTo(bucket / "c").text(), "../a/b");
  EXPECT_EQ((bucket / "a").relativeTo("/data").text(), "gs://bucket/a");
}

TEST(Locations, NoNameLeadsToAnotherStorage) {
  for (const Location folder : {"", "data", "/data"}) EXPECT_FALSE((folder / "https://host/labels").isRemote());
  EXPECT_EQ((Location("s3://bucket/set") / "/home/photos").text(), "s3://bucket/home/photos");
  EXPECT_EQ((Location("s3://bucket/set") / "gs://other/x").origin(), "s3://bucket");
}

TEST(Locations, AreShownWithoutSecrets) {
  EXPECT_EQ(displayPath("https://me:word@host:8/a@b/c.record?signature=x/y"), "https://host:8/a@b/c.record");
  EXPECT_EQ(displayPath("s3://bucket/train-?"), "s3://bucket/train-?");
}

}  // namespace
}  // namespace rl::test
