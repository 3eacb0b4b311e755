#pragma once

#include <string>
#include <vector>

#include "core/dataset/catalog/catalog.h"
#include "core/query/filter.h"

/// A title such as "#7" means the class of that name if the dataset has one, and otherwise the id 7.
namespace rl {

/// The values of the filter's `label` terms.
std::vector<std::string> classesNamedBy(const Filter& filter);

/// Whether the terms on classes rule out this one, whatever else is true of an object. `label = cat and split = val`
/// rules out every class but cat.
bool rulesOutClass(const Filter& filter, const ClassVariant& variant);

/// Whether records can name a class that no label map has.
bool hasClassTexts(const Dataset& dataset, const Layouts& layouts);

/// `filter` with these titles taken as names.
Filter withNamesLikeIds(const Filter& filter, const std::vector<std::string>& names);
/// With those that name a class in a label map or a record. `cached` may be null or out of date.
Result<Filter> withNamesLikeIds(const Filter& filter, const RecordSource& source, const Catalog* cached, Job& job);

}  // namespace rl
