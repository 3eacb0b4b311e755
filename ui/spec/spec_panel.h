#pragma once

#include <QAction>
#include <QWidget>

#include "ui/document/current_record.h"
#include "ui/spec/spec_table.h"
#include "ui/spec/tensor_text.h"
#include "ui/theme/widgets.h"

namespace rl::ui {

/// The parsing spec, and what TensorFlow would make of the current record by it. Does no work while it is hidden.
class SpecPanel : public QWidget {
  Q_OBJECT

 public:
  SpecPanel(const DatasetModel& data, CurrentRecord& record, SpecDocument& spec);

  bool isSettled() const { return !spec_.task().busy() && !parser_.busy(); }

 protected:
  void showEvent(QShowEvent* event) override;
  void changeEvent(QEvent* event) override;

 private:
  struct Parsed {
    std::optional<RecordId> id;
    std::vector<TensorWords> features;
    QString failure;  // why TensorFlow would fail on the record, if it would
  };

  QAction* addCommand(const QString& name, const QString& text, const QString& tip, const std::function<void()>& run);
  QLayout* makeHeader();
  QWidget* makeSide();

  void catchUp();
  void parseCurrent();
  void showAll();
  void showVerdict();
  void showCurrentFeature();
  void enableCommands();

  void offerKinds(const QPoint& position);
  void changeKind(std::size_t index, SpecKind kind);
  void editFeature(std::size_t index, const FeatureSpec& feature);
  void addFeature();
  void removeFeature();
  void askToLoad();
  void askToSave();

  const DatasetModel& data_;
  CurrentRecord& record_;
  SpecDocument& spec_;
  Parsed parsed_;
  SpecPtr parsedBy_;  // the spec that parsed_ came from
  std::pair<Severity, QString> news_;
  Location folder_;

  QLabel* origin_ = makeReadout("specOrigin");
  NoteLabel* note_ = named(new NoteLabel, "specNote");
  QToolButton* verdict_ = makeTextButton("specVerdict");
  SpecTable* table_ = new SpecTable;
  QLabel* featureTitle_ = makeHeading({});
  TensorText* text_ = new TensorText;
  QAction* infer_ =
      addCommand("inferSpec", tr("Infer"), tr("Infer the spec again from all records"), [this] { spec_.infer(); });
  QAction* load_ = addCommand("loadSpec", tr("Load…"), tr("Load a spec file"), [this] { askToLoad(); });
  QAction* undo_ = addCommand("undoSpec", tr("Undo"), tr("Undo the last change to the spec"), [this] { spec_.undo(); });
  QAction* copyPython_ =
      addCommand("copyPython", tr("Copy Python"), tr("Copy the TensorFlow code that reads this dataset"),
                 [this] { spec_.copyPython(); });
  QAction* check_ = addCommand("checkSpec", tr("Check All Records"),
                               tr("Show the records that TensorFlow would fail on"), [this] { spec_.checkAll(); });
  QList<QAction*> onSpec_;
  QList<QAction*> onFeature_;
  Task parser_;
};

}  // namespace rl::ui
