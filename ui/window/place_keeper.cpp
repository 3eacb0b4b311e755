#include <QSettings>

#include "core/example/compare.h"
#include "core/query/outside_terms.h"
#include "ui/window/commands.h"

namespace rl::ui {
namespace {

constexpr int kPlaceVersion = 1;

/// Where the user was in a dataset.
struct Place {
  RecordId record;
  QString view;
  QString filter;
  SortOrder order;
  QString comparedWith;
  std::set<std::uint64_t> rejected;

  bool operator==(const Place&) const = default;
};

/// Returns to the same record, view, filter, sort and comparison when the same files are opened again.
class PlaceKeeper final : public Commands {
 public:
  explicit PlaceKeeper(const WindowParts& parts) : Commands(parts) {
    timer_.setSingleShot(true);
    timer_.setInterval(2000);
    connect(&timer_, &QTimer::timeout, this, &PlaceKeeper::write);
    connect(&document_, &Document::leaving, this, &PlaceKeeper::write);
    connect(&document_, &Document::completed, this, &PlaceKeeper::comeBack);
    connect(&models_.list, &RecordList::currentChanged, this, &PlaceKeeper::note);
    connect(&models_.list, &RecordList::filterApplied, this, &PlaceKeeper::note);
    connect(&models_.comparer, &Comparer::changed, this, &PlaceKeeper::note);
    connect(&views_, &QStackedWidget::currentChanged, this, &PlaceKeeper::note);
    connect(&models_.comparer, &Comparer::started, this, [this] {
      const std::optional<Place> place = std::exchange(awaited_, std::nullopt);
      if (place && models_.list.filter().empty()) restoreList(*place);
    });
    connect(&models_.comparer, &Comparer::failed, this, [this] { awaited_.reset(); });
  }
  ~PlaceKeeper() override { write(); }

 private:
  QString fileOfPlace() const {
    std::string paths;
    for (const Shard& shard : document_.source()->sources()->shards) paths += shard.name.text() + '\n';
    const std::uint64_t key = hashOfBytes(document_.dataset().root.text() + '\n' + paths);
    return qs((document_.journalFolder() / "places" / fmt::format("{:016x}.ini", key)).text());
  }

  /// The models forget a dataset one by one as it is replaced, which is no move of the user's.
  void note() {
    const RecordList& list = models_.list;
    if (!document_.isOpen() || document_.source()->sharedDataset() != dataset_.lock() || list.isUpdating() || awaited_)
      return;
    const QAction* view = actions_.views->checkedAction();
    const Place now{list.current().value_or(RecordId(0)),
                    view ? view->objectName() : "",
                    qs(list.filter().text()),
                    list.sortOrder(),
                    qs(models_.comparer.path().text()),
                    models_.comparer.rejected()};
    if (std::exchange(place_, now) == now) return;
    isUnsaved_ = true;
    timer_.start();
  }

  void write() {
    if (!std::exchange(isUnsaved_, false)) return;
    QSettings settings(file_, QSettings::IniFormat);
    settings.setValue("version", kPlaceVersion);
    settings.setValue("record", place_.record.value);
    settings.setValue("view", place_.view);
    settings.setValue("filter", place_.filter);
    settings.setValue("sort", static_cast<int>(place_.order.key));
    settings.setValue("descending", place_.order.descending);
    settings.setValue("compared_with", place_.comparedWith);
    QStringList rejected;
    for (const std::uint64_t key : place_.rejected) rejected << QString::number(key, 16);
    settings.setValue("rejected", rejected.join(' '));
  }

  std::optional<Place> read() const {
    const QSettings settings(file_, QSettings::IniFormat);
    if (settings.value("version").toInt() != kPlaceVersion) return std::nullopt;
    const int key = std::clamp(settings.value("sort").toInt(), 0, static_cast<int>(SortKey::Sharpness));
    Place place{RecordId(settings.value("record").toUInt()),
                settings.value("view").toString(),
                settings.value("filter").toString(),
                {static_cast<SortKey>(key), settings.value("descending").toBool()},
                settings.value("compared_with").toString()};
    for (const QString& each : settings.value("rejected").toString().split(' ', Qt::SkipEmptyParts))
      place.rejected.insert(each.toULongLong(nullptr, 16));
    return place;
  }

  void comeBack() {
    write();
    file_ = fileOfPlace();
    awaited_.reset();
    const RecordList& list = models_.list;
    const bool hasMoved = !list.filter().empty() || list.sortOrder() != SortOrder() || list.current() > RecordId(0);
    const std::optional<Place> place = hasMoved ? std::nullopt : read();
    if (place) goTo(*place);
    place_ = place.value_or(Place());
    dataset_ = document_.source()->sharedDataset();
  }

  void goTo(const Place& place) {
    for (QAction* view : actions_.views->actions()) {
      if (view->objectName() == place.view && !view->isChecked()) view->trigger();
    }
    const Location other = pathFrom(place.comparedWith);
    if (!place.comparedWith.isEmpty() && isPresent(other)) {
      models_.comparer.start(other, place.rejected);
      if (filterOf(place).uses(Field::Differs)) return void(awaited_ = place);
    }
    restoreList(place);
  }

  static Filter filterOf(const Place& place) { return Filter::parse(place.filter.toStdString()).value_or(Filter()); }

  /// Without a filter that stood for something which is gone.
  void restoreList(const Place& place) {
    const Filter filter = filterOf(place);
    const bool isGone = asksForPicked(filter) || filter.uses(Field::FailsSpec) ||
                        (filter.uses(Field::Differs) && !models_.comparer.comparison());
    models_.list.restore(isGone ? Filter() : filter, place.order, place.record);
  }

  QString file_;
  std::weak_ptr<const Dataset> dataset_;  // that place_ is of
  Place place_;
  std::optional<Place> awaited_;  // until the comparison that its filter needs has been made
  bool isUnsaved_ = false;
  QTimer timer_;
};

}  // namespace

void addPlaceKeeper(const WindowParts& parts) {
  new PlaceKeeper(parts);
}

}  // namespace rl::ui
