#include "core/query/evaluator.h"

#include <algorithm>
#include <numeric>

#include "core/query/value_test.h"

namespace rl {
namespace {

/// The value of part of a filter. Terms on objects keep a value for each, so that `and` joins them on the same object;
/// `rows` is then the value for a record with no object to offer.
struct Truth {
  Mask rows;
  std::optional<Mask> objects;
};

Mask takeObjects(Truth& truth, const CatalogChunk& chunk) {
  if (truth.objects) return std::move(*truth.objects);
  Mask objects(chunk.boxes.size());
  for (std::size_t row = 0; row < truth.rows.size(); ++row) {
    if (truth.rows[row] != 0)
      std::fill(objects.begin() + chunk.ends[row].objects, objects.begin() + chunk.ends[row + 1].objects, 1);
  }
  return objects;
}

Mask takeRows(Truth& truth, const CatalogChunk& chunk) {
  if (!truth.objects) return std::move(truth.rows);
  // Running totals answer "any in this row?" without a branch that depends on the data.
  std::vector<std::uint32_t> before(truth.objects->size() + 1);
  std::inclusive_scan(truth.objects->begin(), truth.objects->end(), before.begin() + 1, std::plus(), std::uint32_t{0});
  return maskOf(truth.rows.size(), [&](std::size_t row) {
    return truth.rows[row] | int{before[chunk.ends[row + 1].objects] != before[chunk.ends[row].objects]};
  });
}

using Both = std::bit_and<std::uint8_t>;
using Either = std::bit_or<std::uint8_t>;

template <typename Connective>
Truth joined(Truth left, Truth right, const CatalogChunk& chunk) {
  const auto join = [](Mask ours, const Mask& theirs) {
    std::ranges::transform(ours, theirs, ours.begin(), Connective());
    return ours;
  };
  if (left.objects || right.objects) left.objects = join(takeObjects(left, chunk), takeObjects(right, chunk));
  left.rows = join(std::move(left.rows), right.rows);
  return left;
}

Mask inverted(Mask mask) {
  for (std::uint8_t& value : mask) value ^= 1;
  return mask;
}

}  // namespace

class FilterEvaluator::Node {
 public:
  Node(const FilterNode& node, const Dataset& dataset, const RecordSet& reviewed)
      : node_(node), dataset_(dataset), reviewed_(reviewed) {
    if (node.kind == FilterNode::Kind::Term) test_.emplace(node);
    for (const FilterNode& child : node.children) children_.emplace_back(child, dataset, reviewed);
  }

  void observe(const Example& example, const Layout& layout) {
    for (Node& child : children_) child.observe(example, layout);
    if (test_ && node_.field == Field::Attribute) observeObjects(example, layout);
    if (!test_ || node_.field != Field::Feature) return;
    const FeatureView* feature = example.find(node_.key);
    const auto meets = [&](const FeatureView& each) { return test_->onFeature(each); };
    const bool met = (feature && meets(*feature)) ||
                     std::ranges::any_of(example.findList(node_.key).value_or(Example::Steps()), meets);
    observed_.push_back(met ? 1 : 0);
  }

  Truth evaluate(const CatalogChunk& chunk, bool perObject) {
    if (test_) return evaluateTerm(chunk);
    Truth truth = children_.front().evaluate(chunk, perObject);
    if (node_.kind == FilterNode::Kind::Not) {
      if (!perObject || !truth.objects) return {inverted(takeRows(truth, chunk))};
      return {inverted(std::move(truth.rows)), inverted(std::move(*truth.objects))};
    }
    const auto join = node_.kind == FilterNode::Kind::And ? joined<Both> : joined<Either>;
    for (Node& child : std::span(children_).subspan(1))
      truth = join(std::move(truth), child.evaluate(chunk, perObject), chunk);
    return truth;
  }

 private:
  /// An object meets the term if any of its values does, in any list of that name.
  void observeObjects(const Example& example, const Layout& layout) {
    const std::size_t first = observed_.size();
    for (const auto step : objectSteps(example, layout))
      observed_.resize(observed_.size() + countObjects({example, step}, layout));
    const auto isNamed = [&](std::string_view key) { return attributeName(key) == node_.key; };
    for (const ObjectSlices& list : readAttributes(example, layout, isNamed)) {
      for (std::size_t i = 0; i + 1 < list.bounds.size(); ++i) {
        if (test_->onValues(list.values, list.bounds[i], list.bounds[i + 1])) observed_[first + i] = 1;
      }
    }
  }

  Truth evaluateTerm(const CatalogChunk& chunk) {
    const ValueTest& test = *test_;
    const Shard& shard = dataset_.shards[chunk.shard];
    const std::size_t count = chunk.rows.size();
    const auto byRow = [&](auto holds) { return Truth{maskOf(count, holds)}; };
    const auto byNumber = [&](auto number) {
      return Truth{test.onColumn(count, [&](std::size_t row) { return static_cast<double>(number(row)); })};
    };
    const auto byBox = [&](auto number) {
      return Truth{Mask(count), test.onColumn(chunk.boxes.size(), [&, boxes = chunk.boxes.data()](std::size_t i) {
                     return number(boxes[i]);
                   })};
    };
    if (node_.answerByObject) return evaluateByObject(chunk);
    if (node_.field == Field::Split && !chunk.moved.empty()) return evaluateSplit(chunk);
    if (node_.answer) return byRow([&](std::size_t row) { return node_.answer->contains(chunk.first + row); });
    switch (node_.field) {
      case Field::Filename: return byRow([&](std::size_t row) { return test.onText(chunk.filename(row)); });
      case Field::File: return {Mask(count, test.onText(shard.name.text()) ? 1 : 0)};
      case Field::Split: return {Mask(count, test.onText(shard.split) ? 1 : 0)};
      case Field::Boxes: return byNumber([&](std::size_t row) { return chunk.classesOfObjects(row).size(); });
      case Field::Width: return byNumber([&](std::size_t row) { return chunk.rows[row].width; });
      case Field::Height: return byNumber([&](std::size_t row) { return chunk.rows[row].height; });
      case Field::Bytes: return byNumber([&](std::size_t row) { return chunk.rows[row].payloadBytes; });
      case Field::Record: return byNumber([&](std::size_t row) { return (chunk.first + row).value; });
      case Field::Label: return evaluateLabel(chunk);
      case Field::BoxArea: return byBox([](const Box& box) { return box.area(); });
      case Field::BoxWidth: return byBox([](const Box& box) { return box.width(); });
      case Field::BoxHeight: return byBox([](const Box& box) { return box.height(); });
      case Field::BoxAspect: return evaluateAspect(chunk);
      case Field::BoxXMin: return byBox([](const Box& box) { return box.xmin; });
      case Field::BoxYMin: return byBox([](const Box& box) { return box.ymin; });
      case Field::BoxXMax: return byBox([](const Box& box) { return box.xmax; });
      case Field::BoxYMax: return byBox([](const Box& box) { return box.ymax; });
      case Field::BoxX: return byBox([](const Box& box) { return box.centreX(); });
      case Field::BoxY: return byBox([](const Box& box) { return box.centreY(); });
      case Field::Picked:
      case Field::BoxPicked:
      case Field::BoxMissed:
      case Field::Tag:
      case Field::Note:
      case Field::HandEdited:
      case Field::Differs:
      case Field::PredictionScore:
      case Field::PredictionLabel:
      case Field::FalsePositive:
      case Field::FailsSpec:
      case Field::Finding:
      case Field::Severity: return {Mask(count)};
      case Field::Reviewed: return byRow([&](std::size_t row) { return reviewed_.contains(chunk.first + row); });
      case Field::Edited: return byRow([&](std::size_t row) { return chunk.rows[row].edited; });
      case Field::Dropped: return byRow([&](std::size_t row) { return chunk.rows[row].dropped; });
      case Field::Feature: return {std::exchange(observed_, {})};
      case Field::Attribute: observed_.resize(chunk.boxes.size()); return {Mask(count), std::exchange(observed_, {})};
      case Field::Word: break;
    }
    return evaluateWord(chunk);
  }

  /// What holds for a record, such as its tag, holds for each of its objects.
  Truth evaluateByObject(const CatalogChunk& chunk) const {
    const std::vector<RecordSet>& answers = *node_.answerByObject;
    Truth truth{maskOf(chunk.rows.size(),
                       [&](std::size_t row) { return node_.answer && node_.answer->contains(chunk.first + row); })};
    Mask objects = takeObjects(truth, chunk);
    for (std::size_t row = 0; row < chunk.rows.size(); ++row) {
      for (std::size_t i = 0; i < std::min<std::size_t>(chunk.classesOfObjects(row).size(), answers.size()); ++i) {
        if (answers[i].contains(chunk.first + row)) objects[chunk.ends[row].objects + i] = 1;
      }
    }
    return {std::move(truth.rows), std::move(objects)};
  }

  Truth evaluateSplit(const CatalogChunk& chunk) const {
    const std::string& ofFile = dataset_.shards[chunk.shard].split;
    return {maskOf(chunk.rows.size(), [&](std::size_t row) {
      const std::string& split = chunk.splitOf(chunk.first + row, dataset_);
      return node_.answer && split == ofFile ? node_.answer->contains(chunk.first + row) : test_->onText(split);
    })};
  }

  Truth evaluateLabel(const CatalogChunk& chunk) const {
    const Mask classes = maskOf(chunk.classes.size(), [&](std::size_t i) {
      return test_->onClass(chunk.classes[i].id, chunk.classes[i].name);
    });
    const auto meets = [&](std::uint32_t variant) { return classes[variant] != 0; };
    const auto ofBoxes = [&](const auto& variants) {
      return maskOf(variants.size(),
                    [table = classes.data(), at = variants.data()](std::size_t i) { return table[at[i]]; });
    };
    return {chunk.labelClasses.empty()
                ? Mask(chunk.rows.size())
                : maskOf(chunk.rows.size(),
                         [&](std::size_t row) { return std::ranges::any_of(chunk.classesOfImage(row), meets); }),
            chunk.boxClasses.wide.empty() ? ofBoxes(chunk.boxClasses.narrow) : ofBoxes(chunk.boxClasses.wide)};
  }

  Truth evaluateWord(const CatalogChunk& chunk) const {
    Truth inName{maskOf(chunk.rows.size(), [&](std::size_t row) { return test_->onText(chunk.filename(row)); })};
    return joined<Either>(std::move(inName), evaluateLabel(chunk), chunk);
  }

  /// Width over height, in pixels where the record states its size.
  Truth evaluateAspect(const CatalogChunk& chunk) const {
    Mask objects(chunk.boxes.size());
    for (std::size_t row = 0; row < chunk.rows.size(); ++row) {
      for (std::size_t i = chunk.ends[row].objects; i < chunk.ends[row + 1].objects; ++i) {
        objects[i] = test_->onNumber(chunk.boxes[i].aspect(chunk.rows[row].aspect())) ? 1 : 0;
      }
    }
    return {Mask(chunk.rows.size()), std::move(objects)};
  }

  const FilterNode& node_;
  const Dataset& dataset_;
  const RecordSet& reviewed_;
  std::optional<ValueTest> test_;
  std::vector<Node> children_;
  Mask observed_;
};

FilterEvaluator::FilterEvaluator(const Filter& filter, const Dataset& dataset, const RecordSet& reviewed)
    : root_(filter.empty() ? nullptr : std::make_unique<Node>(*filter.root(), dataset, reviewed)),
      needsRecords_(filter.readsRecords()) {}

FilterEvaluator::~FilterEvaluator() = default;

void FilterEvaluator::observe(const Record& record, const Schema& schema) {
  if (needsRecords_) root_->observe(record.example, schema.layouts.forShard(record.place.shard));
}

Mask FilterEvaluator::matchRecords(const CatalogChunk& chunk) {
  Truth truth = root_ ? root_->evaluate(chunk, false) : Truth{Mask(chunk.rows.size(), 1)};
  return takeRows(truth, chunk);
}

Mask FilterEvaluator::matchObjects(const CatalogChunk& chunk) {
  Truth truth = root_ ? root_->evaluate(chunk, true) : Truth{Mask(chunk.rows.size(), 1)};
  return takeObjects(truth, chunk);
}

const CatalogChunk& FilterEvaluator::chunkOf(const Record& record, const Schema& schema) {
  single_.begin(record.id, record.place.shard);
  single_.add(record, schema);
  observe(record, schema);
  return single_.chunk();
}

bool FilterEvaluator::matches(const Record& record, const Schema& schema) {
  return !root_ || matchRecords(chunkOf(record, schema)).front() != 0;
}

Mask FilterEvaluator::matchObjects(const Record& record, const Schema& schema) {
  return matchObjects(chunkOf(record, schema));
}

}  // namespace rl
