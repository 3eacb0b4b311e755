#pragma once

#include "core/image/tone.h"
#include "ui/grid/cell_view.h"
#include "ui/objects/crop_loader.h"

namespace rl::ui {

/// With its box outlined. Without a crop the square is left blank.
void paintCrop(QPainter& painter, const QRect& square, const Crop* crop, const QColor& colour, const Tone& tone = {});

/// Cards that each show a square of an image around one box, with a caption.
class CropGrid : public CellView {
  Q_OBJECT

 public:
  void zoom(int direction) override;
  void setTone(const Tone& tone);
  qsizetype cachedBytes() const { return crops_.cachedBytes(); }

 protected:
  struct Caption {
    QString title;
    QColor colour;
    QString detail;  ///< at the right, if there is room
  };

  CropGrid();

  virtual const std::shared_ptr<const RecordSource>& source() const = 0;
  virtual CropPlace placeAt(ViewRow row) const = 0;
  virtual Caption captionAt(ViewRow row) const = 0;

  void forgetCrops() { crops_.clear(); }

 private:
  Arrangement arrangement() const override;
  bool zooms() const override { return true; }
  void paintRow(QPainter& painter, const QRect& rect, ViewRow row) override;
  void request(const std::vector<ViewRow>& rows, int side) override;

  int cellWidth_ = 124;
  Tone tone_;
  CropLoader crops_;
};

}  // namespace rl::ui
