#include "ui/dialogs/values_field.h"

#include <QRegularExpression>

#include "core/example/value_text.h"
#include "ui/dialogs/form_dialog.h"
#include "ui/theme/theme.h"

namespace rl::ui {

ValuesField::ValuesField() {
  text_->setPlaceholderText(tr("One value per line"));
  text_->setFont(monoFont());
  text_->setTabChangesFocus(true);
  text_->setMinimumHeight(54);
  setLayout(vbox({kind_, text_}));
  setFocusProxy(text_);
}

Result<FeatureValues> ValuesField::values() const {
  static const QRegularExpression separators("[,\\s]+");
  FeatureValues values = emptyValues(chosenKind(*kind_));
  const QString text = text_->toPlainText();
  const QStringList parts = kindOf(values) == FeatureKind::Bytes ? text.split('\n', Qt::SkipEmptyParts)
                                                                 : text.split(separators, Qt::SkipEmptyParts);
  for (const QString& part : parts) RL_TRY(appendParsed(values, part.toStdString()));
  return values;
}

void ValuesField::setValues(const FeatureValues& values) {
  kind_->setCurrentIndex(std::max(0, static_cast<int>(kindOf(values)) - 1));
  const FeatureValues texts = castValues(values, FeatureKind::Bytes).value_or(BytesValues());
  text_->setPlainText(qs(join(std::get<BytesValues>(texts), "\n")));
}

bool ValuesField::canHold(const FeatureValues& values) {
  constexpr std::size_t kMostValues = 100'000;
  const auto* texts = std::get_if<BytesValues>(&values);
  // A text editor turns no-break spaces into plain ones, and line separators into line ends.
  const auto isLine = [](const std::string& text) {
    return !text.empty() && printable(text, kMostValues) == text &&
           !qs(text).contains(QRegularExpression("[\\x{a0}\\x{2028}\\x{2029}]"));
  };
  return sizeOf(values) <= kMostValues && (!texts || std::ranges::all_of(*texts, isLine));
}

QComboBox* makeKindChoice(const QString& objectName) {
  return named(makeChoice({}, {"bytes", "float", "int64"}), objectName, tr("Type"));
}

FeatureKind chosenKind(const QComboBox& choice) {
  return static_cast<FeatureKind>(choice.currentIndex() + 1);
}

}  // namespace rl::ui
