#include "ui/dialogs/dialogs.h"
#include "ui/window/commands.h"

namespace rl::ui {
namespace {

/// The Edit and Record menus: works out what each action means for the focus and selection of the moment.
class EditCommands final : public Commands {
 public:
  explicit EditCommands(const WindowParts& parts) : Commands(parts), inspector_(parts.inspector) {
    on(actions_.undo, [this] { undo(); });
    on(actions_.redo, [this] { document_.redo(); });
    on(actions_.selectAll, [this] { selectAll(); });
    on(actions_.annotate, [this] { annotate(); });
    on(actions_.batchEdit, [this] { editInBatch(window(), document_, analysis_, document_, models_.list); });
    on(actions_.layout,
       [this] { editLayout(window(), document_, analysis_, document_, models_.list.current().value_or(RecordId(0))); });
    on(actions_.classes, [this] { editClasses(window(), document_, analysis_, document_); });
    connectRecordActions();
    connectObjectActions();
  }

 private:
  using Labeller = std::function<void(const std::string&)>;

  void connectRecordActions() {
    on(actions_.previous, [this] { step(-1); });
    on(actions_.next, [this] { step(1); });
    connect(actions_.goTo, &QAction::triggered, this, &EditCommands::goTo);
    connect(actions_.drop, &QAction::triggered, this, &EditCommands::dropOrRestore);
    on(actions_.review, [this] { review(true); });
    on(actions_.unreview, [this] { review(false); });
    connect(actions_.showOriginal, &QAction::triggered, &models_.record, &CurrentRecord::setShowsOriginal);
    on(actions_.rename, [this] {
      inspector_.features().hasFocus() ? inspector_.featureCommands().rename() : inspector_.editFilename();
    });
    connect(&inspector_, &Inspector::imageLabelRequested, this, &EditCommands::setImageLabel);
  }

  void connectObjectActions() {
    Canvas& canvas = views_.canvas();
    on(actions_.drawBox, [this](bool drawing) {
      views_.showRecord();
      views_.canvas().setDrawing(drawing);
    });
    connect(&canvas, &Canvas::drawingChanged, actions_.drawBox, &QAction::setChecked);
    connect(&canvas, &Canvas::boxDrawn, this, &EditCommands::addDrawnBox);
    connect(&canvas, &Canvas::relabelRequested, actions_.relabel, &QAction::trigger);
    connect(&inspector_.objects(), &ObjectList::choosing, &views_.objects(), &ObjectGrid::selectNone);
    connect(&inspector_.objects(), &ObjectList::relabelRequested, actions_.relabel, &QAction::trigger);
    connect(&inspector_.objects(), &ObjectList::menuRequested, this,
            [this](const QPoint& position) { actions_.objectMenu->popup(position); });
    connect(actions_.relabel, &QAction::triggered, this, &EditCommands::relabel);
    connect(actions_.remove, &QAction::triggered, this, &EditCommands::remove);
    connect(actions_.editCorners, &QAction::triggered, &inspector_.objects(), &ObjectList::editCorners);
    on(actions_.duplicate, [this] { models_.record.duplicate(*models_.record.selected()); });
    for (std::size_t i = 0; i < actions_.digits.size(); ++i) {
      on(actions_.digits[i], [this, i] {
        const ClassCount* keyed = analysis_.classes().withKey(i + 1);
        if (!keyed)
          return banners_.refuse(
              tr("No class has the shortcut %1. The class list on the left shows each one's.").arg(i + 1));
        if (const Labeller give = labeller()) give(keyed->title());
      });
    }
  }

  void undo() {
    if (!views_.showsReview()) return document_.undo();
    models_.review.canTakeBack() ? models_.review.takeBack() : document_.undo();
  }

  void selectAll() {
    if (views_.showsObjects()) return views_.objects().selectAll();
    const RecordDetail* detail = models_.record.detail();
    const bool meansBoxes = views_.showsRecord() && detail && detail->layout.hasBoxes();
    meansBoxes ? models_.record.selectWhere([](const Overlay::Object&) { return true; }) : models_.list.selectAll();
  }

  /// The selected objects, or the record's only one.
  std::vector<std::size_t> targetObjects() const {
    const auto& objects = models_.record.detail()->picture.overlay.objects;
    const bool isOnly = objects.size() == 1 && models_.record.canSelect(objects.front());
    return isOnly ? std::vector{objects.front().index} : models_.record.selection();
  }

  /// For the selected boxes, or else the records.
  void annotate() {
    const CurrentRecord& record = models_.record;
    Annotating request{.records = views_.targetRecords(), .shown = record.remarksOn(record.selected())};
    for (const std::size_t object : record.selection())
      request.objects.push_back({record.detail()->id, static_cast<std::uint32_t>(object)});
    if (views_.editsCrops()) request.objects = views_.objects().selectedObjects();
    if (request.records.empty()) return;
    if (views_.editsCrops() ? !views_.objects().isUpToDate() : record.selected() && !record.isEditable())
      return banners_.refuse(tr("The boxes are still updating after your last edit. Try again."));
    const QString subject = request.objects.size() == 1 ? tr("Box %1").arg(request.objects.front().object)
                            : !request.objects.empty()  ? boxCount(request.objects.size())
                            : request.records.size() == 1
                                ? tr("Record %1").arg(number(request.records.runs()[0].first.value))
                                : recordCount(request.records.size());
    const auto tags = listOf(recordsByTag(analysis_.notes()), [](const auto& each) { return each.first; });
    askForRemarks(window(), subject, request.shown, tags, [this, request](const Remarks& typed) mutable {
      request.typed = typed;
      document_.annotate(std::move(request));
    });
  }

  /// What giving a class would do just now; empty after telling the user why it would do nothing.
  Labeller labeller() {
    if (views_.showsReview()) return [this](const std::string& title) { views_.review().accept(title); };
    if (views_.editsCrops()) return [this](const std::string& title) { editCrops(op::LabelObjects{title}); };
    const RecordDetail& detail = *models_.record.detail();
    const Layout& layout = detail.layout;
    const bool labelsImages = !layout[Role::LabelId].empty() || !layout[Role::LabelText].empty();
    const RecordSet records = views_.targetRecords();
    if (const std::vector<std::size_t> objects = targetObjects(); !objects.empty() && records.size() <= 1) {
      if (views_.showsRecord()) models_.record.selectMany(objects);  // in the grid, Del must still mean the record
      return [this, objects](const std::string& title) { models_.record.relabel(objects, title); };
    }
    const bool meansImage = !layout.hasBoxes() || analysis_.statistics().boxes == 0 || !detail.imageLabels.empty();
    if (labelsImages && meansImage && !records.empty()) {
      return [this, records](const std::string& title) { document_.apply({op::SetImageLabels{{title}}, records}); };
    }
    banners_.refuse(records.size() > 1 ? tr("To change classes in several records, use the Objects view or Batch Edit.")
                    : detail.picture.overlay.objects.empty()
                        ? tr("This record has no boxes or image labels.")
                        : tr("Select a box first: click it, or press Tab in the Record view."));
    return nullptr;
  }

  QObject* pickClass(const QString& current, const QPoint& position, const Labeller& give) {
    const auto picked = [this, give](const std::string& title) {
      lastClass_ = displayTitle({std::nullopt, title});
      give(title);
    };
    QWidget* picker = askForClass(window(), position, analysis_.classes(), Digits::AreKeys, current, picked);
    // The class is meant for what was on show.
    if (views_.showsObjects()) connect(&views_.objects(), &ObjectGrid::changed, picker, &QWidget::close);
    connect(&models_.list, &RecordList::currentChanged, picker, &QWidget::close);
    return picker;
  }

  void step(int direction) {
    if (views_.showsReview()) return models_.review.step(direction);
    views_.showsObjects() ? views_.objects().step(direction) : models_.list.step(direction);
  }

  /// For the boxes that are selected in the Objects view.
  void editCrops(Op op) {
    if (auto edit = views_.objects().editOfSelection(std::move(op))) return document_.apply(std::move(*edit));
    if (!views_.objects().isUpToDate())  // only from a menu, since keys wait
      banners_.refuse(tr("The boxes are still updating after your last edit. Try again."));
  }

  void relabel() {
    const Labeller give = labeller();
    if (!give) return;
    if (views_.editsCrops()) {
      pickClass(views_.objects().currentTitle(), views_.objects().popupPosition(), give);
      return;
    }
    const Overlay::Object* object = models_.record.selectedObject();
    const Canvas& canvas = views_.canvas();
    QPoint position = views_.mapToGlobal(views_.rect().center() - QPoint(130, 120));
    if (object) {
      const bool onCanvas = views_.showsRecord() && !inspector_.underMouse() && object->box.isFinite();
      position =
          onCanvas
              ? canvas.mapToGlobal((canvas.rectOf(object->box) & canvas.rect()).topRight().toPoint() + QPoint(10, 0))
              : inspector_.objects().popupPosition();
    }
    pickClass(object ? object->label : lastClass_, position, give);
  }

  void setImageLabel(std::size_t index, const QPoint& position) {
    if (!models_.record.isEditable()) return;
    std::vector<std::string> labels = models_.record.detail()->imageLabels;
    labels.resize(std::max(labels.size(), index + 1));
    pickClass(displayTitle({std::nullopt, labels[index]}), position,
              [this, labels, index](const std::string& title) mutable {
                labels[index] = title;
                models_.record.apply(op::SetImageLabels{labels});
              });
  }

  void addDrawnBox(const ExactBox& box) {
    if (!models_.record.isEditable()) return views_.canvas().clearDraft();
    const Layout& layout = models_.record.detail()->layout;
    const std::vector<ClassCount>& classes = analysis_.classes().all();
    const bool classless = (layout[Role::ObjectId].empty() && layout[Role::ObjectText].empty()) ||
                           (classes.size() == 1 && classes[0].title().empty());
    Canvas& canvas = views_.canvas();
    if (classless || classes.size() == 1) {
      canvas.clearDraft();
      return models_.record.addObject(box, classless ? std::nullopt : std::optional(classes[0].title()));
    }
    const QPoint position = canvas.mapToGlobal(canvas.rectOf(box.as<float>()).topRight().toPoint() + QPoint(8, 0));
    const QObject* picker = pickClass(lastClass_, position, [this, box](const std::string& title) {
      views_.canvas().clearDraft();
      models_.record.addObject(box, title);
    });
    connect(picker, &QObject::destroyed, &canvas, &Canvas::clearDraft);
  }

  void remove() {
    if (inspector_.features().hasFocus()) return inspector_.featureCommands().remove();
    if (views_.editsCrops()) return editCrops(op::DropObjects());
    if (views_.showsReview()) return models_.review.deleteBox();
    if (models_.record.selected()) return models_.record.deleteObjects(models_.record.selection());
    if (!views_.showsRecord() && !views_.showsObjects() && !views_.showsStatistics() && !views_.showsMap())
      return dropOrRestore();
    banners_.refuse(tr("No box is selected. To drop the whole record, press Shift+Del."));
  }

  /// The first of the records decides. Whether it is dropped is known only once the changes before this one are made.
  void dropOrRestore() {
    if (views_.targetRecords().empty()) return;
    document_.apply([records = views_.targetRecords()](const History& history) {
      const bool dropped = history.source->reader()->read(records.runs().front().first, Payloads::Trust).dropped;
      return Edit{dropped ? Op(op::RestoreRecords()) : Op(op::DropRecords()), records};
    });
  }

  void review(bool asReviewed) {
    if (views_.showsReview() && asReviewed) return models_.review.keep();
    const RecordSet records = views_.targetRecords();
    document_.mark(records, asReviewed);
    if (asReviewed && records.size() == 1) step(1);
  }

  void goTo() {
    const Dataset& dataset = document_.dataset();
    const auto current = models_.list.current();
    askForRecord(window(), document_.source()->sharedDataset(), current ? dataset.index.place(*current).shard : 0,
                 [this](RecordId record) {
                   models_.list.reveal(record);
                   views_.takeFocus();
                 });
  }

  Inspector& inspector_;
  QString lastClass_;
};

}  // namespace

void addEditCommands(const WindowParts& parts) {
  new EditCommands(parts);
}

}  // namespace rl::ui
