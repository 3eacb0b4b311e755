#pragma once

#include "core/image/tone.h"
#include "ui/grid/record_view.h"

namespace rl::ui {

/// Thumbnails with their overlays: rows of them, or a single strip.
class RecordGrid : public RecordView {
  Q_OBJECT

 public:
  enum class Shape { Grid, Filmstrip };
  static constexpr int kUsualTileWidth = 210;

  RecordGrid(const DatasetModel& data, const Analysis& analysis, RecordList& list, RecordLoader& loader, Shape shape);

  void setLayers(const OverlayLayers& layers);
  void setTone(const Tone& tone);
  int tileWidth() const { return tileWidth_; }
  void setTileWidth(int width);
  void zoom(int direction) override;

 protected:
  Arrangement arrangement() const override;
  void paintCell(QPainter& painter, const QRect& rect, RecordId id, const RecordSummary* summary) override;
  bool zooms() const override { return shape_ == Shape::Grid; }
  QString tipFor(ViewRow row) const override;
  bool viewportEvent(QEvent* event) override;

 private:
  void paintPicture(QPainter& painter, const QRect& area, RecordId id, const RecordSummary& summary, bool large) const;
  void paintCaption(QPainter& painter, const QRect& area, RecordId id, const RecordSummary* summary) const;
  void paintBadges(QPainter& painter, const QRect& area, RecordId id, const RecordSummary& summary) const;

  Shape shape_;
  const RecordLoader& summaries_;
  OverlayLayers layers_;
  Tone tone_;
  std::optional<QPoint> pointer_;
  int tileWidth_ = kUsualTileWidth;
};

}  // namespace rl::ui
