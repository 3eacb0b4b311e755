#include "core/vision/features/scenes.h"

namespace rl::vision {
namespace {

void addObjects(const LabelledImage& image, const std::function<std::uint32_t(std::uint32_t)>& classOf, Scene& scene) {
  for (std::uint32_t object = 0; object < image.labels.size(); ++object) {
    const Label& label = image.labels[object];
    const Box& box = label.stored;
    if (!box.isFinite() || box.isInverted() || std::max({box.xmax, box.ymax, -box.xmin, -box.ymin}) > 2) {
      scene.isAllLabelled = false;
    } else if (label.crowd) {
      scene.crowds.push_back(box);
    } else if (std::min(box.cutToImage().width(), box.cutToImage().height()) > 1e-4F) {
      scene.things.push_back({object, box, classOf(label.classIndex)});
    }
  }
}

bool isMostlyOfBoxes(const LabelledImages& labelled) {
  std::size_t withBoxes = 0;
  std::size_t withOwnLabel = 0;
  for (const auto& chunk : labelled.chunks) {
    for (const LabelledImage& image : chunk->images) {
      withBoxes += image.labels.empty() ? 0 : 1;
      withOwnLabel += image.labels.empty() && !image.ownLabel.empty() ? 1 : 0;
    }
  }
  return withBoxes > withOwnLabel;
}

}  // namespace

std::vector<Box> Scene::boxes() const {
  std::vector<Box> all;
  for (const Thing& thing : things) all.push_back(thing.box);
  return all;
}

bool Scene::isInCrowd(const Box& box) const {
  return std::ranges::any_of(crowds, [&](const Box& crowd) { return shareIn(box, crowd) >= kMatchingIou; });
}

Scenes::Scenes(const LabelledImages& labelled) : source(labelled.source), ofBoxes(isMostlyOfBoxes(labelled)) {
  std::map<std::string, std::uint32_t> indices;
  const auto indexOf = [&](const std::string& title) {
    const auto [entry, fresh] = indices.try_emplace(title, classes.size());
    if (fresh) classes.push_back(title);
    return entry->second;
  };
  std::set<std::string> labelledSplits;
  for (const auto& chunk : labelled.chunks) {
    for (const LabelledImage& image : chunk->images) {
      Scene& scene = all.emplace_back(Scene{image.record, image.shard, image.unit().width() / image.unit().height()});
      if (ofBoxes) addObjects(image, [&](std::uint32_t inChunk) { return indexOf(chunk->classes[inChunk]); }, scene);
      if (!ofBoxes && !image.ownLabel.empty()) scene.things.push_back({0, kWholeImage, indexOf(image.ownLabel)});
      if (!scene.things.empty()) labelledSplits.insert(splitOf(scene));
    }
  }
  for (Scene& scene : all) scene.isAllLabelled &= labelledSplits.contains(splitOf(scene));
}

const Scene* Scenes::find(RecordId record) const {
  const auto found = std::ranges::lower_bound(all, record, {}, &Scene::record);
  return found != all.end() && found->record == record ? &*found : nullptr;
}

}  // namespace rl::vision
