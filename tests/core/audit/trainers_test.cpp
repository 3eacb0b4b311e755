#include "core/audit/auditor.h"
#include "tests/core/testing.h"
#include "tests/support/planted.h"

namespace rl::test {
namespace {

/// Each spoilt record is followed by sound ones, so that it is the exception that it would be in real data.
constexpr std::size_t kRecordsForEachCase = 4;

struct Trial {
  const char* family;
  Profile profile;
};

void PrintTo(const Trial& trial, std::ostream* out) {  // NOLINT(readability-identifier-naming): GoogleTest's name
  *out << trial.family << " for " << kProfileNames[trial.profile];
}

class Trainers : public testing::TestWithParam<Trial> {};

TEST_P(Trainers, TheAuditAgreesWithTheirOwnDecoders) {
  const auto [family, profile] = GetParam();
  const fs::path folder = fixture("trainers");
  const RecordSource cases(open(folder / fmt::format("{}.tfrecord.gz", family)));
  const std::string listed = bytesOf(folder / fmt::format("{}.{}.txt", family, kProfileNames[profile]));
  const std::vector<std::string_view> verdicts = split(trimmed(listed), '\n');
  ASSERT_EQ(verdicts.size(), cases.dataset().index.size());
  ASSERT_GE(verdicts.size(), 1000);

  std::vector<std::string> payloads;
  std::vector<std::string> names;
  for (const auto reader = cases.reader(); names.size() < verdicts.size();) {
    const Record& record = reader->read(RecordId(names.size()), Payloads::Check);
    names.emplace_back(textOf({record.example}, "case"));
    payloads.emplace_back(record.stored.payload);
    payloads.resize(names.size() * kRecordsForEachCase, std::string(payloads.front()));
  }
  const TempFolder data;
  data.write("d-train.tfrecord-00000-of-00001", fileOf(payloads));
  for (const char* sidecar : profile == Profile::Tfds
                                 ? std::vector{"tfds/features.json", "tfds/objects-label.labels.txt"}
                                 : std::vector{"label_map.pbtxt"})
    data.write(fs::path(sidecar).filename(), bytesOf(folder / sidecar));
  AuditSettings settings{profile};
  for (const Check repeat :
       {Check::ImageDuplicate, Check::ImageNearDuplicate, Check::FilenameDuplicate, Check::SourceIdDuplicate,
        Check::BoxDuplicate, Check::BoxConflict, Check::BoxesNone, Check::HashMismatch, Check::ImageChannels})
    settings.off[repeat] = true;  // they would be true of nearly any case, and prove nothing
  const FindingsPtr findings = audit(edited(open(data / ""), {}), settings);

  std::vector<std::string> disagreements;
  for (std::size_t i = 0; i < verdicts.size(); ++i) {
    Severity gravest = Severity::Note;
    for (const Finding& each : findings->of(RecordId(i * kRecordsForEachCase)))
      gravest = std::min(gravest, each.severity());
    if (verdicts[i] == "reads" ? gravest == Severity::Error : verdicts[i] != "untrue" && gravest == Severity::Note)
      disagreements.push_back(
          fmt::format("{}: the trainer {}. {}", names[i], verdicts[i], wordsFor(*findings, i * kRecordsForEachCase)));
  }
  EXPECT_EQ(join(disagreements, "\n"), "");
}

INSTANTIATE_TEST_SUITE_P(Recorded, Trainers,
                         testing::Values(Trial{"boxes", Profile::ObjectDetectionApi},
                                         Trial{"masks", Profile::ObjectDetectionApi},
                                         Trial{"boxes", Profile::ModelGarden}, Trial{"masks", Profile::ModelGarden},
                                         Trial{"boxes", Profile::EfficientDet}, Trial{"masks", Profile::EfficientDet},
                                         Trial{"tfds", Profile::Tfds}, Trial{"boxes", Profile::Ultralytics}));

TEST(TrainerHabits, AnEmptyTextIsTheLastClassAndFollowsItsId) {
  PlantedDataset data;
  data.records[1][kClassText] = BytesValues{"", ""};
  const FindingsPtr findings = audit(data.with());
  EXPECT_THAT(listed(*findings), ElementsAre("1 label-text-empty 0", "1 label-text-empty 1"));
  EXPECT_THAT(wordsFor(*findings, 1),
              HasSubstr("box 0 (cat) has an empty class text, so the trainer ignores its id and trains it as \"dog\""));
  EXPECT_EQ(countOf(findings->tallies, Severity::Error), 1);  // the dog is right by luck
  EXPECT_EQ(featuresAt(*data.with({{op::FixFindings()}}), 1)[kClassText], FeatureValues(BytesValues{"cat", "dog"}));
}

TEST(TrainerHabits, SourceIdsAreComparedAsTheTrainerConvertsThemAndRenumberedToSuitIt) {
  PlantedDataset data;
  for (std::size_t record = 0; const char* id : {"16777216", "16777217", "7", "007"})
    data.records[record++][kSourceId] = BytesValues{id};
  data.records[4].erase(kSourceId);
  EXPECT_THAT(found(data.with()), ElementsAre("4 feature-missing"));
  EXPECT_THAT(found(data.with(), {Profile::ModelGarden}),
              ElementsAre("3 source-id-duplicate 2", "4 source-id-not-numeric", "4 feature-missing"));
  EXPECT_THAT(found(data.with(), {Profile::EfficientDet}),
              ElementsAre("1 source-id-duplicate 0", "3 source-id-duplicate 2", "4 feature-missing"));
  const EditedDatasetPtr fixed =
      data.with({{op::FixFindings{.check = Check::SourceIdDuplicate, .profile = Profile::EfficientDet}},
                 {op::FixFindings{.check = Check::SourceIdNotNumeric, .profile = Profile::ModelGarden}}});
  for (const Profile profile : {Profile::ModelGarden, Profile::EfficientDet})
    EXPECT_THAT(found(fixed, {profile}), Not(Contains(HasSubstr("source-id"))));
}

}  // namespace
}  // namespace rl::test
