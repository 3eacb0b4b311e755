#pragma once

#include <QLineEdit>

#include "ui/panels/feature_commands.h"
#include "ui/panels/finding_cards.h"
#include "ui/panels/object_list.h"
#include "ui/theme/widgets.h"

namespace rl::ui {

/// The right dock: the current record's filename, findings, labels, objects and features.
class Inspector : public QWidget {
  Q_OBJECT

 public:
  /// The two actions get buttons in the headings that they belong to.
  Inspector(CurrentRecord& record, QWidget* changes, FindingCards* findings, QAction* showOriginal, QAction* drawBox);

  FindingCards& findings() const { return *findings_; }
  ObjectList& objects() const { return *objects_; }
  FeatureTree& features() const { return *features_; }
  FeatureCommands& featureCommands() const { return *commands_; }
  void editFilename();

 Q_SIGNALS:
  /// To change the image's label at `index`, or to add one if that is past the last.
  void imageLabelRequested(std::size_t index, const QPoint& globalPosition);
  /// The keyboard should go back to the records.
  void finished();

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  void refill();
  void refillProblem();
  void refillLabels();
  void refillRemarks();
  QString factsOf(const RecordDetail& detail) const;
  void commitFilename();
  void showLabelMenu(const QPoint& position);

  CurrentRecord& record_;
  std::optional<RecordId> named_;  // the record whose filename is in the field
  std::string filenameKey_;        // in its layout
  QLabel* title_ = makeHeading({});
  QToolButton* original_;
  QLineEdit* filename_ = makeField("filename", tr("Filename"), tr("No filename"));
  QLabel* facts_ = makeParagraph({}, "muted");
  QLabel* remarks_ = named(makeParagraph({}), "remarks");
  NoteLabel* problem_ = named(new NoteLabel, "problem");
  FindingCards* findings_;
  QWidget* labelsHeading_;
  RowList* labels_ = new RowList("labels", tr("Image labels"));
  QWidget* objectsHeading_;
  ObjectList* objects_ = new ObjectList(record_);
  QWidget* featuresHeading_;
  FeatureTree* features_ = new FeatureTree(record_);
  FeatureCommands* commands_ = new FeatureCommands(record_, *features_);
};

}  // namespace rl::ui
