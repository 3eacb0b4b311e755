#include "ui/spec/spec_panel.h"

#include <QActionGroup>
#include <QMenu>
#include <QSplitter>

#include "ui/spec/spec_feature_dialog.h"
#include "ui/theme/theme.h"

namespace rl::ui {
namespace {

/// `feature` with only those of its fields that `kind` has a use for.
FeatureSpec withKind(const FeatureSpec& feature, SpecKind kind) {
  if (kind == feature.kind) return feature;
  FeatureSpec changed{.name = feature.name, .inLists = feature.inLists, .kind = kind, .dtype = feature.dtype};
  if (changed.hasShape() && feature.hasShape()) changed.shape = feature.shape;
  if (kind == SpecKind::Sparse) changed.valueKey = feature.keyOfValues();
  changed.validate = kind == SpecKind::Ragged;
  return changed;
}

}  // namespace

SpecPanel::SpecPanel(const DatasetModel& data, CurrentRecord& record, SpecDocument& spec)
    : data_(data), record_(record), spec_(spec) {
  auto* halves = new QSplitter;
  halves->setChildrenCollapsible(false);
  halves->setHandleWidth(10);
  halves->setMinimumHeight(52);  // less than its parts ask for, or the window outgrows a small screen
  halves->setStyleSheet("QSplitter::handle { background: transparent; }");
  halves->addWidget(table_);
  halves->addWidget(makeSide());
  halves->setStretchFactor(0, 7);
  halves->setStretchFactor(1, 3);
  halves->setSizes({7200, 2800});
  setLayout(vbox({makeHeader(), {halves, 1}, note_}, 6));

  connect(&spec_, &SpecDocument::changed, this, [this] {
    if (parsedBy_ != spec_.spec()) parsed_ = {};
    parseCurrent();
    showAll();
  });
  connect(&spec_, &SpecDocument::said, this, [this](Severity severity, const QString& text) {
    news_ = {severity, text};
    showVerdict();
  });
  connect(&spec.task(), &Task::busyChanged, this, &SpecPanel::enableCommands);
  connect(&data, &DatasetModel::settled, this, &SpecPanel::catchUp);
  connect(&data, &DatasetModel::completed, this, &SpecPanel::catchUp);
  connect(&record, &CurrentRecord::changed, this, [this] {
    if (spec_.spec()) news_ = {};
    parseCurrent();
  });
  connect(table_, &QTreeWidget::currentItemChanged, this, &SpecPanel::showCurrentFeature);
  connect(table_, &SpecTable::menuRequested, this, &SpecPanel::offerKinds);
  connect(table_, &SpecTable::undoRequested, &spec_, &SpecDocument::undo);
  connect(table_, &SpecTable::removeRequested, this, &SpecPanel::removeFeature);
  connect(table_, &SpecTable::editRequested, this, [this] {
    if (const auto index = table_->currentFeature()) editFeature(*index, spec_.spec()->features[*index]);
  });
  showAll();
}

QAction* SpecPanel::addCommand(const QString& name, const QString& text, const QString& tip,
                               const std::function<void()>& run) {
  auto* action = new QAction(text, this);
  action->setObjectName(name);
  action->setToolTip(tip);
  connect(action, &QAction::triggered, this, run);
  return action;
}

QLayout* SpecPanel::makeHeader() {
  QAction* add = addCommand("addToSpec", tr("Add…"), tr("Add a feature to the spec"), [this] { addFeature(); });
  QAction* save =
      addCommand("saveSpec", tr("Save…"), tr("Save the spec as a file for rlens parse"), [this] { askToSave(); });
  onSpec_ = {add, save};
  connect(verdict_, &QToolButton::clicked, this, [this] {
    if (spec_.report() && !spec_.report()->failures.empty()) spec_.showFailures();
  });

  QBoxLayout* commands = hbox({});
  for (QAction* action : {undo_, add, infer_, load_, save}) commands->addWidget(makeButton(action, "quiet"));
  QLayout* title = hbox({makeHeading(tr("Parsing spec")), gap(8), {origin_, 1}, verdict_, gap(8)});
  return hbox({{title, 1}, commands, gap(6), makeButton(copyPython_), gap(4), makeButton(check_)}, 2, {6, 0, 0, 0});
}

QWidget* SpecPanel::makeSide() {
  QAction* edit =
      addCommand("editInSpec", tr("Edit…"), tr("Change this feature's kind, type, shape or default (Enter)"),
                 [this] { Q_EMIT table_->editRequested(); });
  QAction* remove = addCommand("removeFromSpec", tr("Remove"), tr("Leave this feature out of the spec (Del)"),
                               [this] { removeFeature(); });
  onFeature_ = {edit, remove};
  QLayout* header = hbox({{featureTitle_, 1}, makeButton(edit, "quiet"), makeButton(remove, "quiet")}, 2);
  return widgetWith(vbox({header, text_}, 4));
}

void SpecPanel::showEvent(QShowEvent* /*event*/) {
  catchUp();
  parseCurrent();
}

void SpecPanel::changeEvent(QEvent* event) {
  QWidget::changeEvent(event);
  if (event->type() == QEvent::PaletteChange) showVerdict();  // which takes its colour from the theme
}

void SpecPanel::catchUp() {
  if (isVisible() && data_.isComplete() && !data_.changesPending() && spec_.isUntouched()) spec_.infer();
  enableCommands();
}

void SpecPanel::parseCurrent() {
  parser_.drop();
  if (!isVisible()) return;
  if (!spec_.spec() || !data_.isOpen() || !record_.detail()) {
    parsed_ = {};
    return showAll();
  }
  parser_.run([spec = spec_.spec(), source = record_.source(),
               id = record_.detail()->id] { return parseForShow(*spec, *source, id); },
              [this, id = record_.detail()->id](const Result<std::vector<TensorWords>>& tensors) {
                const bool another = parsed_.id != id;
                const bool sameSpec = std::exchange(parsedBy_, spec_.spec()) == spec_.spec();
                parsed_ = tensors ? Parsed{id, *tensors} : Parsed{id, {}, sentence(tensors.error())};
                const auto fails = [](const TensorWords& words) { return !words.error.isEmpty(); };
                if (const auto cause = std::ranges::find_if(parsed_.features, fails); cause != parsed_.features.end()) {
                  parsed_.failure = cause->error;
                  // On stepping to a record that fails, go to the cause.
                  if (another && sameSpec && !fails(parsed_.features[table_->currentFeature().value_or(0)]))
                    table_->setCurrentFeature(static_cast<std::size_t>(cause - parsed_.features.begin()));
                }
                showAll();
              });
}

void SpecPanel::showAll() {
  table_->show(spec_.spec().get(), parsed_.features, spec_.report() ? &*spec_.report() : nullptr);
  showCurrentFeature();
  showVerdict();
  enableCommands();
}

void SpecPanel::showVerdict() {
  const std::optional<SpecReport>& report = spec_.report();
  verdict_->setVisible(report.has_value());
  if (report) {
    const QString all = recordCount(report->checked);
    const bool passed = report->failures.empty();
    verdict_->setText(
        passed ? tr("✓ No failure in %1").arg(all)
               : tr("%1 %2 of %3 would fail").arg(severityMark(Severity::Error), number(report->failures.size()), all));
    verdict_->setToolTip(passed ? QString() : tr("Show them"));
    verdict_->setStyleSheet(
        QString("QToolButton { color: %1; }").arg((passed ? colours().success : colours().error).name()));
  }
  if (!news_.second.isEmpty() || parsed_.failure.isEmpty()) return note_->say(news_.first, news_.second);
  note_->say(Severity::Error,
             tr("TensorFlow would fail on record %1. %2").arg(number(parsed_.id->value), parsed_.failure));
}

void SpecPanel::showCurrentFeature() {
  const auto index = table_->currentFeature();
  featureTitle_->setText(parsed_.id ? tr("In record %1").arg(number(parsed_.id->value)) : QString());
  if (!index || !spec_.spec() || *index >= spec_.spec()->features.size()) return text_->setWords({});
  const FeatureSpec& feature = spec_.spec()->features[*index];
  const QString className = qs(kSpecClassNames[feature.kind]);
  text_->setWords(*index < parsed_.features.size() ? parsed_.features[*index] : TensorWords(),
                  feature.reason.empty() ? className : tr("%1: %2.").arg(className, shown(feature.reason)));
}

void SpecPanel::enableCommands() {
  const bool ready = data_.isComplete() && !spec_.task().busy();
  const bool opaque = ready && data_.dataset().payloadKind == PayloadKind::Other;
  for (QAction* action : onSpec_ + onFeature_) action->setEnabled(spec_.spec() != nullptr);
  undo_->setEnabled(spec_.canUndo());
  infer_->setEnabled(ready);
  load_->setEnabled(data_.isOpen());
  copyPython_->setEnabled(ready && (spec_.spec() || opaque));
  check_->setEnabled(ready && spec_.spec());
  origin_->setText(spec_.spec() ? spec_.origin() : ready ? QString() : tr("Reading the records…"));
}

void SpecPanel::offerKinds(const QPoint& position) {
  const std::size_t index = table_->currentFeature().value();
  const FeatureSpec& feature = spec_.spec()->features[index];
  QMenu* menu = makePopupMenu(this);
  menu->setToolTipsVisible(true);
  connect(&spec_, &SpecDocument::changed, menu, &QWidget::close);
  auto* kinds = new QActionGroup(menu);
  for (const SpecKind kind : spec_.spec()->kindsAllowed(feature.inLists)) {
    QAction* action = menu->addAction(wordsForKind(kind).title + '\t' + qs(kSpecClassNames[kind]), this,
                                      [this, index, kind] { changeKind(index, kind); });
    action->setToolTip(wordsForKind(kind, feature.inLists).explanation);
    action->setCheckable(true);
    action->setChecked(kind == feature.kind);
    kinds->addAction(action);
  }
  menu->setActiveAction(kinds->checkedAction());
  menu->addSeparator();
  menu->addActions(onFeature_);
  menu->popup(position);
}

void SpecPanel::changeKind(std::size_t index, SpecKind kind) {
  const FeatureSpec& now = spec_.spec()->features[index];
  const FeatureSpec* original = spec_.original(now);
  const FeatureSpec changed = original && original->kind == kind && now.kind != kind ? *original : withKind(now, kind);
  // A change that needs more to be said, as a sparse feature always does, goes on in the dialog.
  Result<Spec> spec = spec_.with(index, changed);
  spec ? spec_.set(std::move(*spec)) : editFeature(index, changed);
}

void SpecPanel::editFeature(std::size_t index, const FeatureSpec& feature) {
  editSpecFeature(window(), spec_, index, feature, record_, data_.featureKeys(),
                  [this, index] { table_->setCurrentFeature(index); });
}

void SpecPanel::addFeature() {
  FeatureSpec feature{.kind = SpecKind::VarLen};
  for (const FeatureKey& key : data_.dataset().sampledKeys) {
    const auto reads = [&](const FeatureSpec& each) {
      return each.inLists == key.inLists && each.keyOfValues() == key.key;
    };
    if (key.kind == FeatureKind::None || (key.inLists && !spec_.spec()->sequence) ||
        std::ranges::any_of(spec_.spec()->features, reads))
      continue;
    feature = {.name = key.key, .inLists = key.inLists, .kind = SpecKind::VarLen, .dtype = key.kind};
    break;
  }
  editFeature(spec_.spec()->features.size(), feature);
}

void SpecPanel::removeFeature() {
  Result<Spec> spec = spec_.with(table_->currentFeature().value(), std::nullopt);
  if (spec) return spec_.set(std::move(*spec));
  news_ = {Severity::Warning, tr("A spec needs at least one feature.")};
  showVerdict();
}

void SpecPanel::askToLoad() {
  chooseFile(this, {tr("Load Spec"), qs(folder_.text()), tr("Specs (*.json)")}, [this](const Location& path) {
    folder_ = path.parent();
    spec_.load(path);
  });
}

void SpecPanel::askToSave() {
  const Location start = (folder_.empty() ? data_.dataset().root : folder_) / "spec.json";
  chooseFileToSave(this, {tr("Save Spec"), qs(start.text()), tr("Specs (*.json)")}, [this](const Location& path) {
    folder_ = path.parent();
    spec_.save(path);
  });
}

}  // namespace rl::ui
