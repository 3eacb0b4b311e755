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

template <typename T>
Result<> outcomeOf(const Result<T>& result) {
  return result ? Result<>() : Failure(result.error());
}

}  // namespace

SpecDocument::SpecDocument(Document& document, RecordList& list) : document_(document), list_(list) {
  connect(&document, &Document::replaced, this, [this] {
    worker_.abandon();
    enter({});  // a spec that was edited and not saved is still there to undo to
    const bool reopened = document_.isOpen() && document_.dataset().options.inputs == editedFor_;
    if (reopened && canUndo() && earlier_.back().spec == unsaved_) undo();
    untouched_ = !state_.spec;
    Q_EMIT changed();
  });
  connect(&document, &Document::sourceChanged, this, [this] {
    if (!report_ || checked_ == document_.source()) return;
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
  document_.setSpecFailures(nullptr);
  Q_EMIT said(Severity::Note, {});
}

bool SpecDocument::succeeded(const Result<>& outcome) {
  if (!outcome && !outcome.error().cancelled()) Q_EMIT said(Severity::Error, sentence(outcome.error()));
  return outcome.has_value();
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
  editedFor_ = document_.dataset().options.inputs;
}

void SpecDocument::infer() {
  untouched_ = false;
  worker_.run(
      [source = document_.source()](Job& job) -> Result<State> {
        RL_ASSIGN(const FeatureSurvey survey, surveyRecords(*source, nullptr, job));
        RL_ASSIGN(Spec inferred, inferSpec(survey, *source));
        const auto spec = std::make_shared<Spec>(std::move(inferred));
        return State{spec, spec, tr("Inferred")};
      },
      [this](Result<State> state) {
        if (succeeded(outcomeOf(state))) enter(std::move(*state));
      });
}

void SpecDocument::load(const Location& path) {
  untouched_ = false;
  worker_.run([path](Job&) { return loadSpec(path); },
              [this, path](Result<Spec> loaded) {
                if (!succeeded(outcomeOf(loaded))) return;
                const auto spec = std::make_shared<Spec>(std::move(*loaded));
                enter({spec, spec, shown(path.filename().text())});
              });
}

void SpecDocument::save(const Location& path) {
  worker_.run([spec = spec(), path,
               dataset = document_.source()->sharedDataset()](Job&) { return saveSpec(*spec, path, *dataset); },
              [this, path, spec = spec()](const Result<>& saved) {
                if (!succeeded(saved)) return;
                if (spec == unsaved_) unsaved_.reset();
                if (spec == state_.spec) state_ = {spec, spec, shown(path.filename().text())};
                Q_EMIT changed();
                Q_EMIT said(Severity::Note, tr("Saved to %1").arg(qs(displayPath(path))));
              });
}

void SpecDocument::copyPython() {
  worker_.run(
      [spec = spec(), source = document_.source()](Job& job) -> Result<std::string> {
        RL_ASSIGN(const FeatureSurvey survey, surveyRecords(*source, nullptr, job));
        return pythonReader(spec.get(), survey, *source);
      },
      [this, edited = !document_.source()->steps().empty()](const Result<std::string>& code) {
        if (!succeeded(outcomeOf(code))) return;
        QGuiApplication::clipboard()->setText(qs(*code));
        const QString copied = tr("Copied %1 lines of Python.").arg(std::ranges::count(*code, '\n'));
        edited ? Q_EMIT said(Severity::Warning,
                             tr("%1 It reads the files as they are, without your edits: export first.").arg(copied))
               : Q_EMIT said(Severity::Note, copied);
      });
}

void SpecDocument::checkAll() {
  worker_.run([spec = spec(), source = document_.source()](Job& job) { return checkRecords(*spec, *source, job); },
              [this, spec = spec(), source = document_.source()](Result<SpecReport> report) {
                if (!succeeded(outcomeOf(report))) return;
                if (spec != state_.spec || source != document_.source())
                  return Q_EMIT said(Severity::Warning,
                                     tr("The spec or the records changed during the check. Check again."));
                report_ = std::move(*report);
                checked_ = source;
                document_.setSpecFailures(std::make_shared<RecordSet>(report_->failures));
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
