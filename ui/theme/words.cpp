#include "ui/theme/words.h"

#include <QTextDocument>

namespace rl::ui {

QString shown(std::string_view bytes) {
  return qs(printable(bytes, 400));
}

QString number(std::uint64_t count) {
  return qs(formatCount(count));
}

QString briefNumber(std::uint64_t count) {
  const auto value = static_cast<double>(count);
  return value >= 999'500 ? QString::number(value / 1e6, 'g', 3) + 'M'
         : value >= 1e4   ? QString::number(value / 1e3, 'g', 3) + 'k'
                          : number(count);
}

QString counted(std::uint64_t count, const QString& singular, const QString& plural) {
  return number(count) + ' ' + (count == 1 ? singular : plural);
}

QString recordCount(std::uint64_t count) {
  return counted(count, tr("record"), tr("records"));
}

QString boxCount(std::uint64_t count) {
  return counted(count, tr("box"), tr("boxes"));
}

QString sentence(std::string_view message) {
  QString text = qs(message);
  if (text.isEmpty()) return text;
  const QString firstWord = text.section(' ', 0, 0);
  if (std::ranges::all_of(firstWord, [](QChar c) { return c.isLetter(); })) text[0] = text[0].toUpper();
  return text.endsWith('.') || text.endsWith('?') ? text : text + '.';
}

QStringList sentences(const std::vector<std::string>& messages) {
  QStringList lines;
  for (const std::string& message : messages) lines << sentence(message);
  return lines;
}

/// A control has the same name in each dialog that can meet the error.
QString sentence(std::string_view message, Remedy remedy) {
  const auto with = [&](const QString& advice) { return sentence(message) + ' ' + advice; };
  switch (remedy) {
    case Remedy::None: break;
    case Remedy::SkipDamaged: return with(tr("To skip what is damaged and keep the rest, tick “Skip damaged data”."));
    case Remedy::MergeLabels: return with(tr("To combine them, tick “Merge label maps by class name”."));
    case Remedy::ChooseImages: return with(tr("Set “Image folder” to where the images are."));
    case Remedy::ChooseLabelMap: return with(tr("Choose a file under “Label map”."));
    case Remedy::ChooseFormat: return with(tr("Choose one under “Format”."));
    case Remedy::Uncompress: return with(tr("Set “Compression” to None."));
    case Remedy::AddPredictions: return with(tr("Choose File > Add Predictions."));
    case Remedy::OmitMasks: return with(tr("To go on, untick “Include masks”."));
  }
  return sentence(message);
}

QString progressText(const Job::Progress& progress) {
  return qs(progress.stage) + QString(" %1%").arg(qRound(progress.fraction * 100));
}

QString plainTip(const QString& text) {
  return text.isEmpty() ? text
                        : Qt::convertFromPlainText(text, text.size() > 80 ? Qt::WhiteSpaceNormal : Qt::WhiteSpacePre);
}

QString plainMenuText(QString text) {
  return text.replace('&', "&&");
}

}  // namespace rl::ui
