#pragma once

#include <vector>

#include <QAbstractListModel>
#include <QListView>

#include "core/dataset/notice.h"

namespace rl::ui {

inline constexpr int kRowHeight = 26;
inline constexpr int kNumberWidth = 22;

/// One row of the side panels' lists.
struct ListRow {
  QString text;
  QString subtext;   ///< a second line, in small print
  QString detail;    ///< at the right
  QString editText;  ///< if set, the detail can be edited, starting from this
  QString tip;
  QString number;  ///< before all else
  QColor swatch;
  std::optional<Severity> severity;  ///< shown as its mark, where a swatch would be
  QString hint;                      ///< a key to press, after the text
  double share = 0;                  ///< of the row's width that a bar fills
  bool heading = false;
  bool active = false;
  bool faint = false;
  bool link = false;  ///< does something, where other rows stand for something
  bool alarming = false;
  bool opensChoice = false;  ///< shows an arrow after the text
  bool hollow = false;       ///< its swatch is only an outline
  bool locked = false;       ///< shows a padlock in place of the swatch

  int height() const { return kRowHeight + (subtext.isEmpty() ? 0 : 15); }
  bool operator==(const ListRow&) const = default;
};

/// A list of ListRows, painted in the window's style. Its text is never taken for markup.
class RowList : public QListView {
  Q_OBJECT

 public:
  RowList(const QString& objectName, const QString& accessibleName);

  /// Keeps the scroll position, and the current row where it can.
  void setRows(std::vector<ListRow> rows);
  const std::vector<ListRow>& rows() const;
  /// Makes the list as high as its rows, up to this many. It gives way when the window is short.
  void setMostRowsShown(int rows);
  QSize sizeHint() const override;
  QSize minimumSizeHint() const override;
  void setDetailFont(const QFont& font) { detailFont_ = font; }
  /// Where a row's detail starts, in the viewport.
  int detailLeft(int row) const;

 Q_SIGNALS:
  /// By a click or by Enter.
  void chosen(int row);
  void detailEdited(int row, const QString& text);

 protected:
  void keyPressEvent(QKeyEvent* event) override;

 private:
  class Model;
  class Delegate;

  Model* model_;
  QFont detailFont_;
  std::optional<int> mostRowsShown_;
};

}  // namespace rl::ui
