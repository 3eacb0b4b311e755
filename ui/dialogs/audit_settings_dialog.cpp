#include <QDoubleSpinBox>
#include <QWheelEvent>

#include "core/workspace/history.h"
#include "ui/dialogs/dialogs.h"

namespace rl::ui {
namespace {

/// Shows 2 and 0.95, where a plain one would show 2.000 and 0.950; and leaves the wheel to the list that it is in.
class ThresholdBox final : public QDoubleSpinBox {
 public:
  explicit ThresholdBox(const ThresholdInfo& info) {
    setObjectName(qs(info.name));
    setAccessibleName(qs(info.meaning));
    setDecimals(6);
    setRange(info.least, info.most);
    setSingleStep(info.most <= 1 ? 0.01 : 1);
    setFixedWidth(96);
    setFocusPolicy(Qt::StrongFocus);
  }

  QString textFromValue(double value) const override {
    return locale().toString(value, 'f', QLocale::FloatingPointShortest);
  }

 protected:
  void wheelEvent(QWheelEvent* event) override { hasFocus() ? QDoubleSpinBox::wheelEvent(event) : event->ignore(); }
};

/// The profile, which checks are on, and their thresholds. They can be saved as a file for `rlens audit --settings`.
class AuditSettingsDialog final : public FormDialog {
 public:
  AuditSettingsDialog(QWidget* parent, const History& history)
      : FormDialog(parent, tr("Audit Settings"), tr("Apply")), source_(history.source) {
    for (const std::string_view name : kProfileNames.names) profile_->addItem(qs(name));
    form().addRow(tr("&Training framework"), profile_);
    auto* scroller = new QScrollArea;
    setScrolledPage(*scroller, makeChecks());
    body().addWidget(scroller, 1);
    const QString kind = tr("Audit settings (*.json)");
    addSideButton(tr("Load…"), [this, kind] {
      chooseFile(this, {tr("Load Audit Settings"), {}, kind}, [this](const Location& path) { load(path); });
    });
    addSideButton(tr("Save…"), [this, kind] {
      chooseFileToSave(this, {tr("Save Audit Settings"), "audit.json", kind},
                       [this](const Location& path) { save(path); });
    })->setObjectName("save");
    addSideButton(tr("Restore Defaults"), [this] { show({}); });
    connect(profile_, &QComboBox::currentIndexChanged, this, &AuditSettingsDialog::showProfile);
    show(history.audit);
    resize(820, 620);
  }

  AuditSettings settings() const {
    AuditSettings chosen;
    if (profile_->currentIndex() > 0) chosen.profile = static_cast<Profile>(profile_->currentIndex() - 1);
    for (const CheckInfo& each : allChecks()) chosen.off[each.check] = !checks_[each.check]->isChecked();
    for (std::size_t i = 0; i < thresholds_.size(); ++i)
      chosen.thresholds.*allThresholds()[i].value = thresholds_[i]->value();
    return chosen;
  }

 private:
  QWidget* makeChecks() {
    auto* grid = new QGridLayout;
    grid->setContentsMargins(0, 4, 8, 0);
    grid->setVerticalSpacing(7);
    grid->setColumnStretch(2, 1);
    for (const ThresholdInfo& each : allThresholds()) thresholds_.push_back(new ThresholdBox(each));
    for (const CheckInfo& each : allChecks()) {
      const int row = grid->rowCount();
      QCheckBox* on = checks_[each.check] = makeCheck(qs(each.name), qs(each.title));
      on->setToolTip(qs(each.name));
      const auto threshold = std::ranges::find(allThresholds(), each.check, &ThresholdInfo::check);
      const bool adjustable = threshold != allThresholds().end();
      QLabel* what = makeParagraph(qs(adjustable ? threshold->meaning : each.finds), "muted");
      grid->addWidget(makeSeverityMark(each.severity), row, 0);
      grid->addWidget(on, row, 1);
      grid->addWidget(what, row, 2, 1, adjustable ? 1 : 2);
      if (adjustable)
        grid->addWidget(thresholds_[static_cast<std::size_t>(threshold - allThresholds().begin())], row, 3);
    }
    return widgetWith(grid, "panel");
  }

  void show(const AuditSettings& settings) {
    profile_->setCurrentIndex(settings.profile ? static_cast<int>(*settings.profile) + 1 : 0);
    for (const CheckInfo& each : allChecks()) checks_[each.check]->setChecked(!settings.off[each.check]);
    for (std::size_t i = 0; i < thresholds_.size(); ++i)
      thresholds_[i]->setValue(settings.thresholds.*allThresholds()[i].value);
    showProfile();
  }

  void showProfile() {
    const Profile profile = settings().profile.value_or(usualProfile(source_->mainLayout()));
    for (const CheckInfo& each : allChecks()) checks_[each.check]->setEnabled(concerns(each.check, profile));
  }

  void load(const Location& path) {
    const Result<AuditSettings> read = readAuditSettings(path);
    if (read) show(*read);
    note().say(Severity::Error, read ? QString() : sentence(read.error()));
  }

  void save(const Location& path) {
    const Result<> saved =
        source_->dataset().checkNotSource(path).and_then([&] { return writeAuditSettings(path, settings()); });
    saved ? note().say(Severity::Note, tr("Saved. To use it with rlens audit, pass it as --settings."))
          : note().say(Severity::Error, sentence(saved.error()));
  }

  EditedDatasetPtr source_;
  QComboBox* profile_ =
      makeChoice("profile", {tr("Automatic (%1)").arg(qs(kProfileNames[usualProfile(source_->mainLayout())]))});
  ByCheck<QCheckBox*> checks_{};
  std::vector<QDoubleSpinBox*> thresholds_;  // in the order of allThresholds()
};

}  // namespace

void editAuditSettings(QWidget* parent, const History& history, Editor& editor) {
  auto* dialog = new AuditSettingsDialog(parent, history);
  dialog->ask([dialog, &editor] { editor.setAuditSettings(dialog->settings()); });
}

}  // namespace rl::ui
