#pragma once

#include <QObject>
#include <QStringList>

#include "core/base/job.h"
#include "core/dataset/notice.h"

/// The core's text, numbers and messages, as the window words them.
namespace rl::ui {

inline QString qs(std::string_view text) {
  return QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
}
/// For the code that lies outside any QObject.
inline QString tr(const char* text) {
  return QObject::tr(text);
}

/// Bytes from a dataset, as one safe line.
QString shown(std::string_view bytes);
QString number(std::uint64_t count);
/// "12.3k", for where there is no room for more.
QString briefNumber(std::uint64_t count);
/// "1 record", "12,345 records"
QString counted(std::uint64_t count, const QString& singular, const QString& plural);
QString recordCount(std::uint64_t count);
QString boxCount(std::uint64_t count);
/// A message from the core as a sentence: capitalised unless it starts with a path, and ended.
QString sentence(std::string_view message);
QStringList sentences(const std::vector<std::string>& messages);
/// The same, followed by its remedy in terms of the window's controls.
QString sentence(std::string_view message, Remedy remedy);
inline QString sentence(const Error& error) {
  return sentence(error.message(), error.remedy);
}
inline QString sentence(const Notice& notice) {
  return sentence(notice.message, notice.remedy);
}
/// "Indexing 64%"
QString progressText(const Job::Progress& progress);
/// Qt takes a tooltip for rich text if it looks like it, and a menu's & for a mnemonic.
QString plainTip(const QString& text);
QString plainMenuText(QString text);

}  // namespace rl::ui
