#pragma once

#include "ui/grid/record_view.h"

namespace rl::ui {

/// Thumbnails with their overlays: rows of them, or a single strip.
class RecordGrid : public RecordView {
  Q_OBJECT

 public:
  enum class Shape { Grid, Filmstrip };
  static constexpr int kUsualTileWidth = 210;

  RecordGrid(Document& document, RecordList& list, RecordLoader& loader, Shape shape);

  void setLayers(OverlayLayers layers);
  int tileWidth() const { return tileWidth_; }
  void setTileWidth(int width);
  /// By one column.
  void zoom(int direction);

 protected:
  Arrangement arrangement() const override;
  void paintCell(QPainter& painter, const QRect& rect, RecordId id, const RecordSummary* summary) override;
  void wheelEvent(QWheelEvent* event) override;

 private:
  Shape shape_;
  OverlayLayers layers_;
  int tileWidth_ = kUsualTileWidth;
  int wheelRest_ = 0;
};

}  // namespace rl::ui
