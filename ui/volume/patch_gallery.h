#pragma once

#include <map>

#include <QAbstractScrollArea>

#include "core/tensor/volumes/patches.h"
#include "ui/document/worker.h"
#include "ui/volume/shaded_volume.h"

namespace rl::ui {

/// One plane of every patch, in the order of TensorFlow's result. Only the tiles on screen are ever cut out.
class PatchGallery : public QAbstractScrollArea {
  Q_OBJECT

 public:
  PatchGallery();

  /// `plane` counts from the first of a patch.
  void setPatches(const ShadedVolume& shaded, const std::optional<PatchGrid>& grid, std::int64_t plane,
                  ClassColours colours);
  /// Scrolls to it.
  void setChosen(std::optional<std::int64_t> patch);
  QRect tileRect(std::int64_t patch) const;

 Q_SIGNALS:
  void chosen(std::int64_t patch);
  void planeStepped(int planes);

 protected:
  bool viewportEvent(QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;
  void scrollContentsBy(int dx, int dy) override;

 private:
  struct Tile {
    QImage image;
    Overlay overlay;
    QRectF inside;  // the share of it that is not padding
  };
  using Tiles = std::map<std::int64_t, Tile>;

  static Tile cut(const ShadedVolume& shaded, const PatchGrid& grid, std::int64_t patch, std::int64_t plane);
  std::int64_t count() const { return grid_ ? grid_->count() : 0; }
  QSize cell() const;
  int columns() const { return std::max(1, viewport()->width() / cell().width()); }
  int wholeRows() const { return std::max(1, viewport()->height() / cell().height()); }
  std::optional<std::int64_t> patchAt(QPoint position) const;
  void updateScrollBar();
  void load();

  ShadedVolume shaded_;
  std::optional<PatchGrid> grid_;
  std::int64_t plane_ = 0;
  ClassColours classColours_;
  std::optional<std::int64_t> chosen_;
  Tiles tiles_;
  bool stale_ = false;  // something changed while the worker was busy
  Worker worker_;
};

}  // namespace rl::ui
