#include "app/cli/dataset_command.h"
#include "core/spec/infer_spec.h"
#include "core/spec/python/python_reader.h"
#include "core/spec/spec_file.h"

namespace rl::cli {
namespace {

class SpecCommand final : public DatasetCommand {
 public:
  explicit SpecCommand(CLI::App& app) : DatasetCommand(app, Where::Taken) {
    CLI::Option* python = app.add_flag("--python", python_, "Print the Python that reads the dataset with tf.io");
    app.add_option("--spec", specFile_, "Write the Python for this spec, and not for an inferred one")
        ->type_name("FILE")
        ->needs(python);
  }

  Result<ExitStatus> run(Console& console) override {
    std::optional<Spec> spec;
    if (specFile_) {
      RL_ASSIGN(spec, loadSpec(*specFile_));
    }
    RL_ASSIGN(const OpenedDataset opened, open(console));
    RL_ASSIGN(const FeatureSurvey survey, surveyRecords(opened.source(), opened.selection(), console.job()));
    if (!spec && (!python_ || opened.dataset().payloadKind != PayloadKind::Other)) {
      RL_ASSIGN(spec, inferSpec(survey, opened.source()));
    }
    if (!python_) {
      console.print(specToText(*spec));
      return console.status();
    }
    if (opened.only) console.report(Severity::Note, "the Python reads every record, whatever --where selects");
    RL_ASSIGN(std::string code, pythonReader(spec ? &*spec : nullptr, survey, opened.source()));
    wantsJson() ? console.printJson({{"python", code}}) : console.print(trimmed(code));
    return console.status();
  }

 private:
  bool python_ = false;
  std::optional<std::string> specFile_;
};

}  // namespace

const CommandKind kSpecCommand{"spec", "Infer a parsing spec, or write the Python that reads the dataset",
                               makeCommand<SpecCommand>};

}  // namespace rl::cli
