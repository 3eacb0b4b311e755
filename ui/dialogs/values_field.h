#pragma once

#include <QComboBox>
#include <QPlainTextEdit>

#include "core/example/feature.h"
#include "ui/theme/widgets.h"

namespace rl::ui {

/// Bytes, float and int64, in the order of FeatureKind.
QComboBox* makeKindChoice(const QString& objectName);
FeatureKind chosenKind(const QComboBox& choice);

/// A feature's type and its values, typed one to a line. Numbers may also be separated by commas or spaces.
class ValuesField : public QWidget {
  Q_OBJECT

 public:
  ValuesField();

  Result<FeatureValues> values() const;
  /// `values` must pass canHold().
  void setValues(const FeatureValues& values);

  /// Whether the values would come back from the field as they are.
  static bool canHold(const FeatureValues& values);

 private:
  QComboBox* kind_ = makeKindChoice("kind");
  QPlainTextEdit* text_ = named(new QPlainTextEdit, "values", tr("Values"));
};

}  // namespace rl::ui
