#include "core/query/class_terms.h"

#include <algorithm>
#include <mutex>

#include "core/query/value_test.h"

namespace rl {
namespace {

/// Nothing if it depends on more than the class.
std::optional<bool> holdsForClass(const FilterNode& node, const ClassVariant& variant) {
  if (node.kind == FilterNode::Kind::Term)
    return node.field == Field::Label ? std::optional(ValueTest(node).onClass(variant.id, variant.name)) : std::nullopt;
  if (node.kind == FilterNode::Kind::Not) {
    const std::optional<bool> inner = holdsForClass(node.children.front(), variant);
    return inner ? std::optional(!*inner) : std::nullopt;
  }
  const bool decisive = node.kind == FilterNode::Kind::Or;
  std::optional<bool> outcome = !decisive;
  for (const FilterNode& child : node.children) {
    const std::optional<bool> holds = holdsForClass(child, variant);
    if (holds == decisive) return decisive;
    if (!holds) outcome.reset();
  }
  return outcome;
}

}  // namespace

bool rulesOutClass(const Filter& filter, const ClassVariant& variant) {
  return !filter.empty() && !holdsForClass(*filter.root(), variant).value_or(true);
}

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
    RL_ASSIGN(const std::set<ClassVariant> variants, findClassVariants(source, cached, job));
    for (const ClassVariant& variant : variants) unseen.erase(variant.name);
  }
  std::erase_if(titles, [&](const std::string& title) { return unseen.contains(title); });
  return withNamesLikeIds(filter, titles);
}

}  // namespace rl
