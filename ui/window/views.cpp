#include "ui/window/views.h"

#include "ui/canvas/tone_popup.h"
#include "ui/theme/widgets.h"

namespace rl::ui {

Views::Views(Models& models, const Actions& actions) : models_(models), actions_(actions) {
  for (QWidget* page :
       std::initializer_list<QWidget*>{welcome_, grid_, record_, objectsPage_, table_, statistics_, review_, map_})
    addWidget(page);
  QToolButton* layers = withMenu(makeIconButton("layers", tr("Overlays")), actions.overlayMenu);
  addToneControls(*actions.toneMenu, models.viewing);
  QToolButton* tone = withMenu(makeIconButton("tone", tr("Brightness and contrast")), actions.toneMenu);
  for (QToolButton* control : {makeButton(actions.fit, "quiet"), makeButton(actions.actualSize, "quiet"), tone, layers})
    record_->addControl(control);
  connectViews();
  connectZoom();

  connect(&models.viewing, &Viewing::changed, this, &Views::applyLooks);
  connect(&models.comparer, &Comparer::changed, this, [this] {
    for (RecordGrid* each : {grid_, &record_->filmstrip()}) each->viewport()->update();
  });
  connect(actions.overlays, &QActionGroup::triggered, this, &Views::applyLooks);
  for (QAction* hide : {actions.hideOverlays, actions.hidePredictions})
    connect(hide, &QAction::toggled, this, &Views::applyLooks);
  connect(actions.refreshObjects, &QAction::triggered, objects_, &ObjectGrid::refresh);
  const auto applySort = [this] {
    const auto key = actions_.sortKeys->actions().indexOf(actions_.sortKeys->checkedAction());
    models_.list.setSortOrder({static_cast<SortKey>(key), actions_.descending->isChecked()});
  };
  connect(actions.sortKeys, &QActionGroup::triggered, this, applySort);
  connect(actions.descending, &QAction::triggered, this, applySort);
  connect(&models.list, &RecordList::filterChanged, this, [this] {
    actions_.sortKeys->actions()[static_cast<qsizetype>(models_.list.sortOrder().key)]->setChecked(true);
    actions_.descending->setChecked(models_.list.sortOrder().descending);
  });
}

void Views::applyLooks() {
  const Viewing& viewing = models_.viewing;
  OverlayLayers layers = actions_.layers();
  review_->view().setLayers(layers);  // a suspect is shown whatever its class
  layers.hiddenClasses = viewing.hidden();
  layers.dimmedClasses = viewing.dimmed();
  for (RecordGrid* each : {grid_, &record_->filmstrip()}) {
    each->setLayers(layers);
    each->setTone(viewing.tone());
  }
  canvas().setLayers(layers);
  canvas().setTone(viewing.tone());
  review_->view().setTone(viewing.tone());
  objects().setTone(viewing.tone());
}

RecordSet Views::targetRecords() const {
  if (editsCrops()) return objects().selectedRecords();
  if (!showsRecord() && !showsObjects()) return models_.list.selection();
  return models_.list.current() ? RecordSet(*models_.list.current()) : RecordSet();
}

void Views::connectViews() {
  connect(actions_.views, &QActionGroup::triggered, this, [this](QAction* chosen) {
    switchTo(widget(kFirstView + static_cast<int>(actions_.views->actions().indexOf(chosen))));
  });
  connect(&objects(), &CellView::menuRequested, this,
          [this](const QPoint& position) { actions_.cropMenu->popup(position); });
  connect(&objects(), &CellView::activated, this, [this] {
    showRecord();
    cameFromObject_ = true;
    selectCurrentObject();
  });
  connect(&objects(), &ObjectGrid::changed, this, &Views::selectCurrentObject);
  connect(&models_.record, &CurrentRecord::changed, this, &Views::selectCurrentObject);
  connect(evaluation_, &EvaluationSection::recordChosen, this, [this](RecordId record) {
    models_.list.reveal(record);
    showRecord();
  });
  connect(&map_->view(), &MapView::activated, this, &Views::showRecord);
  connect(map_, &MapPage::listRequested, this, [this](bool ofObjects) { switchTo(ofObjects ? objectsPage_ : grid_); });
  connect(actions_.back, &QAction::triggered, this, &Views::back);
  for (RecordView* view : std::initializer_list<RecordView*>{grid_, table_, &record_->filmstrip()}) {
    connect(view, &RecordView::activated, this, &Views::showRecord);
    connect(view, &RecordView::menuRequested, this,
            [this](const QPoint& position) { actions_.recordMenu->popup(position); });
  }
  connect(&canvas(), &Canvas::menuRequested, this, [this](const QPoint& position) {
    (models_.record.selectedObject() ? actions_.objectMenu : actions_.recordMenu)->popup(position);
  });
  connect(&models_.document, &Document::replaced, this, [this] { hadImages_.reset(); });
  connect(&models_.document, &Document::sourceChanged, this, &Views::chooseFirstView);
}

void Views::connectZoom() {
  const auto zoom = [this](int direction) {
    if (showsReview()) return review_->view().zoomTo(review_->view().scale() * std::pow(1.5, direction));
    if (showsMap()) return map_->view().zoomTo(map_->view().scale() * std::pow(1.5, direction));
    showsRecord()    ? record_->zoomTo(record_->scale() * std::pow(1.5, direction))
    : showsObjects() ? objects().zoom(direction)
                     : grid_->zoom(direction);
  };
  connect(actions_.zoomIn, &QAction::triggered, this, [zoom] { zoom(1); });
  connect(actions_.zoomOut, &QAction::triggered, this, [zoom] { zoom(-1); });
  connect(actions_.fit, &QAction::triggered, this, [this] {
    showsReview()   ? review_->view().fit()
    : showsMap()    ? map_->view().fit()
    : showsRecord() ? record_->fit()
                    : grid_->setTileWidth(RecordGrid::kUsualTileWidth);
  });
  connect(actions_.actualSize, &QAction::triggered, this, [this] { record_->zoomTo(1 / devicePixelRatioF()); });
}

/// The layout can change after opening, as it is settled or corrected.
void Views::chooseFirstView() {
  if (!models_.document.isOpen()) return setCurrentWidget(welcome_);
  const bool hasImages =
      models_.document.layouts().any([](const Layout& each) { return each.hasImages() || each.hasBoxes(); });
  if (std::exchange(hadImages_, hasImages) != hasImages) hasImages ? switchTo(grid_) : switchTo(table_);
}

void Views::switchTo(QWidget* view) {
  if (view != record_) {
    overview_ = view;
    canvas().setDrawing(false);
    models_.record.select(std::nullopt);
  }
  actions_.views->actions()[indexOf(view) - kFirstView]->setChecked(true);
  cameFromObject_ = false;
  setCurrentWidget(view);
  takeFocus();
}

void Views::showCurrentRecord() {
  if (showsObjects() || showsStatistics() || showsReview() || showsMap()) showRecord();
}

/// So that the inspector, and the record view after Enter, show which box the crop is.
void Views::selectCurrentObject() {
  const auto object = editsCrops() || cameFromObject_ ? objects().current() : std::nullopt;
  const RecordDetail* detail = models_.record.detail();
  if (!object || !detail || detail->id != object->record) return;
  cameFromObject_ = false;
  if (detail->findObject(object->object)) models_.record.select(object->object);
}

void Views::back() {
  if (showsRecord() && models_.record.selected()) {
    models_.record.select(std::nullopt);
  } else if (showsRecord()) {
    switchTo(overview_);
  } else if (showsReview()) {
    review_->view().resetBox();
  } else if (showsObjects()) {
    objects().step(0);
  } else if (models_.list.selection().size() > 1) {
    models_.list.step(0);
  }
  takeFocus();
}

}  // namespace rl::ui
