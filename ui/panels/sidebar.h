#pragma once

#include <functional>
#include <map>
#include <set>

#include "ui/document/viewing.h"
#include "ui/panels/row_list.h"

namespace rl::ui {

/// Splits, files, findings, classes, tags and review state, each with a live count. A click writes the filter, or takes
/// it away again; with Ctrl it narrows the filter that is there. A click on a class's colour hides or shows it.
class Sidebar : public RowList {
  Q_OBJECT

 public:
  Sidebar(const DatasetModel& data, const Analysis& analysis, RecordList& list, Viewing& viewing);

 Q_SIGNALS:
  void classMenuRequested(const std::string& title, const QPoint& globalPosition);
  void checkMenuRequested(rl::Check check, const QPoint& globalPosition);
  void fixAllRequested();
  void causeChosen(rl::Check check);
  /// Its findings are about no record, so there is nothing to filter for.
  void generalFindingsRequested(rl::Check check);

 protected:
  void mousePressEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override { mousePressEvent(event); }
  void contextMenuEvent(QContextMenuEvent* event) override;

 private:
  enum class Section { Splits, Files, Findings, Classes, Tags, Review };
  struct Meaning {
    Section section;
    std::string filter;
    std::string classTitle;
    std::optional<Check> check;
    std::function<void()> act;  ///< of a heading or a link, which have no filter
  };

  void refill();
  /// Whether the section is open, so that its rows should follow.
  bool addHeading(Section section, const QString& text, std::size_t rows, bool openAtFirst = true);
  ListRow& addRow(const QString& text, std::uint64_t count, std::string filter);
  void addLink(const QString& text, std::function<void()> follow);
  void addFiles();
  void addFindings();
  ListRow& addCheck(Check check, const Tallies& tallies);
  void addClasses();
  void addTags();
  void addReview();
  /// How many of a section's rows to list, and the row that offers the rest.
  std::size_t rowsToList(std::size_t rows, std::size_t atFirst) const;
  void offerMore(std::size_t rows);
  void choose(int row);

  const DatasetModel& data_;
  const Analysis& analysis_;
  RecordList& list_;
  Viewing& viewing_;
  bool onSwatch_ = false;  // the last press was
  std::vector<ListRow> building_;
  std::vector<Meaning> meanings_;
  std::set<Section> listedWhole_;
  std::map<Section, bool> opened_;  // where the user has said
};

}  // namespace rl::ui
