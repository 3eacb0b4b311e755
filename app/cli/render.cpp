#include "core/report/render.h"

#include "app/cli/dataset_command.h"
#include "core/dataset/catalog/statistics.h"

namespace rl::cli {
namespace {

class RenderCommand final : public DatasetCommand {
 public:
  explicit RenderCommand(CLI::App& app) : DatasetCommand(app, Where::Taken) {
    app.add_option("-o,--output", options_.folder, "A folder that is absent or empty")->type_name("DIR")->required();
    addNumber(app, "--size", options_.size, 1, kLargestRenderSize, "The longer side of each picture")->type_name("PX");
    addNumber(app, "--limit", limit_, 0, kAnyCount, "At most this many records");
    app.add_flag("--sheet", options_.sheets, "Contact sheets of 30 records instead of a file for each");
    app.add_flag("--force", options_.force, "Replace a folder that holds only earlier output");
  }

  bool drawsText() const override { return true; }

  Result<ExitStatus> run(Console& console) override {
    RL_ASSIGN(const OpenedDataset opened, open(console));
    RL_ASSIGN(const Statistics statistics, scanStatistics(opened.source(), nullptr, nullptr, console.job()));
    RL_ASSIGN(const RecordSet dropped, findDropped(opened.source(), nullptr, console.job()));
    statistics.addColoursTo(options_.colours);
    opened.history.addColoursTo(options_.colours);
    options_.predictions = opened.shown();
    for (RecordId id; id.value < opened.dataset().index.size() && options_.records.size() != limit_; ++id) {
      if (opened.selects(id) && !dropped.contains(id)) options_.records.push_back(id);
    }
    RL_ASSIGN(const RenderReport report, renderRecords(opened.source(), options_, console.job()));
    for (const std::string& problem : report.problems) console.report(Severity::Error, problem);
    if (wantsJson()) {
      Json files = Json::array();
      for (const Location& name : report.files) files.push_back((options_.folder / name).text());
      console.printJson(
          {{"records", options_.records.size()}, {"files", std::move(files)}, {"problems", report.problems}});
    } else {
      console.print("Drew {} into {} in {}", countOf(options_.records.size(), "record"),
                    countOf(report.files.size(), "file"), displayPath(options_.folder));
    }
    return console.status();
  }

 private:
  std::optional<std::size_t> limit_;
  RenderOptions options_;
};

}  // namespace

const CommandKind kRenderCommand{"render", "Draw records with their boxes into JPEG files", makeCommand<RenderCommand>};

}  // namespace rl::cli
