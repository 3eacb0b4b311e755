#pragma once

#include <QWidget>

#include "core/vision/similar.h"
#include "ui/objects/crop_loader.h"
#include "ui/predictions/review_queue.h"

namespace rl::ui {

/// Where to cut an object or an image that the vision model has seen.
CropPlace cropPlaceOf(const vision::Item& item);

/// What the current suspect looks most like, among its own class and among the suggested one. Hidden without a sight.
class LookalikeStrip : public QWidget {
  Q_OBJECT

 public:
  struct Group {
    std::string title;
    std::vector<vision::Similar> items;
  };

  LookalikeStrip(const ReviewQueue& queue, const Analysis& analysis);

  const std::vector<Group>& groups() const { return groups_; }

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  void refill();

  const ReviewQueue& queue_;
  const Analysis& analysis_;
  std::optional<std::pair<Kept, std::string>> asked_;  // the suspect, and the class that is suggested
  vision::SightPtr sight_;                             // that the groups are from
  std::vector<Group> groups_;
  CropLoader crops_;
  Task task_;
};

}  // namespace rl::ui
