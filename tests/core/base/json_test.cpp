#include "core/base/json.h"

#include "tests/core/testing.h"

namespace rl::test {
namespace {

TEST(HandWrittenJson, MayHaveTrailingCommasAndAnyLetterCase) {
  enum class Choice { Coco, Yolo };
  constexpr EnumNames<Choice, 2> kChoices{{"coco", "yolo"}};
  const Json json = must(parseJson("{\"format\": \" YOLO\", \"a\": [\"\\\",]\", /* \" */ ], // it's \"\n}"));
  EXPECT_EQ(json["a"], Json::array({"\",]"}));
  EXPECT_EQ(JsonFields(json).choice("format", kChoices), Choice::Yolo);
  EXPECT_THAT(errorOf(parseJson("[1,,]")), HasSubstr("not valid JSON"));
}

}  // namespace
}  // namespace rl::test
