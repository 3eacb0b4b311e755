#pragma once

#include <QScrollArea>

#include "ui/document/current_record.h"

namespace rl::ui {

/// The current record's findings, a card for each check, with the fixes that would work on it.
class FindingCards : public QScrollArea {
  Q_OBJECT

 public:
  /// All of one check's findings in the record.
  struct Card {
    Finding first;
    QStringList messages;
    std::vector<Fix> fixes;
    bool dismissed = false;
    bool isSymptom = false;  ///< of a cause, whose fix is the one to make
    /// Of two boxes in one place, with their classes. Either may be kept.
    std::vector<std::pair<std::size_t, QString>> rivals;

    bool operator==(const Card& other) const {
      return std::tie(first.record, first.check, first.subject, messages, fixes, dismissed, isSymptom, rivals) ==
             std::tie(other.first.record, other.first.check, other.first.subject, other.messages, other.fixes,
                      other.dismissed, other.isSymptom, other.rivals);
    }
  };

  FindingCards(const DatasetModel& data, const Analysis& analysis, Editor& editor, CurrentRecord& record);

  const std::vector<Card>& cards() const { return cards_; }
  QSize sizeHint() const override;
  QSize minimumSizeHint() const override;

 Q_SIGNALS:
  void changed();

 protected:
  void resizeEvent(QResizeEvent* event) override;

 private:
  void load();
  void show(std::vector<Card> cards);
  QWidget* makeCard(const Card& card);
  QWidget* makeRivalButtons(const Card& card);
  QMenu* makeMenu(const Card& card, QWidget* parent);
  void fix(const Card& card, Fix fix);
  void preview(const Card& card, bool everywhere);
  void compare(const Card& card);

  const DatasetModel& data_;
  const Analysis& analysis_;
  Editor& editor_;
  CurrentRecord& record_;
  std::vector<Card> cards_;
  std::weak_ptr<const RecordSource> cardsOf_;
  Task task_;
};

}  // namespace rl::ui
