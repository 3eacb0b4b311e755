#include "core/predictions/suspects/suspects.h"

#include "core/workspace/workspace.h"
#include "core/workspace/workspace_file.h"
#include "tests/core/predictions/predicted.h"

namespace rl::test {
namespace {

Suspects suspectsOf(const std::vector<ComparedPtr>& models, const std::vector<Kept>& kept = {}) {
  Job job;
  return must(findSuspects(models, kept, nullptr, job));
}

/// "3 wrong-class 1", for those that are likely enough for the window's queue.
std::set<std::string> likelyOf(const Suspects& suspects) {
  std::set<std::string> lines;
  for (const Suspect& each : suspects.list) {
    const std::string object = each.object ? fmt::format(" {}", *each.object) : "";
    if (each.isLikely()) lines.insert(fmt::format("{} {}{}", each.record.value, kSuspectKindNames[each.kind], object));
  }
  return lines;
}

/// The model never scores above 0.6, so no fixed confidence would find these.
class OneOfEachMistake : public testing::Test {
 protected:
  OneOfEachMistake() {
    PlantedBox& wrong = data.labels[3][1];
    wrong.text = PredictedDataset::kNames.at(static_cast<std::size_t>(wrong.id % 3));
    wrong.id = wrong.id % 3 + 1;
    data.labels[7].erase(data.labels[7].begin());
    Box& loose = data.labels[11][2].box;
    loose = {loose.xmin + 0.03F, loose.ymin - 0.01F, loose.xmax + 0.04F, loose.ymax + 0.03F};
    data.labels[15].push_back({{0.44F, 0.44F, 0.55F, 0.55F}});
  }

  PredictedDataset data{150};
  const std::vector<PlantedBox> truthOf3 = data.labels[3];  // before the constructor spoils it
  const std::set<std::string> planted{"3 wrong-class 1", "7 missing-box", "11 loose-box 2", "15 spurious-box 4"};
};

TEST_F(OneOfEachMistake, TheyComeFirstWithTheirSuggestions) {
  const Suspects suspects = suspectsOf({data.compared()});
  EXPECT_EQ(likelyOf(suspects), planted);
  EXPECT_THAT(suspects.warnings, IsEmpty());
  EXPECT_TRUE(std::ranges::is_sorted(suspects.list, std::greater(), &Suspect::chance));
  const auto on = [&](int record) { return *std::ranges::find(suspects.list, RecordId(record), &Suspect::record); };
  EXPECT_EQ(on(3).suggestedLabel, truthOf3[1].text);
  EXPECT_EQ(on(3).suggestedBox, truthOf3[1].box);
  EXPECT_GT(iouOf(on(7).suggestedBox, data.guesses[28].box), 0.999);
  EXPECT_GT(iouOf(on(11).suggestedBox, data.guesses[46].box), 0.999);
}

TEST_F(OneOfEachMistake, AMalformedBoxIsLeftToTheAudit) {
  Box& inverted = data.labels[20][0].box;
  std::swap(inverted.xmin, inverted.xmax);
  data.labels[21][0].box = {10, 20, 90, 80};
  EXPECT_EQ(likelyOf(suspectsOf({data.compared()})), planted);
}

TEST_F(OneOfEachMistake, TheScaleOfTheScoresDoesNotMatter) {
  for (const auto& [factor, shift] : {std::pair(100.0, 0.0), {0.01, 0.0}, {20.0, -10.0}}) {
    const fs::path path = data.writeCoco([factor = factor, shift = shift](const auto& each, Json& json) {
      json["score"] = each.score * factor + shift;
    });
    EXPECT_EQ(likelyOf(suspectsOf({must(tryCompare(data.with(), path))})), planted) << factor;
  }
}

TEST_F(OneOfEachMistake, TwoModelsAskEachQuestionOnce) {
  const Suspects once = suspectsOf({data.compared()});
  const Suspects twice = suspectsOf({data.compared(), data.compared()});
  ASSERT_EQ(twice.list.size(), once.list.size());
  EXPECT_DOUBLE_EQ(twice.list.front().chance, once.list.front().chance);
}

TEST_F(OneOfEachMistake, WhatIsKeptIsRememberedThroughOtherEdits) {
  const ComparedPtr unedited = data.compared();
  const DatasetPtr dataset = unedited->source->sharedDataset();
  const Location results = unedited->predictions->path;
  Job job;
  std::vector<Kept> kept;
  const Suspects suspects = suspectsOf({unedited});
  for (const Suspect& each : suspects.list) {
    if (each.isLikely()) kept.push_back(each.kept());
  }
  {
    const auto workspace = must(Workspace::open(dataset, data.folder / "journals", job));
    must(workspace->listPredictions(results, true));
    must(workspace->keep(kept, true));
    must(workspace->keep({*std::ranges::find(kept, RecordId(11), &Kept::record)}, false));
    must(workspace->apply({op::Relabel{{"cat"}, "lion"}}, {}, job));
    must(workspace->apply(editOf(RecordId(15), op::DeleteObject{0}), {}, job));
    must(writeWorkspaceFile(data.folder / "work.rlens", workspace->history()));
  }
  EXPECT_THAT(bytesOf(data.folder / "work.rlens"), Not(HasSubstr(data.folder.path().string())));

  for (const History& history : {must(Workspace::open(dataset, data.folder / "journals", job))->history(),
                                 must(readWorkspaceFile(data.folder / "work.rlens", dataset, job)).history}) {
    ASSERT_THAT(history.predictions, ElementsAre(results));
    EXPECT_EQ(likelyOf(suspectsOf({must(tryCompare(history.source, results))}, *history.kept)),
              (std::set<std::string>{"11 loose-box 2", "15 missing-box"}));
  }
}

TEST(Suspects, CleanLabelsGetNoneThatIsLikely) {
  for (const std::size_t records : {1U, 2U, 60U})
    EXPECT_THAT(likelyOf(suspectsOf({PredictedDataset(records).compared()})), IsEmpty());
}

TEST(Suspects, AModelThatSeesNothingAccusesNoLabel) {
  PredictedDataset data(60);
  for (PredictedDataset::Guess& each : data.guesses) each.box = {0.47F, 0.47F, 0.5F, 0.5F};
  const Suspects suspects = suspectsOf({data.compared()});
  for (const Suspect& each : suspects.list) EXPECT_TRUE(each.chance > 0 && each.chance < 0.5) << each.chance;
}

TEST(Suspects, PredictionsThatRepeatTheLabelsAreSaidToBeLearnt) {
  PredictedDataset data;
  for (std::size_t i = 0; i < data.guesses.size(); ++i) data.guesses[i].box = data.labels[i / 4][i % 4].box;
  EXPECT_THAT(suspectsOf({data.compared()}).warnings, ElementsAre(HasSubstr("may have learnt their mistakes")));
}

}  // namespace
}  // namespace rl::test
