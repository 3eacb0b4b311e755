#pragma once

#include "ui/panels/inspector.h"
#include "ui/window/commands.h"

namespace rl::ui {

/// The Edit and Record menus: works out what each action means for the focus and selection of the moment.
class EditCommands : public Commands {
  Q_OBJECT

 public:
  EditCommands(const WindowParts& parts, Inspector& inspector);

  void showClassMenu(const std::string& title, const QPoint& globalPosition);

 private:
  using Labeller = std::function<void(const std::string&)>;

  void connectRecordActions();
  void connectObjectActions();

  /// The selected object, or the record's only one.
  const Overlay::Object* targetObject() const;
  /// What giving a class would do just now; empty after telling the user why it would do nothing.
  Labeller labeller();
  QObject* pickClass(const QString& current, const QPoint& position, const Labeller& give);
  void step(int direction);
  /// For the boxes that are selected in the Objects view.
  void editCrops(Op op);
  void relabel();
  void setImageLabel(std::size_t index, const QPoint& position);
  void addDrawnBox(const ExactBox& box);
  void remove();
  void dropOrRestore();
  void review(bool asReviewed);
  void goTo();
  /// The selection in a view of many, or the records of the selected crops; else the record on show.
  RecordSet targetRecords() const;

  Inspector& inspector_;
  QString lastClass_;
};

}  // namespace rl::ui
