#pragma once

#include <QCoreApplication>
#include <QPainter>

#include "ui/document/record_loader.h"

namespace rl::ui {

struct TileState {
  RecordId id;
  bool selected = false;
  bool current = false;
  bool reviewed = false;
  bool captioned = true;
  std::vector<Finding> findings;
};

/// Paints one record as a card: its picture, overlay, caption and badges.
class TilePainter {
  Q_DECLARE_TR_FUNCTIONS(TilePainter)

 public:
  static constexpr int kGap = 8;
  static constexpr int kPadding = 7;
  static constexpr int kCaptionHeight = 20;

  TilePainter(QPainter& painter, const ClassColours& classColours, OverlayLayers layers)
      : painter_(painter), classColours_(classColours), layers_(layers) {}

  /// `summary` is null while it loads.
  void paint(const QRect& cell, const TileState& state, const RecordSummary* summary);

 private:
  void paintPicture(const QRect& area, const RecordSummary& summary, bool large);
  void paintCaption(const QRect& area, const TileState& state, const RecordSummary* summary);
  void paintBadges(const QRect& area, const TileState& state, const RecordSummary& summary);

  QPainter& painter_;
  const ClassColours& classColours_;
  OverlayLayers layers_;
};

}  // namespace rl::ui
