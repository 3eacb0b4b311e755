#pragma once

#include "core/image/tone.h"
#include "core/tensor/volumes/patches.h"
#include "ui/document/record_list.h"

namespace rl::ui {

/// How the user has chosen to look at the pictures. None of it is an edit. Classes go by the titles that are shown.
class Viewing : public QObject {
  Q_OBJECT

 public:
  Viewing(const DatasetModel& data, const Analysis& analysis, const RecordList& list);

  const QSet<QString>& hidden() const { return hidden_; }
  const QSet<QString>& locked() const { return locked_; }
  /// Those that the filter rules out, if it leaves any with boxes.
  const QSet<QString>& dimmed() const { return dimmed_; }
  bool canSelect(const QString& title) const { return !hidden_.contains(title) && !locked_.contains(title); }
  void setHidden(const ClassCount& each, bool hidden);
  void setLocked(const ClassCount& each, bool locked);
  void showAlone(const ClassCount& each);
  void showAll();

  const Tone& tone() const { return tone_; }
  void setTone(const Tone& tone);

  /// Those of the patch preview, while it is open.
  std::optional<PatchOptions> patches;

 Q_SIGNALS:
  void changed();

 private:
  void dimByFilter();

  const Analysis& analysis_;
  const RecordList& list_;
  std::vector<std::string> inputs_;  // of the dataset that all this is for
  QSet<QString> hidden_;
  QSet<QString> locked_;
  QSet<QString> dimmed_;
  Tone tone_;
};

}  // namespace rl::ui
