#pragma once

#include <optional>

#include <QImage>

#include "core/base/job.h"
#include "core/vision/model/layers.h"

namespace rl::vision {

class SafeTensors;

/// DINOv2, as `transformers` saves and runs it. Immutable.
class Backbone {
 public:
  static constexpr int kPatchPixels = 14;

  /// An empty `folder` stands for the usual model, which is downloaded if need be. Unless told otherwise, that model
  /// runs on integers, whose error is known for it, and any other in float.
  static Result<std::shared_ptr<const Backbone>> load(const Location& folder, Job& job,
                                                      std::optional<Precision> precision = {});

  /// Equal only for those that give the same features.
  const std::string& identity() const { return identity_; }
  Index width() const { return classToken_.size(); }

  /// A row for the whole image, and then one for each patch in reading order. Both sides must be whole patches.
  Result<Matrix> embed(const QImage& pixels, const Job& job) const;

 private:
  struct Config;
  struct Block {
    LayerNorm beforeAttention;
    Linear toAttention;
    Linear fromAttention;
    LayerNorm beforeHidden;
    Linear toHidden;
    Linear fromHidden;
  };

  Result<> readWeights(const SafeTensors& tensors, const Config& config, Precision precision);
  Matrix tokensOf(const QImage& pixels) const;

  std::string identity_;
  Index heads_ = 0;
  Matrix pixelWeights_;
  Row pixelBias_;
  Row classToken_;
  Matrix positions_;  // of a square grid, with a row for each of its rows
  std::vector<Block> blocks_;
  LayerNorm last_;
};

}  // namespace rl::vision
