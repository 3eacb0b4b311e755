#include "core/edit/ops/ops.h"
#include "core/example/compare.h"
#include "core/predictions/pixel_box.h"
#include "core/report/versions.h"

namespace rl {
namespace {

std::string textOfBox(const Box& box) {
  return fmt::format("{} {} {} {}", box.xmin, box.ymin, box.xmax, box.ymax);
}

class Proposer {
 public:
  Proposer(const RecordVersion& base, const RecordVersion& theirs, const RecordVersion& ours,
           const std::function<std::string(const std::string&)>& renamed)
      : base_(base), theirs_(theirs), ours_(ours), objects_(ours.objects) {
    for (ObjectVersion& object : objects_) object.title = renamed(object.title);
    ourNumbers_ = matchObjects(base.objects, objects_);
  }

  /// Nothing if we have it already.
  std::optional<Proposal> make(const Change& change) const {
    const std::optional<std::size_t> number = change.before ? ourNumbers_[*change.before] : std::nullopt;
    Proposal proposal{.words = describe(change, base_, theirs_, number), .object = number};
    const bool isNews = change.kind == Change::Kind::Add ? ofNewObject(change, proposal)
                        : change.before                  ? ofObject(change, proposal)
                                                         : ofRecord(change, proposal);
    const Box* place = change.after    ? &theirs_.objects[*change.after].box
                       : change.before ? &base_.objects[*change.before].box
                                       : nullptr;
    proposal.key =
        hashOfBytes(fmt::format("{} {} {}", static_cast<int>(change.kind), change.key, place ? textOfBox(*place) : ""));
    return isNews ? std::optional(std::move(proposal)) : std::nullopt;
  }

 private:
  /// What an object's other lists hold, as far as it means the same on our picture.
  ObjectValues fitting(ObjectValues values) const {
    if (theirs_.size != ours_.size)
      std::erase_if(values, [&](const ObjectValue& value) { return holdsGeometry(*ours_.layout, value.key); });
    return values;
  }

  bool ofNewObject(const Change& change, Proposal& proposal) const {
    constexpr double kSamePlace = 0.7;
    const ObjectVersion& is = theirs_.objects[*change.after];
    for (std::size_t i = 0; i < objects_.size(); ++i) {
      if (objects_[i].frame != is.frame || std::ranges::count(ourNumbers_, i) > 0) continue;
      if (areSameBox(objects_[i].box, is.box) && objects_[i].title == is.title) return false;
      if (iouOf(objects_[i].box, is.box) >= kSamePlace) proposal.conflict = fmt::format("box {} is there already", i);
    }
    const auto label = is.title.empty() ? std::nullopt : std::optional(is.title);
    proposal.op = op::ChangeObjects{
        {{.box = is.box.as<double>(), .label = label, .values = fitting(is.values), .frame = is.frame}}};
    proposal.box = is.box;
    proposal.title = is.title;
    return true;
  }

  bool ofObject(const Change& change, Proposal& proposal) const {
    using enum Change::Kind;
    if (!proposal.object) {
      proposal.conflict = "that box is gone here";
      proposal.canBeMade = false;
      return change.kind != Delete;
    }
    const ObjectVersion& was = base_.objects[*change.before];
    const ObjectVersion& own = objects_[*proposal.object];
    const bool wasRelabelled = own.title != was.title;
    const bool wasMoved = !isAboutAsItWas(own.box, was.box);
    ObjectChange made{.object = proposal.object, .deletes = change.kind == Delete};
    if (change.after) {
      const ObjectVersion& is = theirs_.objects[*change.after];
      if (change.kind == Relabel && own.title != is.title) made.label = is.title;
      if (change.kind == Move && !areSameBox(own.box, is.box)) made.box = is.box.as<double>();
      if (change.kind == Values)
        made.values = changedValues(own, {.box = own.box, .values = fitting(changedValues(was, is, *base_.layout))},
                                    *ours_.layout);
      if (!made.label && !made.box && made.values.empty()) return false;
      proposal.box = made.box ? is.box : own.box;
      proposal.title = made.label.value_or(own.title);
    }
    if (wasRelabelled && change.kind != Move)
      proposal.conflict = fmt::format("it is {} here", printable(own.title, 80));
    // A box of the same class and size in another place may well be another object.
    constexpr double kSameObject = 0.5;
    if (wasMoved &&
        (change.kind == Move || change.kind == Delete || iouOf(own.box.ordered(), was.box.ordered()) < kSameObject))
      proposal.conflict = "it lies elsewhere here";
    proposal.op = op::ChangeObjects{{std::move(made)}};
    return true;
  }

  /// A script that writes the records again may round otherwise.
  bool isAboutAsItWas(const Box& own, const Box& was) const {
    const double pixel = ours_.size.isEmpty() ? 0.002 : 1.01 / std::min(ours_.size.width(), ours_.size.height());
    return areSameBox(own, was) || std::max({std::abs(own.xmin - was.xmin), std::abs(own.ymin - was.ymin),
                                             std::abs(own.xmax - was.xmax), std::abs(own.ymax - was.ymax)}) <= pixel;
  }

  bool ofRecord(const Change& change, Proposal& proposal) const {
    const auto offer = [&](auto valueOf, Op op) {
      proposal.op = std::move(op);
      if (valueOf(ours_) != valueOf(base_)) proposal.conflict = "it has changed here too";
      return valueOf(ours_) != valueOf(theirs_);
    };
    const auto member = [](auto field) { return [field](const RecordVersion& version) { return version.*field; }; };
    const auto feature = [&](const RecordVersion& version) {
      const auto found = version.features.find(change.key);
      return found == version.features.end() ? std::nullopt : std::optional(found->second);
    };
    const std::string& filenameKey = (*ours_.layout)[Role::Filename];
    switch (change.kind) {
      using enum Change::Kind;
      case Drop: return offer(member(&RecordVersion::dropped), op::DropRecords());
      case Restore: return offer(member(&RecordVersion::dropped), op::RestoreRecords());
      case Split: return offer(member(&RecordVersion::split), op::MoveToSplit{theirs_.split});
      case ImageLabels: return offer(member(&RecordVersion::labels), op::SetImageLabels{theirs_.labels});
      case Filename:
        return !filenameKey.empty() &&
               offer(member(&RecordVersion::filename), op::SetFeature{filenameKey, BytesValues{theirs_.filename}});
      default: break;
    }
    const std::optional<FeatureValues> values = feature(theirs_);
    return offer(feature, values ? Op(op::SetFeature{change.key, *values}) : Op(op::DeleteFeature{change.key}));
  }

  const RecordVersion& base_;
  const RecordVersion& theirs_;
  const RecordVersion& ours_;
  std::vector<ObjectVersion> objects_;                  // ours, with classes as they call them
  std::vector<std::optional<std::size_t>> ourNumbers_;  // of the objects of `base_`
};

}  // namespace

std::vector<Proposal> propose(const RecordVersion& base, const RecordVersion& theirs, const RecordVersion& ours,
                              const std::function<std::string(const std::string&)>& renamed) {
  const Proposer proposer(base, theirs, ours, renamed);
  std::vector<Proposal> proposals;
  for (const Change& change : changesBetween(base, theirs)) {
    if (auto proposal = proposer.make(change)) proposals.push_back(std::move(*proposal));
  }
  return proposals;
}

std::vector<Edit> editsFor(RecordId record, std::span<const Proposal> proposals) {
  std::vector<Edit> edits;
  op::ChangeObjects ofObjects;
  for (const Proposal& proposal : proposals) {
    if (!proposal.canBeMade) continue;
    const auto* own = proposal.op.as<op::ChangeObjects>();
    own ? void(std::ranges::copy(own->changes, std::back_inserter(ofObjects.changes)))
        : edits.push_back(editOf(record, proposal.op));
  }
  // First, since boxes in pixels are measured against a size that another edit may change.
  if (!ofObjects.changes.empty()) edits.insert(edits.begin(), editOf(record, std::move(ofObjects)));
  return edits;
}

}  // namespace rl
