#pragma once

#include "ui/panels/feature_tree.h"

namespace rl::ui {

/// What can be done to the row of a FeatureTree beyond typing in it, and the menu that offers it.
class FeatureCommands : public QObject {
  Q_OBJECT

 public:
  FeatureCommands(CurrentRecord& record, FeatureTree& tree);

  void add();
  void editValues();
  void openAsTensor();
  void rename();
  /// The value, or else the whole feature.
  void remove();
  void saveValue(const Location& path);
  void replaceValue(const Location& path);

 private:
  void showMenu(const QPoint& position);
  /// Reads the current row's feature in the background, and passes it to `use` there.
  template <typename Use, typename Done>
  void withFeature(const Use& use, const Done& done);

  CurrentRecord& record_;
  FeatureTree& tree_;
  Task task_;
};

}  // namespace rl::ui
