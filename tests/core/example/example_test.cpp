#include <random>

#include <rapidcheck.h>

#include "core/example/compare.h"
#include "core/example/field_tree.h"
#include "core/example/value_text.h"
#include "core/example/wire.h"
#include "tests/core/testing.h"

namespace rl::test {
namespace {

std::string message(std::uint32_t number, const std::string& content) {
  std::string field;
  appendFieldHeader(field, number, content.size());
  return field + content;
}

/// Makes payloads in every encoding that protobuf allows: packed and unpacked runs, repeated kinds and keys, values
/// before keys, unknown fields at each level, and concatenated messages.
class WireMaker {
 public:
  explicit WireMaker(std::uint32_t seed) : random_(seed) {}

  std::string payload(bool withLists) {
    return several(2, [&] {
      const bool lists = withLists && below(2) == 0;
      return message(lists ? 2 : 1, several(4, [&] { return message(1, entry(lists)); }));
    });
  }

  FeatureValues values() {
    FeatureValues values = emptyValues(static_cast<FeatureKind>(below(4)));
    for (unsigned i = below(4); i > 0; --i)
      must(appendParsed(values, std::to_string(static_cast<int>(below(600)) - 300)));
    return values;
  }

  std::string key() { return std::array{"a", "b", "", "image/é", "long/key/c"}[below(5)]; }
  unsigned below(std::size_t count) { return static_cast<unsigned>(random_() % count); }

 private:
  template <typename Make>
  std::string several(unsigned most, Make make) {
    std::string bytes;
    for (unsigned i = below(most + 1); i > 0; --i) bytes += make();
    if (below(12) == 0)
      bytes += fromHex(std::array{"3805", "4a0178", "3d01020304", "390102030405060708", "3b08013c"}[below(5)]);
    return bytes;
  }

  std::string varint() {
    std::string bytes;
    appendVarint(bytes,
                 std::array<std::uint64_t, 4>{below(100), random_(), ~std::uint64_t{below(9)}, 1ULL << 62}[below(4)]);
    return bytes;
  }

  std::string list(std::uint32_t kind) {
    return several(3, [&] {
      if (kind == 1) return message(1, std::string(below(200), static_cast<char>(below(256))));
      const auto number = [&] {
        return kind == 3 ? varint() : std::string{'\0', static_cast<char>(below(256)), '\x40', '\x3f'};
      };
      if (below(3) == 0) return (kind == 3 ? "\x08" : "\x0d") + number();
      std::string run;
      for (unsigned i = below(4); i > 0; --i) run += number();
      return message(1, run);
    });
  }

  std::string feature() {
    return several(2, [&] {
      const std::uint32_t kind = 1 + below(3);
      return message(kind, list(kind));
    });
  }

  std::string entry(bool lists) {
    const std::string name = message(1, key());
    const std::string value = message(2, lists ? several(3, [&] { return message(1, feature()); }) : feature());
    return std::array{name + value, name + value, name + value, value + name, name, value}[below(6)];
  }

  std::mt19937 random_;
};

Features viewed(const Example& example) {
  Features features;
  for (const auto& [key, feature] : example.features()) {
    features[std::string(key)] = feature.values();
    RC_ASSERT(feature.size() == sizeOf(feature.values()));
    RC_ASSERT(example.find(key)->sameValues(feature));
  }
  return features;
}

TEST(ExampleView, AgreesWithTheGeneratedClasses) {
  EXPECT_TRUE(rc::check([](std::uint32_t seed) {
    const std::string payload = WireMaker(seed).payload(true);
    reference::SequenceExample theirs;
    Example ours;
    RC_ASSERT(theirs.ParseFromString(payload));
    RC_ASSERT(ours.parse(payload));
    RC_ASSERT(viewed(ours) == featuresOf(payload));
    RC_ASSERT(ours.lists().size() == theirs.feature_lists().feature_list().size());
    for (const auto& [key, list] : theirs.feature_lists().feature_list()) {
      RC_ASSERT(std::ranges::equal(ours.findList(key).value(), list.feature(), {}, &FeatureView::values, valuesOf));
    }
  }));
}

TEST(ExampleView, RefusesTheSameCutsAsTheGeneratedClasses) {
  EXPECT_TRUE(rc::check([](std::uint32_t seed) {
    WireMaker maker(seed);
    std::string payload = maker.payload(false);
    payload.resize(maker.below(payload.size() + 1));
    Example ours;
    RC_ASSERT(ours.parse(payload) == reference::Example().ParseFromString(payload));
  }));
}

TEST(ExampleRewriter, ChangesWhatIsNamedAndNothingElse) {
  EXPECT_TRUE(rc::check([](std::uint32_t seed) {
    WireMaker maker(seed);
    const std::string unknown = fromHex("7a03787878");
    const std::string payload = maker.payload(true) + unknown;
    Features expected = featuresOf(payload);
    Example example;
    example.parse(payload);
    std::string written;
    example.serialize(written);
    RC_ASSERT(written == payload);
    for (int i = 0; i < 4; ++i) {
      const std::string key = maker.key();
      if (maker.below(3) != 0) {
        example.set(key, expected[key] = maker.values());
      } else if (const std::string to = "new" + std::to_string(i); expected.contains(key) && maker.below(2) == 0) {
        example.rename(key, to);
        expected[to] = expected.extract(key).mapped();
      } else {
        example.remove(key);
        expected.erase(key);
      }
    }
    example.serialize(written);
    RC_ASSERT(featuresOf(written) == expected);
    RC_ASSERT(viewed(example) == expected);
    RC_ASSERT(written.ends_with(unknown));
  }));
}

TEST(ExampleRewriter, WritesTensorFlowsBytes) {
  const std::vector<std::pair<FeatureValues, std::string>> cases{
      {{}, "0a07 0a05 0a0161 1200"},
      {IntValues(), "0a09 0a07 0a0161 1202 1a00"},
      {FloatValues{1}, "0a0f 0a0d 0a0161 1208 1206 0a04 0000803f"},
      {BytesValues{""}, "0a0b 0a09 0a0161 1204 0a02 0a00"}};
  for (const auto& [values, hex] : cases) {
    Example example;
    example.set("a", values);
    std::string written;
    example.serialize(written);
    EXPECT_EQ(written, fromHex(hex));
  }
}

TEST(ExampleRewriter, PuttingAValueBackLeavesTheRecordUntouched) {
  const std::string payload = payloadOf({{"a", IntValues{1}}});
  Example example;
  example.parse(payload);
  example.set("a", IntValues{2});
  EXPECT_TRUE(example.changed());
  example.set("a", IntValues{1});
  EXPECT_FALSE(example.changed());
}

TEST(ExampleView, TellsOtherMessagesThatParseFromExamples) {
  const std::string example = payloadOf({{"a", IntValues{1}}});
  const auto kindOfPayload = [](const std::string& payload) {
    Example parsed;
    parsed.parse(payload);
    return parsed.kind();
  };
  EXPECT_EQ(kindOfPayload(""), PayloadKind::Example);
  EXPECT_EQ(kindOfPayload(example + message(2, "")), PayloadKind::SequenceExample);
  EXPECT_EQ(kindOfPayload(fromHex("0803 1200 2204 07000000")), PayloadKind::Other);  // a TensorProto
  EXPECT_EQ(kindOfPayload(message(1, example)), PayloadKind::Other);                 // a list of Examples
  EXPECT_EQ(kindOfPayload("plain text"), PayloadKind::Other);
}

TEST(Compare, GoesByMeaning) {
  const std::string packed = message(1, message(1, message(1, "a") + message(2, message(3, message(1, "\x01\x02")))));
  const std::string unpacked = message(1, message(1, message(2, message(3, "\x08\x01\x08\x02")) + message(1, "a")));
  Example first;
  Example second;
  first.parse(packed);
  second.parse(unpacked);
  EXPECT_THAT(compareExamples(first, second), IsEmpty());
  EXPECT_EQ(hashOfMeaning(first), hashOfMeaning(second));
  second.set("a", FloatValues{1, 2});
  EXPECT_EQ(compareExamples(first, second).at(0).after, "float 1, 2");
  EXPECT_NE(hashOfMeaning(first), hashOfMeaning(second));
}

TEST(Cast, IsExactOrRefused) {
  EXPECT_EQ(must(castValues(FloatValues{480, -2}, FeatureKind::Int64)), FeatureValues(IntValues{480, -2}));
  EXPECT_EQ(must(castValues(BytesValues{"17"}, FeatureKind::Int64)), FeatureValues(IntValues{17}));
  EXPECT_EQ(must(castValues(FloatValues{0.1F}, FeatureKind::Bytes)), FeatureValues(BytesValues{"0.1"}));
  EXPECT_THAT(errorOf(castValues(FloatValues{1.5}, FeatureKind::Int64)), HasSubstr("1.5 is not a whole number"));
  EXPECT_THAT(errorOf(castValues(IntValues{16'777'217}, FeatureKind::Float)), HasSubstr("cannot hold 16777217"));
  EXPECT_THAT(errorOf(castValues(BytesValues{"cat"}, FeatureKind::Float)), HasSubstr("not a number"));
}

TEST(FieldTree, NestsUpToTheLimit) {
  std::string payload = "\x08\x07";
  for (int i = 0; i < 200; ++i) payload = message(3, payload);
  const std::vector<FieldNode> tree = readFieldTree(payload).value();
  const FieldNode* deepest = tree.data();
  while (!deepest->children.empty()) deepest = deepest->children.data();
  EXPECT_THAT(deepest->text, HasSubstr("limit of 64 levels"));
  EXPECT_EQ(readFieldTree(message(2, "name")).value().at(0).text, "\"name\"");
  EXPECT_FALSE(readFieldTree("\xff\xff"));
}

}  // namespace
}  // namespace rl::test
