#pragma once

#include <QHash>
#include <QTreeWidget>

#include "ui/document/current_record.h"

namespace rl::ui {

/// What a row of the FeatureTree stands for.
struct FeatureTarget {
  std::string key;
  bool inLists = false;
  std::optional<std::size_t> step;
  std::optional<std::size_t> index;  ///< of a value; 0 on the row of a feature that has just one
  bool isValueRow = false;
  bool isTensor = false;  ///< the value is a TensorProto
  FeatureKind kind = FeatureKind::None;
  std::size_t count = 0;  ///< of the feature's values, or of the list's steps
  std::optional<QString> editableText;

  bool isWholeList() const { return inLists && !step; }
};

/// Every feature of the current record, grouped by the folders in their keys. Values are edited in place.
class FeatureTree : public QTreeWidget {
  Q_OBJECT

 public:
  explicit FeatureTree(CurrentRecord& record);

  std::optional<FeatureTarget> currentTarget() const;

 Q_SIGNALS:
  void valuesRequested();
  void tensorRequested();

 protected:
  void keyPressEvent(QKeyEvent* event) override;

 private:
  class Item;
  class ValueDelegate;

  void refill();
  Item* addKey(const std::string& key, bool inLists);
  void describe(Item& item, const FeatureDetail& feature);
  void addChildren(Item& item);
  void restoreState(QTreeWidgetItem* parent, const QString& current);
  void activate();
  void setValue(const FeatureTarget& target, const QString& text);

  CurrentRecord& record_;
  RecordId shown_;  // an editor that is closed by moving on still belongs to this one
  QHash<QString, int> folderSizes_;
  QHash<QString, Item*> folders_;
  QHash<QString, bool> expanded_;  // by path; kept from record to record
};

}  // namespace rl::ui
