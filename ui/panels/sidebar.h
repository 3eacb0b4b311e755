#pragma once

#include <map>

#include "ui/document/record_list.h"
#include "ui/panels/row_list.h"

namespace rl::ui {

/// Splits, files, classes and review state, each with a live count. A click writes the filter, or takes it away again;
/// with Ctrl it narrows the filter that is there.
class Sidebar : public RowList {
  Q_OBJECT

 public:
  Sidebar(const Document& document, RecordList& list);

 Q_SIGNALS:
  void classMenuRequested(const std::string& title, const QPoint& globalPosition);

 protected:
  void contextMenuEvent(QContextMenuEvent* event) override;

 private:
  enum class Section { Splits, Files, Classes, Review };
  struct Meaning {
    Section section;
    std::string filter;  ///< empty on a heading, and on the row that shows the other classes
    std::string classTitle;
  };

  void refill();
  /// Whether the section is open, so that its rows should follow.
  bool addHeading(Section section, const QString& text, std::size_t rows);
  ListRow& addRow(const QString& text, std::uint64_t count, std::string filter);
  void addFiles();
  void addClasses();
  void choose(int row);

  const Document& document_;
  RecordList& list_;
  std::vector<ListRow> building_;
  std::vector<Meaning> meanings_;
  bool allClasses_ = false;
  std::map<Section, bool> opened_;  // where the user has said
};

}  // namespace rl::ui
