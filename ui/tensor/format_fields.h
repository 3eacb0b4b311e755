#pragma once

#include "core/tensor/features/feature_tensor.h"
#include "ui/tensor/controls.h"

namespace rl::ui {

/// How a feature came out under some format, and what else it could be.
struct FormatOutcome {
  TensorFormat format;  ///< as far as it was worked out
  std::optional<Shape> shape;
  std::vector<Shape> candidates;
};

/// Reads and measures, so not for the GUI thread. `read` is what `asked` gave.
FormatOutcome outcomeOf(const TensorPlace& place, const TensorFormat& asked, const Result<FeatureTensor>& read);

/// Fields for a tensor's dtype, byte order and shape, which offers the shapes that fit.
class FormatFields : public QWidget {
  Q_OBJECT

 public:
  FormatFields();

  /// What was set, with the user's choices over it.
  const TensorFormat& format() const { return format_; }
  void setFormat(const TensorFormat& format);
  /// Shows what the format left open, without making it part of the format.
  void showOutcome(const FormatOutcome& outcome);

 Q_SIGNALS:
  void edited();
  void refused(const QString& message);

 private:
  void takeElement();
  void takeShape();

  TensorFormat format_;
  QString shownShape_;
  QComboBox* dtype_ = makeBarChoice("dtype", tr("Type of the values"));
  QComboBox* order_ = makeBarChoice("byteOrder", tr("Byte order"), {tr("Little-endian"), tr("Big-endian")});
  QComboBox* shape_ = makeBarChoice("tensorShape", tr("Shape: type one, or choose among those that fit"));
};

}  // namespace rl::ui
