#include "core/layout/inference/known_layouts.h"
#include "core/spec/spec_check.h"
#include "core/spec/spec_file.h"
#include "tests/core/dataset/learnt.h"

namespace rl::test {
namespace {

/// A later release may write more fields, but none of the stored ones may be lost or changed.
void expectEveryFieldOf(const fs::path& stored, const Json& rewritten) {
  const Json fields = jsonIn(stored).flatten();
  const Json now = rewritten.flatten();
  for (const auto& [place, value] : fields.items()) EXPECT_EQ(now.at(place), value) << place;
}

TEST(FilesOfVersion1, ALayoutOpensWhole) {
  const fs::path stored = fixture("version1/layout.json");
  expectEveryFieldOf(stored, layoutToJson(must(readLayoutFile(stored))));
  EXPECT_EQ(learntFrom(open(fixture("rich"), {.layout = stored})), learntFrom(open(fixture("rich"))));
}

TEST(FilesOfVersion1, ASpecOpensWholeAndParsesItsRecords) {
  for (const auto& [name, data] :
       {std::pair("version1/spec.json", "rich"), {"version1/sequence_spec.json", "sequence"}}) {
    Job job;
    const Spec spec = must(loadSpec(fixture(name)));
    expectEveryFieldOf(fixture(name), Json::parse(specToText(spec)));
    const SpecReport report = must(checkRecords(spec, RecordSource(open(fixture(data))), job));
    EXPECT_GT(report.checked, 0);
    EXPECT_TRUE(report.failures.empty());
  }
}

TEST(FilesOfVersion1, AuditSettingsOpenWhole) {
  const fs::path stored = fixture("version1/audit_settings.json");
  AuditSettings expected{Profile::EfficientDet, {.tinyPixels = 3.5, .boxLimit = 4}};
  expected.off[Check::BoxesNone] = expected.off[Check::ImageBlurry] = true;
  EXPECT_EQ(must(readAuditSettings(stored)), expected);
  expectEveryFieldOf(stored, auditSettingsToJson(expected));
}

}  // namespace
}  // namespace rl::test
