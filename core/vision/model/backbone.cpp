#include "core/vision/model/backbone.h"

#include <nlohmann/json.hpp>

#include "core/base/json.h"
#include "core/storage/storage.h"
#include "core/vision/model/model_files.h"
#include "core/vision/model/safetensors.h"

namespace rl::vision {
namespace {

constexpr Index kPatchArea = Index{Backbone::kPatchPixels} * Backbone::kPatchPixels;

/// The weights by which PyTorch's bicubic interpolation makes `to` values of `from`.
Matrix bicubicWeights(Index to, Index from) {
  constexpr double kSharpness = -0.75;
  Matrix weights = Matrix::Zero(to, from);
  for (Index i = 0; i < to; ++i) {
    const double place = (static_cast<double>(i) + 0.5) * static_cast<double>(from) / static_cast<double>(to) - 0.5;
    const auto below = static_cast<Index>(std::floor(place));
    for (Index tap = below - 1; tap <= below + 2; ++tap) {
      const double x = std::abs(place - static_cast<double>(tap));
      const double weight =
          x <= 1 ? ((kSharpness + 2) * x - kSharpness - 3) * x * x + 1 : kSharpness * (((x - 5) * x + 8) * x - 4);
      weights(i, std::clamp<Index>(tap, 0, from - 1)) += static_cast<float>(weight);
    }
  }
  return weights;
}

using Batch = Eigen::Map<Matrix, 0, Eigen::OuterStride<>>;

Index batchesIn(const Matrix& tokens) {
  return (tokens.rows() + kTokenBatch - 1) / kTokenBatch;
}

/// Batches are interleaved, so that each is spread over the whole image.
Batch batchOf(Matrix& tokens, Index number) {
  const Index count = batchesIn(tokens);
  return {tokens.row(number).data(), (tokens.rows() - number + count - 1) / count, tokens.cols(),
          Eigen::OuterStride<>(count * tokens.cols())};
}

/// Keeps the first failure, and gives a blank in its place, so that a caller can list its tensors without a check after
/// each.
struct WeightReader {
  const SafeTensors& tensors;
  Result<> outcome;

  Matrix operator()(const std::string& name, Index rows, Index columns) {
    Result<Matrix> values = outcome.and_then([&] { return tensors.read(name, rows, columns); });
    if (!values) outcome = Failure(values.error());
    return values ? std::move(*values) : Matrix::Ones(rows, columns);
  }
};

}  // namespace

struct Backbone::Config {
  Index width = 0;
  Index hidden = 0;
  Index heads = 0;
  Index layers = 0;
  Index side = 0;  ///< of the grid that it was trained on
  float epsilon = 0;

  static Result<Config> parse(std::string_view text) {
    RL_ASSIGN(const Json json, parseJson(text));
    JsonFields fields(json);
    if (fields.bytes("model_type") != "dinov2") return fail(R"(its "model_type" is not "dinov2")");
    const auto number = [&](const char* name, std::int64_t usual) {
      return std::clamp<Index>(fields.integer(name).value_or(usual), 0, 1 << 20);
    };
    const Json* epsilon = fields.find("layer_norm_eps");
    const Config config{.width = number("hidden_size", 768),
                        .hidden = number("hidden_size", 768) * number("mlp_ratio", 4),
                        .heads = number("num_attention_heads", 12),
                        .layers = number("num_hidden_layers", 12),
                        .side = number("image_size", 224) / kPatchPixels,
                        .epsilon = epsilon ? floatFromJson(*epsilon).value_or(0) : 1e-6F};
    const bool isOfKnownKind = !fields.boolean("use_swiglu_ffn").value_or(false) &&
                               fields.bytes("hidden_act").value_or("gelu") == "gelu" &&
                               number("patch_size", kPatchPixels) == kPatchPixels;
    const bool isOfKnownSize = config.width >= 384 && config.width <= 1024 && config.hidden == 4 * config.width &&
                               config.heads > 0 && config.width % config.heads == 0 && config.side > 0 &&
                               config.side <= 128 && config.epsilon > 0;
    if (fields.failed()) RL_TRY(fields.finish());
    if (!isOfKnownKind || !isOfKnownSize) return fail("of DINOv2, only the small, base and large models are supported");
    return config;
  }
};

Result<std::shared_ptr<const Backbone>> Backbone::load(const Location& folder, Job& job,
                                                       std::optional<Precision> precision) {
  if (folder.empty()) RL_TRY(fetchUsualModel(job));
  job.beginStage("Loading the model", 0);
  const Location configPath = (folder.empty() ? usualModelFolder() : folder) / kConfigFile.name;
  const Location weightsPath = configPath.withFilename(kWeightsFile.name);
  RL_ASSIGN(const std::string text, readTextFile(configPath));
  RL_ASSIGN(const WholeFilePtr file, readWhole(weightsPath));
  const std::string hash = sha256TextOf(file->bytes());
  for (const auto& [path, isSound] :
       {std::pair(configPath, sha256TextOf(text) == kConfigFile.sha256), {weightsPath, hash == kWeightsFile.sha256}}) {
    if (folder.empty() && !isSound)
      return failAt(path, ErrorCode::Damaged,
                    "it is cut short or changed, as it does not match the model's SHA-256. Delete it, and it will be "
                    "downloaded again");
  }
  RL_ASSIGN(const Config config, inFile(configPath, Config::parse(text)));
  RL_ASSIGN(const SafeTensors tensors, inFile(weightsPath, SafeTensors::parse(file->bytes())));
  const Precision chosen = precision.value_or(hash == kWeightsFile.sha256 ? Precision::Integer : Precision::Float);
  auto backbone = std::make_shared<Backbone>();
  RL_TRY(inFile(weightsPath, backbone->readWeights(tensors, config, chosen)));
  RL_TRY(file->checkUnchanged());
  backbone->identity_ =
      fmt::format("{} {} {} {} {}", hash, config.heads, config.layers, config.epsilon, static_cast<int>(chosen));
  return backbone;
}

Result<> Backbone::readWeights(const SafeTensors& tensors, const Config& config, Precision precision) {
  const Index width = config.width;
  WeightReader read{tensors};
  const auto norm = [&](const std::string& name) {
    return LayerNorm{read(name + ".weight", 1, width), read(name + ".bias", 1, width), config.epsilon};
  };
  const auto linear = [&](const std::string& name, Index inputs, const Row& scale, Precision how) {
    return Linear(scale.asDiagonal() * read(name + ".weight", scale.size(), inputs),
                  scale.cwiseProduct(read(name + ".bias", 1, scale.size())), how);
  };

  heads_ = config.heads;
  pixelWeights_ = read("embeddings.patch_embeddings.projection.weight", width, 3 * kPatchArea);
  pixelBias_ = read("embeddings.patch_embeddings.projection.bias", 1, width);
  const Matrix positions = read("embeddings.position_embeddings", 1 + config.side * config.side, width);
  classToken_ = read("embeddings.cls_token", 1, width) + positions.row(0);
  positions_ = Matrix::Map(positions.data() + width, config.side, config.side * width);
  last_ = norm("layernorm");
  for (Index i = 0; i < config.layers && read.outcome; ++i) {
    const std::string layer = fmt::format("encoder.layer.{}.", i);
    Matrix weights(3 * width, width);
    Row bias(3 * width);
    for (Index first = 0; const char* part : {"query", "key", "value"}) {
      const float scale = first == 0 ? std::sqrt(static_cast<float>(heads_) / static_cast<float>(width)) : 1;
      weights.middleRows(first, width) =
          scale * read(fmt::format("{}attention.attention.{}.weight", layer, part), width, width);
      bias.segment(first, width) = scale * read(fmt::format("{}attention.attention.{}.bias", layer, part), 1, width);
      first += width;
    }
    // Rounding in the first block's hidden layer would cost as much as in all the others together.
    const Precision ofHidden = i == 0 ? Precision::Float : precision;
    blocks_.push_back({.beforeAttention = norm(layer + "norm1"),
                       .toAttention = Linear(weights, bias, precision),
                       .fromAttention = linear(layer + "attention.output.dense", width,
                                               read(layer + "layer_scale1.lambda1", 1, width), precision),
                       .beforeHidden = norm(layer + "norm2"),
                       .toHidden = linear(layer + "mlp.fc1", width, Row::Ones(config.hidden), ofHidden),
                       .fromHidden = linear(layer + "mlp.fc2", config.hidden,
                                            read(layer + "layer_scale2.lambda1", 1, width), ofHidden)});
  }
  if (read.outcome && tensors.has(fmt::format("encoder.layer.{}.norm1.weight", config.layers)))
    return fail("it has more than the {} that config.json calls for", countOf(config.layers, "layer"));
  return read.outcome;
}

Matrix Backbone::tokensOf(const QImage& pixels) const {
  const Index columns = pixels.width() / kPatchPixels;
  const Index rows = pixels.height() / kPatchPixels;
  const QImage rgb = pixels.convertToFormat(QImage::Format_RGB888);
  // ImageNet's, which the model was trained with.
  constexpr std::array kMeans{0.485F, 0.456F, 0.406F};
  constexpr std::array kDeviations{0.229F, 0.224F, 0.225F};
  Matrix patches = Matrix::Zero(1 + rows * columns, 3 * kPatchArea);
  for (int y = 0; y < rgb.height(); ++y) {
    const uchar* level = rgb.constScanLine(y);
    for (int x = 0; x < rgb.width(); ++x) {
      float* to = &patches(1 + y / kPatchPixels * columns + x / kPatchPixels,
                           y % kPatchPixels * kPatchPixels + x % kPatchPixels);
      for (Index channel = 0; channel < 3; ++channel)
        to[channel * kPatchArea] = (static_cast<float>(*level++) / 255 - kMeans[channel]) / kDeviations[channel];
    }
  }
  Matrix tokens = times(patches, pixelWeights_, Transposed::Second).rowwise() + pixelBias_;
  tokens.row(0) = classToken_;
  const Index side = positions_.rows();
  const Matrix ofRows = times(bicubicWeights(rows, side), positions_);
  const Matrix across = bicubicWeights(columns, side);
  for (Index y = 0; y < rows; ++y)
    tokens.middleRows(1 + y * columns, columns) += times(across, Matrix::Map(ofRows.row(y).data(), side, width()));
  return tokens;
}

Result<Matrix> Backbone::embed(const QImage& pixels, const Job& job) const {
  Matrix tokens = tokensOf(pixels);
  Matrix projected(tokens.rows(), 3 * width());
  Matrix attended;
  for (const Block& block : blocks_) {
    if (job.stopRequested()) return cancelled();
    Linear::Run toAttention(block.toAttention);
    for (Index i = 0; i < batchesIn(tokens); ++i) {
      const Batch own = batchOf(tokens, i);
      batchOf(projected, i) = toAttention(block.beforeAttention(own)).topRows(own.rows());
    }
    attend(projected, heads_, attended);
    Linear::Run fromAttention(block.fromAttention);
    Linear::Run toHidden(block.toHidden);
    Linear::Run fromHidden(block.fromHidden);
    for (Index i = 0; i < batchesIn(tokens); ++i) {
      Batch own = batchOf(tokens, i);
      own += fromAttention(batchOf(attended, i)).topRows(own.rows());
      Matrix& hidden = toHidden(block.beforeHidden(own));
      applyGelu(hidden);
      own += fromHidden(hidden.topRows(own.rows())).topRows(own.rows());
    }
  }
  return last_(tokens);
}

}  // namespace rl::vision
