#include "ui/document/prediction_sets.h"

namespace rl::ui {

PredictionSets::PredictionSets(const DatasetModel& data) : data_(data) {
  connect(&data, &DatasetModel::replaced, this, [this] {
    task_.drop();
    loaded_ = {};
    source_ = nullptr;
    paths_.clear();
    chosen_.reset();
    minScores_.clear();
    Q_EMIT changed();
  });
  connect(&data, &DatasetModel::sourceChanged, this, &PredictionSets::catchUp);
  connect(this, &PredictionSets::changed, this, &PredictionSets::shownChanged);
}

std::vector<Location> PredictionSets::wantedPaths() const {
  return data_.isComplete() ? withOwnPredictions(data_.history().predictions, data_.dataset())
                            : std::vector<Location>();
}

bool PredictionSets::isCurrent() const {
  return paths_ == wantedPaths() && (paths_.empty() || source_ == data_.source());
}

/// A running comparison is left to finish, or a quick run of edits would keep a large file from ever being read.
void PredictionSets::catchUp() {
  if (isCurrent() || task_.busy()) return;
  task_.run(
      [loaded = loaded_, source = data_.source(), paths = wantedPaths()](Job& job) mutable {
        loaded.update(source, paths, job);
        return std::move(loaded);
      },
      [this, source = data_.source(), paths = wantedPaths()](LoadedPredictions loaded) {
        loaded_ = std::move(loaded);
        source_ = source;
        paths_ = paths;
        for (const ComparedPtr& each : all()) {
          // Rounded down to a step of the slider.
          if (minScores_.try_emplace(each->predictions->path, std::floor(each->bestMinScore * 100 + 1e-4) / 100).second)
            chosen_ = each->predictions->path;
        }
        Q_EMIT changed();
        catchUp();
      });
}

void PredictionSets::reread() {
  source_ = nullptr;
  catchUp();
}

ShownPredictions PredictionSets::shown() const {
  if (all().empty()) return {};
  const auto chosen =
      std::ranges::find(all(), chosen_, [](const ComparedPtr& each) { return each->predictions->path; });
  const ComparedPtr& compared = chosen == all().end() ? all().back() : *chosen;
  return {compared, minScores_.at(compared->predictions->path)};
}

void PredictionSets::choose(const Location& path) {
  chosen_ = path;
  Q_EMIT shownChanged();
}

void PredictionSets::setMinScore(double score) {
  if (all().empty()) return;
  minScores_[shown().compared->predictions->path] = score;
  Q_EMIT shownChanged();
}

}  // namespace rl::ui
