#include "ui/tensor/format_fields.h"

#include "core/tensor/features/guess.h"

namespace rl::ui {

FormatOutcome outcomeOf(const TensorPlace& place, const TensorFormat& asked, const Result<FeatureTensor>& read) {
  TensorFormat flat = asked;
  flat.shape = {kUnknownSize};
  const Result<FeatureTensor> values = read ? read : readTensor(place, flat);
  FormatOutcome outcome{values ? values->format : asked};
  if (read) outcome.shape = read->tensor.shape();
  if (values) outcome.format.dtype = values->tensor.values.dtype();
  if (!values || values->tensor.isRagged()) return outcome;
  if (read && read->format.encoding == TensorEncoding::Serialized && asked.shape.empty() && !read->isShapeless())
    return outcome;
  for (ShapeCandidate& candidate : shapeCandidates(values->tensor.values))
    outcome.candidates.push_back(std::move(candidate.shape));
  return outcome;
}

FormatFields::FormatFields() {
  for (const std::string_view name : kDTypeNames.names) dtype_->addItem(qs(name));
  shape_->setEditable(true);
  shape_->setInsertPolicy(QComboBox::NoInsert);
  shape_->setCompleter(nullptr);
  shape_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  shape_->setMinimumContentsLength(9);
  shape_->lineEdit()->setPlaceholderText(tr("Shape"));
  setLayout(hbox({dtype_, order_, {shape_, 1}}, 6));
  setFocusProxy(dtype_);
  connect(dtype_, &QComboBox::activated, this, &FormatFields::takeElement);
  connect(order_, &QComboBox::activated, this, &FormatFields::takeElement);
  connect(shape_, &QComboBox::activated, this, &FormatFields::takeShape);
  connect(shape_->lineEdit(), &QLineEdit::editingFinished, this, &FormatFields::takeShape);
}

void FormatFields::setFormat(const TensorFormat& format) {
  format_ = format;
  shape_->lineEdit()->setModified(false);
  showOutcome({format});
}

void FormatFields::showOutcome(const FormatOutcome& outcome) {
  const TensorEncoding encoding = outcome.format.encoding;
  dtype_->setCurrentIndex(outcome.format.dtype ? static_cast<int>(*outcome.format.dtype) : -1);
  dtype_->setEnabled(encoding != TensorEncoding::Serialized);
  order_->setCurrentIndex(static_cast<int>(outcome.format.order));
  order_->setVisible(encoding == TensorEncoding::Raw || encoding == TensorEncoding::Zlib);
  if (shape_->lineEdit()->isModified()) return;
  const bool ragged = outcome.shape && std::ranges::count(*outcome.shape, kUnknownSize) > 0;
  shownShape_ = outcome.shape           ? qs(formatShape(*outcome.shape))
                : format_.shape.empty() ? ""
                                        : qs(formatShape(format_.shape));
  shape_->clear();
  for (const Shape& candidate : outcome.candidates) shape_->addItem(qs(formatShape(candidate)));
  shape_->setCurrentIndex(shape_->findText(shownShape_));
  shape_->setEditText(shownShape_);
  shape_->setEnabled(!ragged);
}

void FormatFields::takeElement() {
  if (dtype_->currentIndex() < 0) return;
  const auto dtype = static_cast<DType>(dtype_->currentIndex());
  // Bytes are text or numbers according to the type that is asked for.
  if (format_.encoding != TensorEncoding::Zlib || dtype == DType::String) format_.encoding = TensorEncoding::Auto;
  format_.dtype = dtype;
  format_.order = static_cast<ByteOrder>(order_->currentIndex());
  format_.guessed = format_.guessed && !format_.shape.empty();
  Q_EMIT edited();
}

void FormatFields::takeShape() {
  shape_->lineEdit()->setModified(false);
  if (shape_->currentText() == shownShape_) return;
  const Result<Shape> shape = parseShape(shape_->currentText().toStdString());
  if (!shape) return Q_EMIT refused(sentence(shape.error()));
  shownShape_ = shape_->currentText();
  format_.shape = *shape;
  format_.shapeKeys.clear();
  format_.guessed = false;
  Q_EMIT edited();
}

}  // namespace rl::ui
