#include "ui/predictions/confusion_dialog.h"

#include <QPainter>

#include "ui/dialogs/form_dialog.h"
#include "ui/objects/crop_grid.h"

namespace rl::ui {
namespace {

struct ListedCase {
  CropPlace place;
  std::uint32_t classIndex = 0;  ///< the label's, or else the prediction's
  std::optional<double> score;
};

std::vector<ListedCase> listCases(const ConfusionQuery& query) {
  const std::set<ConfusionCell> cells(query.cells.begin(), query.cells.end());
  std::vector<ListedCase> cases;
  for (const ComparedImage& image : query.shown.compared->images) {
    if (!query.records.contains(image.record)) continue;
    for (std::uint32_t number = 0; const ConfusionCase& each : confusionCasesOf(image, query.shown.minScore)) {
      if (!cells.contains(each.cell)) continue;
      const Box box =
          each.label ? image.labels[*each.label].stored : each.prediction->box.fractionsOf(image.unit).as<float>();
      cases.push_back({.place = {{image.record, number++}, box},
                       .classIndex = each.cell.labelled ? *each.cell.labelled : *each.cell.predicted,
                       .score = each.prediction ? std::optional(each.prediction->score) : std::nullopt});
    }
  }
  std::ranges::stable_sort(cases, std::greater(), &ListedCase::score);
  return cases;
}

class CaseGrid final : public CropGrid {
 public:
  CaseGrid(const ConfusionQuery& query, ClassColours colours)
      : compared_(query.shown.compared), colours_(std::move(colours)), cases_(listCases(query)) {
    named(this, "cases", query.title);
    setMinimumSize(820, 480);
  }

  std::int64_t cellCount() const override { return std::ssize(cases_); }
  RecordId currentRecord() const { return at(current_).place.object.record; }

 private:
  const ListedCase& at(ViewRow row) const { return cases_.at(static_cast<std::size_t>(row.value)); }

  const std::shared_ptr<const RecordSource>& source() const override { return compared_->source; }
  CropPlace placeAt(ViewRow row) const override { return at(row).place; }
  Caption captionAt(ViewRow row) const override {
    const ListedCase& each = at(row);
    const QString title = displayTitle({std::nullopt, compared_->classes[each.classIndex].title});
    return {title, colours_[title], each.score ? QString::number(*each.score, 'f', 2) : QString()};
  }
  QString tipFor(ViewRow row) const override { return tr("Record %1").arg(number(at(row).place.object.record.value)); }

  std::optional<ViewRow> currentCell() const override {
    return cases_.empty() ? std::nullopt : std::optional(current_);
  }
  bool isSelected(ViewRow row) const override { return row == current_; }
  void pick(ViewRow row, Pick /*how*/) override {
    current_ = ViewRow(std::max<std::int64_t>(0, std::min(row.value, cellCount() - 1)));
    showCurrent();
    viewport()->update();
  }

  ComparedPtr compared_;
  ClassColours colours_;
  std::vector<ListedCase> cases_;
  ViewRow current_;
};

}  // namespace

void showConfusionCases(QWidget* parent, const ConfusionQuery& query, const ClassColours& colours,
                        const std::function<void(RecordId)>& open) {
  auto* dialog = new FormDialog(parent, query.title, tr("Open Record"));
  auto* grid = new CaseGrid(query, colours);
  dialog->body().addWidget(
      makeLabel(tr("%1: %2").arg(query.title, boxCount(static_cast<std::uint64_t>(grid->cellCount())))));
  dialog->body().addWidget(grid, 1);
  dialog->confirmButton().setEnabled(grid->cellCount() > 0);
  QObject::connect(grid, &CellView::activated, &dialog->confirmButton(), &QPushButton::click);
  dialog->ask([grid, open] { open(grid->currentRecord()); });
  grid->setFocus();
}

}  // namespace rl::ui
