#include "core/vision/model/layers.h"

#include <oneapi/dnnl/dnnl.hpp>

namespace rl::vision {
namespace {

using Type = dnnl::memory::data_type;
using Order = dnnl::memory::format_tag;
constexpr auto kInference = dnnl::prop_kind::forward_inference;

const dnnl::engine& processor() {
  static const dnnl::engine engine(dnnl::engine::kind::cpu, 0);
  stayOnThisThread();
  return engine;
}

dnnl::memory memoryOf(const dnnl::memory::desc& shape, const void* data) {
  return {shape, processor(), const_cast<void*>(data)};
}

void execute(const dnnl::primitive& primitive, const std::unordered_map<int, dnnl::memory>& arguments) {
  dnnl::stream stream(processor());
  primitive.execute(stream, arguments);
  stream.wait();
}

// Debian 12 has oneDNN 2, and conda-forge has 3.
#if DNNL_VERSION_MAJOR >= 3
using Softmax = dnnl::softmax_forward;

template <typename Primitive>
typename Primitive::primitive_desc describe(const dnnl::primitive_attr& attributes, const auto&... arguments) {
  return {processor(), kInference, arguments..., attributes};
}

auto describeGelu(const dnnl::memory::desc& shape) {
  return describe<dnnl::eltwise_forward>({}, dnnl::algorithm::eltwise_gelu_erf, shape, shape);
}
#else
using Softmax = dnnl::softmax_v2_forward;

template <typename Primitive>
typename Primitive::primitive_desc describe(const dnnl::primitive_attr& attributes, const auto&... arguments) {
  return {typename Primitive::desc(kInference, arguments...), attributes, processor()};
}

auto describeGelu(const dnnl::memory::desc& shape) {
  return describe<dnnl::eltwise_forward>({}, dnnl::algorithm::eltwise_gelu_erf, shape);
}
#endif

// Eigen is compiled for the oldest processors, on which these loops would take a fifth of the model's time.
#if defined(__x86_64__) && !defined(RECORDLENS_SANITIZED)
#define RL_FOR_EACH_PROCESSOR [[gnu::target_clones("avx512f", "avx2", "default")]]
#else
#define RL_FOR_EACH_PROCESSOR
#endif

/// What the levels of one token stand for.
struct Range {
  float lowest = 0;
  float step = 0;
};

RL_FOR_EACH_PROCESSOR Range toLevels(const float* values, const float* mean, const float* balance, std::uint8_t* levels,
                                     Index count) {
  float lowest = 0;
  float highest = 1e-18F;
#pragma omp simd reduction(min : lowest) reduction(max : highest)
  for (Index i = 0; i < count; ++i) {
    const float level = (values[i] - mean[i]) * balance[i];
    lowest = level < lowest ? level : lowest;
    highest = level > highest ? level : highest;
  }
  const float scale = 255 / (highest - lowest);
#pragma omp simd
  for (Index i = 0; i < count; ++i)
    levels[i] = static_cast<std::uint8_t>(((values[i] - mean[i]) * balance[i] - lowest) * scale + 0.4999F);
  return {lowest, 1 / scale};
}

RL_FOR_EACH_PROCESSOR void fromLevels(float* products, Range range, const float* steps, const float* sums,
                                      const float* offset, Index count) {
#pragma omp simd
  for (Index i = 0; i < count; ++i)
    products[i] = range.step * steps[i] * products[i] + range.lowest * sums[i] + offset[i];
}

RL_FOR_EACH_PROCESSOR void standardise(const float* values, const LayerNorm& norm, float* result, Index count) {
  float mean = 0;
#pragma omp simd reduction(+ : mean)
  for (Index i = 0; i < count; ++i) mean += values[i];
  mean /= static_cast<float>(count);
  float squares = 0;
#pragma omp simd reduction(+ : squares)
  for (Index i = 0; i < count; ++i) squares += (values[i] - mean) * (values[i] - mean);
  const float unit = 1 / std::sqrt(squares / static_cast<float>(count) + norm.epsilon);
  const float* scale = norm.scale.data();
  const float* shift = norm.shift.data();
#pragma omp simd
  for (Index i = 0; i < count; ++i) result[i] = (values[i] - mean) * unit * scale[i] + shift[i];
}

/// As a convolution of 1 × 1, which unlike a matrix product keeps its weights packed on AVX2 too.
dnnl::convolution_forward::primitive_desc describeProduct(Index inputs, Index outputs, Precision precision) {
  using Shape = dnnl::memory::desc;
  const bool isExact = precision == Precision::Float;
  dnnl::primitive_attr attributes;
  attributes.set_scratchpad_mode(dnnl::scratchpad_mode::user);  // so that threads can share the primitive
  const dnnl::memory::dims noPadding{0, 0};
  return describe<dnnl::convolution_forward>(
      attributes, dnnl::algorithm::convolution_direct,
      Shape({1, inputs, 1, kTokenBatch}, isExact ? Type::f32 : Type::u8, Order::nhwc),
      Shape({outputs, inputs, 1, 1}, isExact ? Type::f32 : Type::s8, Order::any),
      Shape({1, outputs, 1, kTokenBatch}, Type::f32, Order::nhwc), dnnl::memory::dims{1, 1}, noPadding, noPadding);
}

}  // namespace

/// As integers, weights have 7 bits, since AVX2 saturates on 8, and inputs have 8 with a range for each token. A few
/// channels are far larger than the rest in all tokens, so the first batch's mean is taken out of every token, and goes
/// through the exact weights.
struct Linear::Packed {
  Packed(const Matrix& exact, Row ownBias, Precision precision)
      : shape(describeProduct(exact.cols(), exact.rows(), precision)),
        product(shape),
        weights(shape.weights_desc(), processor()),
        inputs(exact.cols()),
        bias(std::move(ownBias)) {
    Matrix levels = exact;
    if (precision == Precision::Integer) {
      exactWeights = exact;
      balance = exact.cwiseAbs2().colwise().sum().cwiseMax(1e-24F).array().pow(0.125F);
      levels.array().rowwise() /= balance.array();
      steps = levels.cwiseAbs().rowwise().maxCoeff().cwiseMax(1e-20F).transpose() / 63;
      for (Index i = 0; i < levels.rows(); ++i) levels.row(i) = (levels.row(i).array() / steps[i]).rint();
      sums = levels.rowwise().sum().transpose().cwiseProduct(steps);
    }
    const dnnl::memory plain = memoryOf({{exact.rows(), inputs, 1, 1}, Type::f32, Order::oihw}, levels.data());
    execute(dnnl::reorder(plain, weights), {{DNNL_ARG_FROM, plain}, {DNNL_ARG_TO, weights}});
  }

  bool isExact() const { return steps.size() == 0; }

  dnnl::convolution_forward::primitive_desc shape;
  dnnl::convolution_forward product;
  dnnl::memory weights;
  Index inputs;
  Row bias;
  // Only for integers:
  Matrix exactWeights;
  Row balance;  // inputs are multiplied by it and weights divided, which evens out what each loses
  Row steps;
  Row sums;
};

Linear::Linear(const Matrix& weights, const Row& bias, Precision precision)
    : packed_(std::make_shared<Packed>(weights, bias, precision)) {}

struct Linear::Run::State {
  using Levels = Eigen::Matrix<std::uint8_t, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

  void multiply() const {
    execute(layer.product, {{DNNL_ARG_SRC, source},
                            {DNNL_ARG_WEIGHTS, layer.weights},
                            {DNNL_ARG_DST, products},
                            {DNNL_ARG_SCRATCHPAD, scratch}});
  }

  void applyExactly(const MatrixView& batch) {
    inputs.topRows(batch.rows()) = batch;
    multiply();
    outputs.rowwise() += layer.bias;
  }

  void applyInIntegers(const MatrixView& batch) {
    if (mean.size() == 0) {
      mean = Row::Zero(batch.cols());
      for (const auto& row : batch.rowwise()) mean += row;
      mean /= static_cast<float>(batch.rows());
      offset = times(mean, layer.exactWeights, Transposed::Second) + layer.bias;
    }
    std::array<Range, kTokenBatch> ranges;
    for (Index i = 0; i < batch.rows(); ++i)
      ranges[i] = toLevels(batch.row(i).data(), mean.data(), layer.balance.data(), levels.row(i).data(), layer.inputs);
    multiply();
    for (Index i = 0; i < batch.rows(); ++i)
      fromLevels(outputs.row(i).data(), ranges[i], layer.steps.data(), layer.sums.data(), offset.data(),
                 outputs.cols());
  }

  const Packed& layer;
  Matrix inputs = Matrix::Zero(layer.isExact() ? kTokenBatch : 0, layer.inputs);
  Levels levels = Levels::Zero(layer.isExact() ? 0 : kTokenBatch, layer.inputs);
  Matrix outputs = Matrix(kTokenBatch, layer.bias.size());
  dnnl::memory source =
      memoryOf(layer.shape.src_desc(), layer.isExact() ? static_cast<void*>(inputs.data()) : levels.data());
  dnnl::memory products = memoryOf(layer.shape.dst_desc(), outputs.data());
  dnnl::memory scratch{layer.shape.scratchpad_desc(), processor()};
  // From the first batch on:
  Row mean;
  Row offset;
};

Linear::Run::Run(const Linear& layer) : state_(new State{*layer.packed_}) {}

Linear::Run::~Run() = default;

Matrix& Linear::Run::operator()(const MatrixView& batch) {
  state_->layer.isExact() ? state_->applyExactly(batch) : state_->applyInIntegers(batch);
  return state_->outputs;
}

Matrix LayerNorm::operator()(const MatrixView& input) const {
  Matrix output(input.rows(), input.cols());
  for (Index i = 0; i < input.rows(); ++i) standardise(input.row(i).data(), *this, output.row(i).data(), input.cols());
  return output;
}

void applyGelu(Matrix& values) {
  const dnnl::memory::desc shape({values.size()}, Type::f32, Order::a);
  const dnnl::memory memory = memoryOf(shape, values.data());
  execute(dnnl::eltwise_forward(describeGelu(shape)), {{DNNL_ARG_SRC, memory}, {DNNL_ARG_DST, memory}});
}

void attend(const Matrix& input, Index heads, Matrix& output) {
  constexpr Index kMostQueries = 128;  // at once, so that their scores stay in the processor's cache
  const Index tokens = input.rows();
  const Index width = input.cols() / 3;
  const Index ofHead = width / heads;
  const Index blocks = (tokens + kMostQueries - 1) / kMostQueries;
  output.resize(tokens, width);
  Matrix scores = Matrix::Zero((tokens + blocks - 1) / blocks, tokens);
  const dnnl::memory::desc shape({scores.rows(), tokens}, Type::f32, Order::ab);
  const dnnl::memory memory = memoryOf(shape, scores.data());
  const Softmax softmax(describe<Softmax>({}, dnnl::algorithm::softmax_accurate, shape, shape, 1));
  Matrix keys;
  for (Index column = 0; column < width; column += ofHead) {
    keys = input.middleCols(width + column, ofHead).transpose();
    const auto values = input.middleCols(2 * width + column, ofHead);
    for (Index first = 0; first < tokens; first += scores.rows()) {
      const Index count = std::min(scores.rows(), tokens - first);
      multiply(scores.topRows(count), input.block(first, column, count, ofHead), keys);
      execute(softmax, {{DNNL_ARG_SRC, memory}, {DNNL_ARG_DST, memory}});
      multiply(output.block(first, column, count, ofHead), scores.topRows(count), values);
    }
  }
}

}  // namespace rl::vision
