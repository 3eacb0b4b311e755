#include "core/vision/misplacement.h"

#include "core/vision/fit/sample.h"

namespace rl::vision {
namespace {

constexpr std::array<Misplacement::Remedy, 7> kRemedies{
    BoxTurn::Transpose,        BoxTurn::TransposePixels,     BoxTurn::FlipX, BoxTurn::FlipY, BoxTurn::FlipBoth,
    Misplacement::Owner::Next, Misplacement::Owner::Previous};
constexpr Index kPlacings = 1 + kRemedies.size();  // the first is as it is

std::vector<Box> boxesAfter(const Misplacement::Remedy& remedy, const Scene& scene,
                            std::span<const Scene* const> ofSplit) {
  if (const auto* turn = std::get_if<BoxTurn>(&remedy)) {
    std::vector<Box> boxes = scene.boxes();
    for (Box& box : boxes) box = turned(box.as<double>(), *turn, scene.aspect).as<float>();
    return boxes;
  }
  const auto own = static_cast<std::size_t>(std::ranges::lower_bound(ofSplit, &scene) - ofSplit.begin());
  const bool isNext = std::get<Misplacement::Owner>(remedy) == Misplacement::Owner::Next;
  return ofSplit[(own + (isNext ? 1 : ofSplit.size() - 1)) % ofSplit.size()]->boxes();
}

/// Sums for a linear fit of how central each patch is in a box, for every placing of the boxes at once.
struct PlacingSums {
  static constexpr Index kInputs = PatchMap::kCoarseWidth + 1;

  void add(const Sampled& image, std::span<const Scene* const> ofSplit) {
    const PatchMap& map = image.map;
    Matrix inputs(map.size(), kInputs);
    inputs << map.patches().leftCols<PatchMap::kCoarseWidth>(), Eigen::VectorXf::Ones(map.size());
    Matrix targets = Matrix::Zero(map.size(), kPlacings);
    for (Index placing = 0; placing < kPlacings; ++placing) {
      for (const Box& each :
           placing == 0 ? image.scene->boxes() : boxesAfter(kRemedies[placing - 1], *image.scene, ofSplit)) {
        const Box box = map.inPatches(each.cutToImage());
        for (auto y = static_cast<Index>(box.ymin); static_cast<float>(y) < box.ymax; ++y) {
          for (auto x = static_cast<Index>(box.xmin); static_cast<float>(x) < box.xmax; ++x)
            targets(y * map.columns() + x, placing) =
                std::max(targets(y * map.columns() + x, placing), centrality(box, x, y));
        }
      }
    }
    products += times(inputs, inputs, Transposed::First);
    crossed += times(targets, inputs, Transposed::First);
    squares += targets.cwiseAbs2().colwise().sum();
  }

  /// The share of the variance in `other` that a fit to these explains.
  Row explainedIn(const PlacingSums& other) const {
    const float patches = products(kInputs - 1, kInputs - 1);
    const Matrix root = whiteningFor(products + (0.02F * patches + 1) * Matrix::Identity(kInputs, kInputs));
    const Matrix weights = times(times(crossed, root), root, Transposed::Second);
    const Row gains =
        weights.cwiseProduct(2 * other.crossed - times(weights, other.products)).rowwise().sum().transpose();
    const Row ofMean =
        other.crossed.col(kInputs - 1).transpose().cwiseAbs2() / other.products(kInputs - 1, kInputs - 1);
    return (gains - ofMean).cwiseQuotient((other.squares - ofMean).cwiseMax(1e-6F));
  }

  Matrix products = Matrix::Zero(kInputs, kInputs);
  Matrix crossed = Matrix::Zero(kPlacings, kInputs);
  Row squares = Row::Zero(kPlacings);
};

Misplacement::Remedy orBetterGuess(const Misplacement::Remedy& remedy, const RecordSource& source, std::size_t shard) {
  using enum BoxOrder;
  const Layout& layout = source.schema()->layouts.forShard(shard);
  const bool transposes = remedy == kRemedies[0] || remedy == kRemedies[1];
  const bool isGuessed =
      layout.boxKeys.size() == 1 &&
      std::ranges::count(source.dataset().schemaNotices, Notice::Kind::LayoutGuessed, &Notice::kind) > 0;
  for (const auto& [order, other] : {std::pair(Xyxy, Yxyx), {Yxyx, Xyxy}, {Xywh, Yxhw}, {Yxhw, Xywh}}) {
    if (transposes && isGuessed && layout.boxOrder == order) return other;
  }
  return remedy;
}

}  // namespace

std::string Misplacement::describe() const {
  constexpr std::array kTurns{"with x and y exchanged", "with x and y exchanged in pixels", "flipped left to right",
                              "flipped top to bottom", "flipped both ways"};
  const std::string boxes =
      split.empty() ? "the boxes" : fmt::format("the boxes of the split \"{}\"", printable(split));
  if (const auto* order = std::get_if<BoxOrder>(&remedy))
    return fmt::format("{} fit the pictures far better when they are read as {}", boxes, rl::describe(*order));
  if (const auto* turn = std::get_if<BoxTurn>(&remedy))
    return fmt::format("{} fit the pictures far better {}", boxes, kTurns[static_cast<std::size_t>(*turn)]);
  return fmt::format("{} are off by one record: each picture fits those of the {} record far better", boxes,
                     std::get<Owner>(remedy) == Owner::Next ? "next" : "previous");
}

std::vector<Misplacement> findMisplacements(const Scenes& scenes, std::span<const Sampled> sample) {
  constexpr std::size_t kLeastImages = 10;
  struct Split {
    std::vector<const Scene*> scenes;
    std::array<PlacingSums, 2> halves;
    std::size_t images = 0;
  };
  std::map<std::string, Split> splits;
  for (const Scene& scene : scenes.all) splits[scenes.splitOf(scene)].scenes.push_back(&scene);
  for (const Sampled& image : sample) {
    Split& split = splits[scenes.splitOf(*image.scene)];
    if (!image.scene->things.empty()) split.halves[split.images++ % 2].add(image, split.scenes);
  }

  std::vector<Misplacement> found;
  for (const auto& [name, split] : splits) {
    if (split.images < kLeastImages) continue;
    const Row explained =
        (split.halves[0].explainedIn(split.halves[1]) + split.halves[1].explainedIn(split.halves[0])) / 2;
    Index best = 0;
    if (explained.maxCoeff(&best) > 1.25F * std::max(explained[0], 0.0F) + 0.08F)
      found.push_back({name, orBetterGuess(kRemedies[best - 1], *scenes.source, split.scenes.front()->shard)});
  }
  return found;
}

}  // namespace rl::vision
