#include "ui/spec/spec_document.h"

#include <QClipboard>
#include <QGuiApplication>

#include "core/spec/infer_spec.h"
#include "core/spec/python/python_reader.h"
#include "core/spec/spec_file.h"
#include "ui/theme/widgets.h"

namespace rl::ui {
namespace {

constexpr std::string_view kFailuresFilter = "fails-spec";
constexpr std::size_t kMostEarlierSpecs = 100;

}  // namespace

SpecDocument::SpecDocument(const DatasetModel& data, Analysis& analysis, RecordList& list, const Viewing& viewing)
    : data_(data), analysis_(analysis), list_(list), viewing_(viewing) {
  connect(&task_, &Task::failed, this, [this](const Error& error) {
    if (!error.cancelled()) Q_EMIT said(Severity::Error, sentence(error));
  });
  connect(&data, &DatasetModel::replaced, this, [this] {
    task_.drop();
    enter({});  // a spec that was edited and not saved is still there to undo to
    const bool reopened = data_.isOpen() && data_.dataset().options.inputs == editedFor_;
    if (reopened && canUndo() && earlier_.back().spec == unsaved_) undo();
    untouched_ = !state_.spec;
    Q_EMIT changed();
  });
  connect(&data, &DatasetModel::sourceChanged, this, [this] {
    if (!report_ || checked_ == data_.source()) return;
    forgetReport();
    Q_EMIT changed();
  });
}

QString SpecDocument::origin() const {
  return state_.edited() ? tr("%1, edited").arg(state_.origin) : state_.origin;
}

void SpecDocument::enter(State state) {
  if (state_.spec && (state.spec || state_.edited())) earlier_.push_back(std::move(state_));
  if (earlier_.size() > kMostEarlierSpecs) earlier_.erase(earlier_.begin());
  state_ = std::move(state);
  forgetReport();
  Q_EMIT changed();
}

void SpecDocument::undo() {
  if (!canUndo()) return;
  state_ = std::move(earlier_.back());
  earlier_.pop_back();
  unsaved_ = state_.edited();
  forgetReport();
  Q_EMIT changed();
}

void SpecDocument::forgetReport() {
  report_.reset();
  checked_.reset();
  analysis_.setSpecFailures(nullptr);
  Q_EMIT said(Severity::Note, {});
}

const FeatureSpec* SpecDocument::original(const FeatureSpec& feature) const {
  return state_.original->find(feature.name, feature.inLists);
}

Result<Spec> SpecDocument::with(std::size_t index, std::optional<FeatureSpec> feature) const {
  Spec spec = *state_.spec;
  if (feature) {
    const FeatureSpec* before = original(*feature);
    feature->reason = before ? before->reason : tr("added by hand").toStdString();
    if (before && *before != *feature)
      feature->reason =
          (before->reason.empty() ? tr("changed by hand") : tr("changed by hand; was: %1").arg(qs(before->reason)))
              .toStdString();
  }
  if (index >= spec.features.size()) {
    spec.features.push_back(feature.value());
  } else if (feature) {
    spec.features[index] = std::move(*feature);
  } else {
    spec.features.erase(spec.features.begin() + static_cast<std::ptrdiff_t>(index));
  }
  RL_TRY(checkSpec(spec));
  return spec;
}

void SpecDocument::set(Spec spec) {
  if (spec == *state_.spec) return;
  enter({spec == *state_.original ? state_.original : std::make_shared<Spec>(std::move(spec)), state_.original,
         state_.origin});
  unsaved_ = state_.edited();
  editedFor_ = data_.dataset().options.inputs;
}

void SpecDocument::infer() {
  untouched_ = false;
  task_.queue(
      [source = data_.source()](Job& job) -> Result<State> {
        RL_ASSIGN(const FeatureSurvey survey, surveyRecords(*source, nullptr, job));
        RL_ASSIGN(Spec inferred, inferSpec(survey, *source));
        const auto spec = std::make_shared<Spec>(std::move(inferred));
        return State{spec, spec, tr("Inferred")};
      },
      [this](State state) { enter(std::move(state)); });
}

void SpecDocument::load(const Location& path) {
  untouched_ = false;
  task_.queue([path] { return loadSpec(path); },
              [this, path](Spec loaded) {
                const auto spec = std::make_shared<Spec>(std::move(loaded));
                enter({spec, spec, shown(path.filename().text())});
              });
}

void SpecDocument::save(const Location& path) {
  task_.queue(
      [spec = spec(), path, dataset = data_.source()->sharedDataset()] { return saveSpec(*spec, path, *dataset); },
      [this, path, spec = spec()] {
        if (spec == unsaved_) unsaved_.reset();
        if (spec == state_.spec) state_ = {spec, spec, shown(path.filename().text())};
        Q_EMIT changed();
        Q_EMIT said(Severity::Note, tr("Saved to %1").arg(qs(displayPath(path))));
      });
}

void SpecDocument::copyPython() {
  task_.queue(
      [spec = spec(), source = data_.source(), patches = viewing_.patches](Job& job) -> Result<std::string> {
        RL_ASSIGN(const FeatureSurvey survey, surveyRecords(*source, nullptr, job));
        return pythonReader(spec.get(), survey, *source, patches);
      },
      [this, edited = !data_.source()->steps().empty()](const std::string& code) {
        QGuiApplication::clipboard()->setText(qs(code));
        const QString copied = tr("Copied %1 lines of Python.").arg(std::ranges::count(code, '\n'));
        edited ? Q_EMIT said(Severity::Warning,
                             tr("%1 It reads the files as they are, without your edits: export first.").arg(copied))
               : Q_EMIT said(Severity::Note, copied);
      });
}

void SpecDocument::checkAll() {
  task_.queue([spec = spec(), source = data_.source()](Job& job) { return checkRecords(*spec, *source, job); },
              [this, spec = spec(), source = data_.source()](SpecReport report) {
                if (spec != state_.spec || source != data_.source())
                  return Q_EMIT said(Severity::Warning,
                                     tr("The spec or the records changed during the check. Check again."));
                report_ = std::move(report);
                checked_ = source;
                analysis_.setSpecFailures(std::make_shared<RecordSet>(report_->failures));
                if (!report_->failures.empty()) {
                  showFailures();
                } else if (list_.filter().text() == kFailuresFilter) {
                  list_.setFilter({});
                }
                Q_EMIT said(Severity::Note, {});
                Q_EMIT changed();
              });
}

void SpecDocument::showFailures() {
  list_.setFilter(Filter::parse(kFailuresFilter).value());
}

}  // namespace rl::ui
