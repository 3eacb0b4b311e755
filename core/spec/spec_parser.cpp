#include "core/spec/spec_parser.h"

#include <algorithm>
#include <numeric>

#include "core/spec/row_partitions.h"

namespace rl {
namespace {

std::string inQuotes(std::string_view key) {
  return fmt::format("\"{}\"", printable(key));
}

std::int64_t lengthOfRow(const RowLevel& level, std::int64_t row) {
  return level.splits[static_cast<std::size_t>(row) + 1] - level.splits[static_cast<std::size_t>(row)];
}

std::int64_t longestRow(const RowLevel& level) {
  std::int64_t longest = 0;
  for (std::int64_t row = 0; row < level.rows(); ++row) longest = std::max(longest, lengthOfRow(level, row));
  return longest;
}

/// Worded to follow the key or step.
Result<> checkListFits(const FeatureSpec& feature, const FeatureView& values, const ValueViews& column) {
  const auto dtype = static_cast<FeatureKind>(column.index() + 1);
  if (values.kind() != dtype && values.kind() != FeatureKind::None)
    return fail("holds {}, but the spec asks for {}", kSpecDtypeNames[values.kind()], kSpecDtypeNames[dtype]);
  if (!feature.hasShape()) return {};
  const auto wanted = static_cast<std::size_t>(*productOfSizes(feature.shape));
  const bool anyNumberOfSteps = feature.kind == SpecKind::FixedSequence && !feature.inLists;
  if (anyNumberOfSteps ? values.size() % wanted == 0 : values.size() == wanted) return {};
  const std::string expected = feature.shape.empty()
                                   ? "the spec asks for exactly one"
                                   : fmt::format("the shape {} takes {}{}", formatList(feature.shape),
                                                 anyNumberOfSteps ? "a multiple of " : "", formatCount(wanted));
  return fail("has {}, but {}{}", countOf(values.size(), "value"), expected,
              values.size() == 0 && feature.hasDefault() ? "; a default stands in only for a missing feature" : "");
}

template <typename List>
void appendDefault(const FeatureValues& defaults, List& to) {
  using Owned = std::conditional_t<std::is_same_v<typename List::value_type, std::string_view>, BytesValues, List>;
  const auto& values = std::get<Owned>(defaults);
  to.insert(to.end(), values.begin(), values.end());
}

/// Pads each row, whose splits count `unit` values, to `length` values.
template <typename List>
void padRows(List& values, const RowLevel& rows, std::int64_t unit, std::int64_t length, const FeatureSpec& feature) {
  List padding;
  if (feature.hasDefault()) appendDefault(feature.defaultValue, padding);
  padding.resize(1);
  List padded(static_cast<std::size_t>(rows.rows() * length), padding.front());
  for (std::int64_t row = 0; row < rows.rows(); ++row) {
    std::copy_n(values.begin() + rows.splits[static_cast<std::size_t>(row)] * unit, lengthOfRow(rows, row) * unit,
                padded.begin() + row * length);
  }
  values = std::move(padded);
}

void sortEntries(ParsedTensor& sparse) {
  const std::size_t rank = sparse.shape.size();
  const auto indexOf = [&](std::size_t entry) { return std::span(sparse.indices).subspan(entry * rank, rank); };
  std::vector<std::size_t> order(sparse.indices.size() / rank);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::ranges::lexicographical_compare, indexOf);
  IntValues indices;
  for (const std::size_t entry : order) std::ranges::copy(indexOf(entry), std::back_inserter(indices));
  sparse.indices = std::move(indices);
  std::visit(
      [&](auto& values) {
        const auto unsorted = values;
        for (std::size_t i = 0; i < order.size(); ++i) values[i] = unsorted[order[i]];
      },
      sparse.values);
}

}  // namespace

Result<> SpecParser::setRecord(std::string_view payload) {
  batched_ = false;
  views_.resize(1);
  return views_.front().parse(payload, spec_.payloadKind());
}

Result<> SpecParser::setBatch(std::span<const Input> records) {
  batched_ = true;
  views_.resize(records.size());
  ids_.clear();
  for (const Input& record : records) {
    ids_.push_back(record.id);
    const std::size_t place = ids_.size() - 1;
    if (const Result<> read = views_[place].parse(record.payload, spec_.payloadKind()); !read)
      return inRecord(place, read.error());
  }
  return {};
}

Failure SpecParser::inRecord(std::size_t record, const Error& error) const {
  return batched_ ? failIn(fmt::format("record {}", ids_[record].value), error) : Failure(error);
}

void SpecParser::append(const FeatureView& values, Column& column) {
  const Overloaded read{[&](std::vector<std::string_view>& list) { values.readBytes(list); },
                        [&](FloatValues& list) { values.readFloats(list); },
                        [&](IntValues& list) { values.readInts(list); }};
  std::visit(
      [&]<typename List>(List& list) {
        if (list.empty()) return read(list);
        List& more = std::holds_alternative<List>(scratch_) ? std::get<List>(scratch_) : scratch_.emplace<List>();
        read(more);
        list.insert(list.end(), more.begin(), more.end());
      },
      column.values);
  column.rows.splits.push_back(countOfViews(column.values));
}

Result<> SpecParser::gatherFeature(const FeatureSpec& feature, const std::string& key, TrainerView& view,
                                   Column& column) {
  using Untyped = TrainerView::Untyped;
  RL_ASSIGN(const auto found, view.feature(key, batched_ && !feature.hasShape() ? Untyped::Hides : Untyped::Skipped));
  // To parse_example a feature of no kind is missing; to parse_sequence_example it is empty.
  const bool missing = !found || (found->kind() == FeatureKind::None && !spec_.sequence);
  if (missing && feature.kind == SpecKind::Fixed) {
    if (sizeOf(feature.defaultValue) == 0)
      return fail("{} is missing{}, and has no default", inQuotes(key), found ? " (it has no type)" : "");
    if (batched_)
      RL_TRY(checkMadeValues(std::ssize(views_) * *productOfSizes(feature.shape), "the defaults of " + inQuotes(key)));
    std::visit([&](auto& list) { appendDefault(feature.defaultValue, list); }, column.values);
    column.rows.splits.push_back(countOfViews(column.values));
    return {};
  }
  const FeatureView values = found.value_or(FeatureView());
  if (const Result<> fits = checkListFits(feature, values, column.values); !fits)
    return fail("{} {}", inQuotes(key), fits.error().message());
  append(values, column);
  return {};
}

Result<> SpecParser::gatherList(const FeatureSpec& feature, const std::string& key, TrainerView& view, Column& column) {
  RL_ASSIGN(const bool found, view.list(key, steps_));
  if (!found && feature.kind == SpecKind::FixedSequence && !feature.allowMissing)
    return fail("the feature list {} is missing, which the spec does not allow", inQuotes(key));
  for (std::size_t step = 0; step < steps_.size(); ++step) {
    if (const Result<> fits = checkListFits(feature, steps_[step], column.values); !fits)
      return fail("step {} of {} {}", step, inQuotes(key), fits.error().message());
    append(steps_[step], column);
  }
  column.steps.splits.push_back(column.rows.rows());
  return {};
}

Result<SpecParser::Column> SpecParser::gather(const FeatureSpec& feature, const std::string& key, FeatureKind dtype) {
  Column column{noValueViews(dtype)};
  for (std::size_t record = 0; record < views_.size(); ++record) {
    TrainerView& view = views_[record];
    const Result<> read =
        feature.inLists ? gatherList(feature, key, view, column) : gatherFeature(feature, key, view, column);
    if (!read) return inRecord(record, read.error());
  }
  return column;
}

Result<ParsedTensor> SpecParser::makeDense(const FeatureSpec& feature, Column column) const {
  ParsedTensor tensor{.values = std::move(column.values), .shape = feature.shape};
  if (feature.kind == SpecKind::FixedSequence) {
    const std::int64_t perStep = *productOfSizes(feature.shape);
    RowLevel& steps = feature.inLists ? column.steps : column.rows;
    for (std::int64_t& split : steps.splits) split /= feature.inLists ? 1 : perStep;
    const std::int64_t longest = longestRow(steps);
    tensor.shape.insert(tensor.shape.begin(), longest);
    if (batched_) {
      RL_TRY(checkMadeValues(steps.rows() * longest * perStep - countOfViews(tensor.values),
                             "the padding of " + inQuotes(feature.name)));
      std::visit([&](auto& list) { padRows(list, steps, perStep, longest * perStep, feature); }, tensor.values);
      for (std::int64_t row = 0; feature.inLists && row < steps.rows(); ++row)
        tensor.stepCounts.push_back(lengthOfRow(steps, row));
    }
  }
  if (batched_) tensor.shape.insert(tensor.shape.begin(), std::ssize(views_));
  return tensor;
}

ParsedTensor SpecParser::makeVarLen(const FeatureSpec& feature, Column column) const {
  ParsedTensor tensor{.form = ParsedTensor::Form::Sparse, .values = std::move(column.values)};
  if (batched_) tensor.shape.push_back(std::ssize(views_));
  if (feature.inLists) tensor.shape.push_back(longestRow(column.steps));
  tensor.shape.push_back(longestRow(column.rows));
  tensor.indices.reserve(static_cast<std::size_t>(column.rows.splits.back()) * tensor.shape.size());
  std::int64_t row = 0;
  for (std::int64_t record = 0; record < std::ssize(views_); ++record) {
    const std::int64_t steps = feature.inLists ? lengthOfRow(column.steps, record) : 1;
    for (std::int64_t step = 0; step < steps; ++step, ++row) {
      for (std::int64_t i = 0; i < lengthOfRow(column.rows, row); ++i) {
        if (batched_) tensor.indices.push_back(record);
        if (feature.inLists) tensor.indices.push_back(step);
        tensor.indices.push_back(i);
      }
    }
  }
  return tensor;
}

/// Like TensorFlow, this compares only a batch's totals, and takes each entry's record from the first index key.
Result<ParsedTensor> SpecParser::makeSparse(const FeatureSpec& feature, Column column) {
  ParsedTensor tensor{.form = ParsedTensor::Form::Sparse, .values = std::move(column.values), .shape = feature.shape};
  if (batched_) tensor.shape.insert(tensor.shape.begin(), std::ssize(views_));
  const auto entries = static_cast<std::size_t>(countOfViews(tensor.values));
  const std::size_t rank = tensor.shape.size();
  tensor.indices.resize(entries * rank);
  std::size_t axis = batched_ ? 1 : 0;
  for (const std::string& key : feature.indexKeys) {
    RL_ASSIGN(const Column index, gather(feature, key, FeatureKind::Int64));
    const auto& numbers = std::get<IntValues>(index.values);
    if (numbers.size() != entries) {
      return fail("{} has {} for the {} of {}", inQuotes(key), countOf(numbers.size(), "index", "indices"),
                  countOf(entries, "value"), inQuotes(feature.valueKey));
    }
    const IntValues& splits = index.rows.splits;
    for (std::size_t entry = 0; entry < entries; ++entry) {
      tensor.indices[entry * rank + axis] = numbers[entry];
      if (batched_ && axis == 1)
        tensor.indices[entry * rank] =
            std::ranges::upper_bound(splits, static_cast<std::int64_t>(entry)) - splits.begin() - 1;
    }
    ++axis;
  }
  if (!feature.alreadySorted) sortEntries(tensor);
  return tensor;
}

Result<ParsedTensor> SpecParser::makeRagged(const FeatureSpec& feature, Column column) {
  ParsedTensor tensor{.values = std::move(column.values), .shape = {column.rows.splits.back()}};
  RowPartitioner partitioner(feature, tensor);
  const bool manyOwners = batched_ || feature.inLists;
  const bool batchOfLists = batched_ && feature.inLists;
  if (manyOwners) RL_TRY(partitioner.addSplits(std::move(column.rows.splits)));
  for (auto partition = feature.partitions.rbegin(); partition != feature.partitions.rend(); ++partition) {
    PartitionValues values;
    if (!partition->isUniform()) {
      RL_ASSIGN(Column read, gather(feature, partition->key, FeatureKind::Int64));
      if (batchOfLists && feature.validate && read.steps.splits != column.steps.splits)
        return fail("{} and {} differ in their numbers of steps", inQuotes(partition->key),
                    inQuotes(feature.keyOfValues()));
      values = {std::get<IntValues>(std::move(read.values)), std::move(read.rows)};
    }
    const Result<> divided = manyOwners ? partitioner.divideEach(*partition, std::move(values))
                                        : partitioner.divide(*partition, std::move(values.numbers));
    if (!divided) {
      return fail("{} does not suit its {}{}: {}", inQuotes(feature.name), kPartitionNames[partition->kind],
                  partition->isUniform() ? "" : " " + inQuotes(partition->key), divided.error().message());
    }
  }
  if (batchOfLists) {
    if (const Result<> added = partitioner.addSplits(std::move(column.steps.splits)); !added)
      return failIn(inQuotes(feature.name), added.error());
  }
  return tensor;
}

Result<ParsedTensor> SpecParser::parse(const FeatureSpec& feature) {
  RL_ASSIGN(Column column, gather(feature, feature.keyOfValues(), feature.dtype));
  if (feature.hasShape()) return makeDense(feature, std::move(column));
  if (feature.kind == SpecKind::VarLen) return makeVarLen(feature, std::move(column));
  return feature.kind == SpecKind::Sparse ? makeSparse(feature, std::move(column))
                                          : makeRagged(feature, std::move(column));
}

Result<std::vector<ParsedTensor>> SpecParser::parseAll() {
  std::vector<ParsedTensor> tensors;
  tensors.reserve(spec_.features.size());
  for (const FeatureSpec& feature : spec_.features) {
    RL_ASSIGN(ParsedTensor tensor, parse(feature));
    tensors.push_back(std::move(tensor));
  }
  return tensors;
}

}  // namespace rl
