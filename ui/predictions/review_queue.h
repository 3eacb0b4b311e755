#pragma once

#include "core/predictions/suspects/suspects.h"
#include "ui/document/current_record.h"

namespace rl::ui {

/// The suspects in the records that pass the filter, the likeliest first, and the user's answers to them. While it is
/// active, the record of its current suspect is the list's current one, and each answer ranks the rest anew.
class ReviewQueue : public QObject {
  Q_OBJECT

 public:
  static constexpr std::size_t kRecentAnswers = 50;

  ReviewQueue(const DatasetModel& data, const Analysis& analysis, Editor& editor, RecordList& list,
              CurrentRecord& record);

  void setActive(bool active);
  bool isRanked() const { return ranked_; }
  const std::vector<std::string>& warnings() const { return warnings_; }

  const Suspect* current() const { return place_ < size() ? &waiting_[place_] : nullptr; }
  std::size_t place() const { return place_; }
  std::size_t size() const;
  /// Those that are too unlikely to be in the queue unless they are asked for.
  std::size_t heldBack() const { return waiting_.size() - size(); }
  void includeUnlikely();
  void step(int direction);

  /// Whether the current suspect's record is on show and can be edited.
  bool canAnswer() const;
  /// An edit has settled the current question since it was asked. It is about to leave the queue.
  bool isCurrentOutdated() const;
  /// The current suspect's box among those on show; null for a missing one, or the label of an image.
  const Overlay::Object* object() const;

  /// Each of these answers the current suspect, and goes on to the next. `box` is where the user has dragged the
  /// suggestion, and `label` a class that they have chosen instead.
  void accept(std::optional<ExactBox> box, const std::optional<std::string>& label);
  void deleteBox();
  void keep();

  bool canTakeBack() const { return answers_.size() > firstToTakeBack_; }
  /// Undoes the last answer and asks again, or else an edit that was made since.
  void takeBack();
  /// Whether each was a real mistake, the oldest first.
  std::vector<bool> recentAnswers() const;
  std::size_t answerCount() const { return answers_.size(); }

  Task& task() { return task_; }

 Q_SIGNALS:
  void changed();

 private:
  struct Answer {
    Suspect suspect;
    bool wasReal = false;
    std::optional<Kept> kept;
    std::size_t position = 0;  ///< of the history, once its edit is made
  };

  /// All that a ranking depends on.
  struct Basis {
    std::vector<ComparedPtr> models;
    vision::SightPtr sight;
    std::shared_ptr<const std::vector<Kept>> kept;
    RecordSet records;

    bool operator==(const Basis&) const = default;
  };

  std::optional<Basis> basis() const;
  RecordLabelMaps labelMapsOfRecord() const;
  void startOver();
  void catchUp();
  void adopt(Suspects suspects);
  void answer(bool wasReal, std::optional<Kept> kept);
  void showCurrent();
  void dropIfOutdated();

  const DatasetModel& data_;
  const PredictionSets& sets_;
  const VisionPass& vision_;
  Editor& editor_;
  RecordList& list_;
  CurrentRecord& record_;
  bool active_ = false;
  bool ranked_ = false;
  std::optional<Basis> basis_;  // of the ranking that is shown, or on its way
  std::vector<Suspect> waiting_;
  std::size_t place_ = 0;
  std::size_t pinned_ = 0;  // those before it keep their places, whatever their chances are now
  bool withUnlikely_ = false;
  std::vector<std::string> warnings_;
  std::vector<Answer> answers_;
  std::size_t firstToTakeBack_ = 0;
  std::ptrdiff_t batchEdits_ = 0;
  Task task_{Task::Priority::Background};
};

}  // namespace rl::ui
