#include "core/query/class_terms.h"

#include <algorithm>
#include <mutex>

namespace rl {

std::vector<std::string> classesNamedBy(const Filter& filter) {
  std::vector<std::string> titles;
  for (const FilterNode* term : filter.terms()) {
    if (term->field == Field::Label) std::ranges::copy(term->values, std::back_inserter(titles));
  }
  return titles;
}

bool hasClassTexts(const Dataset& dataset, const Layouts& layouts) {
  return layouts.any([&](const Layout& layout) {
    return dataset.hasKey(layout[Role::ObjectText]) || dataset.hasKey(layout[Role::LabelText]);
  });
}

Filter withNamesLikeIds(const Filter& filter, const std::vector<std::string>& names) {
  return names.empty() ? filter : filter.withTerms([&](FilterNode& term) { term.namesLikeIds = names; });
}

Result<Filter> withNamesLikeIds(const Filter& filter, const RecordSource& source, const Catalog* cached, Job& job) {
  std::vector<std::string> titles = classesNamedBy(filter);
  std::erase_if(titles, [](const std::string& title) { return !idInTitle(title); });
  std::set<std::string> unseen(titles.begin(), titles.end());
  for (const LabelMapPtr& map : source.schema()->labelMaps.maps)
    std::erase_if(unseen, [&](const std::string& title) { return map->findName(title) != nullptr; });
  if (!unseen.empty() && hasClassTexts(source.dataset(), source.schema()->layouts)) {
    std::mutex mutex;
    RL_TRY(scanCatalog(source, cached, job, [&](std::size_t, const CatalogChunk& chunk) {
      const std::scoped_lock lock(mutex);
      for (const ClassVariant& variant : chunk.classes) unseen.erase(variant.name);
    }));
  }
  std::erase_if(titles, [&](const std::string& title) { return unseen.contains(title); });
  return withNamesLikeIds(filter, titles);
}

}  // namespace rl
