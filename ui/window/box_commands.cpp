#include "core/layout/object_keys.h"
#include "ui/dialogs/dialogs.h"
#include "ui/window/commands.h"

namespace rl::ui {
namespace {

struct CopiedBoxes {
  std::vector<ObjectVersion> objects;
  QSizeF size;  ///< of their image
};

/// A box that the record has already is not pasted over itself.
Result<Edit> editOfPaste(CopiedBoxes copied, const RecordVersion& onto, RecordId record, std::size_t frame) {
  const Layout& layout = *onto.layout;
  const std::string idKey = ObjectKeys(layout).id;
  op::ChangeObjects paste;
  for (ObjectVersion& object : copied.objects) {
    const auto isIt = [&](const ObjectVersion& own) {
      return own.title == object.title && areSameBox(own.box, object.box) && (!layout.frames || own.frame == frame);
    };
    if (std::ranges::any_of(onto.objects, isIt)) continue;
    std::erase_if(object.values, [&](const ObjectValue& value) {
      return value.key == idKey || (copied.size != onto.size && holdsGeometry(layout, value.key));
    });
    const auto label = object.title.empty() ? std::nullopt : std::optional(object.title);
    paste.changes.push_back({.box = object.box.as<double>(), .label = label, .values = object.values, .frame = frame});
  }
  if (copied.objects.empty()) return fail("there are no boxes to paste");
  if (paste.changes.empty()) return fail("this record has those boxes already");
  return editOf(record, std::move(paste));
}

/// What is done with several boxes of a record, and with the boxes of a class.
class BoxCommands final : public Commands {
 public:
  explicit BoxCommands(const WindowParts& parts) : Commands(parts) {
    on(actions_.copyBoxes, [this] { copy(); });
    on(actions_.pasteBoxes, [this] { paste([copied = copied_](const History&) { return copied; }); });
    on(actions_.pastePrevious, [this] { pasteFromPrevious(); });
    on(actions_.selectClass, [this] { selectClass(QString(record_.selectedObject()->label)); });
    on(actions_.zoomToNext, [this] { zoomToBox(1); });
    on(actions_.zoomToPrevious, [this] { zoomToBox(-1); });
    connect(&parts.sidebar, &Sidebar::classMenuRequested, this, &BoxCommands::showClassMenu);
  }

 private:
  void copy() {
    const RecordDetail& detail = *record_.detail();
    copied_ = {.size = detail.imageSize()};
    for (const Overlay::Object& object : detail.picture.overlay.objects) {
      const ObjectDetail& rest = detail.objects[object.index];
      if (record_.isSelected(object.index))
        copied_.objects.push_back({.box = object.box, .title = rest.title, .values = rest.values});
    }
  }

  /// What is pasted is worked out in its turn, when all earlier edits have been made.
  void paste(const std::function<CopiedBoxes(const History&)>& boxesIn) {
    record_.selectArrivals();
    document_.apply(
        [boxesIn, id = record_.detail()->id, frame = record_.detail()->picture.frame](const History& history) {
          const RecordVersion onto(history.source->reader()->read(id, Payloads::Trust), *history.source);
          return editOfPaste(boxesIn(history), onto, id, frame);
        });
  }

  /// In a video, from the previous frame.
  void pasteFromPrevious() {
    const std::size_t frame = record_.detail()->picture.frame;
    const ViewRow row = *models_.list.currentRow();
    if (frame == 0 && row.value == 0)
      return banners_.refuse(tr("This is the first record, so there is none before it."));
    paste([frame, id = models_.list.at(frame > 0 ? row : ViewRow(row.value - 1))](const History& history) {
      RecordVersion from(history.source->reader()->read(id, Payloads::Check), *history.source);
      const std::size_t wanted = frame > 0 ? frame - 1 : from.objects.empty() ? 0 : from.objects.back().frame;
      std::erase_if(from.objects, [&](const ObjectVersion& object) { return object.frame != wanted; });
      return CopiedBoxes{std::move(from.objects), from.size};
    });
  }

  void selectClass(const QString& title) {
    if (!views_.showsRecord()) views_.showRecord();
    record_.selectWhere([&](const Overlay::Object& object) { return object.label == title; });
  }

  void zoomToBox(int direction) {
    if (!views_.showsRecord()) views_.showRecord();
    views_.canvas().zoomToNext(direction);
  }

  void addKeyMenu(QMenu& menu, const ClassCount& chosen) {
    QMenu* keys = menu.addMenu(tr("Shortcut &Key"));
    for (std::size_t key = 1; key <= ClassList::kKeys; ++key) {
      const ClassCount* owner = analysis_.classes().withKey(key);
      const QString text = QString("&%1   %2").arg(key).arg(owner ? plainMenuText(shown(owner->title())) : "");
      QAction* choice =
          keys->addAction(text, this, [this, title = chosen.title(), key] { document_.setKey(title, key); });
      choice->setCheckable(true);
      choice->setChecked(analysis_.classes().keyOf(chosen) == key);
    }
  }

  void showClassMenu(const std::string& title, const QPoint& globalPosition) {
    const ClassCount* known = analysis_.classes().withTitle(title);
    if (!known) return;
    Viewing& viewing = models_.viewing;
    const QString label = displayTitle({known->id, known->name});
    const bool hidden = viewing.hidden().contains(label);
    const bool locked = viewing.locked().contains(label);
    QMenu* menu = makePopupMenu(&views_);
    menu->addAction(hidden ? tr("S&how") : tr("&Hide"), this,
                    [&viewing, each = *known, hidden] { viewing.setHidden(each, !hidden); });
    menu->addAction(tr("Show &Alone"), this, [&viewing, each = *known] { viewing.showAlone(each); });
    menu->addAction(locked ? tr("Un&lock") : tr("&Lock"), this,
                    [&viewing, each = *known, locked] { viewing.setLocked(each, !locked); });
    menu->addAction(tr("&Select in This Record"), this, [this, label] { selectClass(label); })
        ->setEnabled(!hidden && !locked && record_.detail());
    menu->addSeparator();
    addKeyMenu(*menu, *known);
    menu->addAction(tr("&Rename, Merge or Delete…"), this,
                    [this, title] { editClasses(window(), document_, analysis_, document_, title); });
    menu->popup(globalPosition);
  }

  CurrentRecord& record_ = models_.record;
  CopiedBoxes copied_;
};

}  // namespace

void addBoxCommands(const WindowParts& parts) {
  new BoxCommands(parts);
}

}  // namespace rl::ui
