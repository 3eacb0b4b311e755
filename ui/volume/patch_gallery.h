#pragma once

#include <map>

#include "core/tensor/volumes/patches.h"
#include "ui/grid/cell_view.h"
#include "ui/volume/slice_view.h"

namespace rl::ui {

/// One plane of every patch, in the order of TensorFlow's result. Only the tiles on screen are ever cut out.
class PatchGallery : public CellView {
  Q_OBJECT

 public:
  PatchGallery();

  /// `plane` counts from the first of a patch. It scrolls to `patch`, which is the chosen one.
  void setPatches(const ShadedVolume& shaded, const std::optional<PatchGrid>& grid, std::int64_t plane,
                  std::optional<std::int64_t> patch);
  QRect tileRect(std::int64_t patch) const;

 Q_SIGNALS:
  void chosen(std::int64_t patch);
  void planeStepped(int planes);

 protected:
  void resizeEvent(QResizeEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  struct Tile {
    QImage image;
    Overlay overlay;
    QRectF inside;  // the share of it that is not padding
  };
  using Tiles = std::map<std::int64_t, Tile>;

  static Tile cut(const ShadedVolume& shaded, const PatchGrid& grid, std::int64_t patch, std::int64_t plane);
  Arrangement arrangement() const override;
  std::int64_t cellCount() const override { return grid_ ? grid_->count() : 0; }
  std::optional<ViewRow> currentCell() const override { return chosen_; }
  bool isSelected(ViewRow row) const override { return row == chosen_; }
  void pick(ViewRow row, Pick how) override;
  void paintRow(QPainter& painter, const QRect& rect, ViewRow row) override;
  void request(const std::vector<ViewRow>& rows, int side) override;
  QColor background() const override { return colours().panel; }
  QString tipFor(ViewRow row) const override;

  ShadedVolume shaded_;
  std::optional<PatchGrid> grid_;
  std::int64_t plane_ = 0;
  std::optional<ViewRow> chosen_;
  Tiles tiles_;
  std::pair<ViewRow, ViewRow> requested_;  // what tiles_ holds, or is about to
  Task task_;
};

}  // namespace rl::ui
