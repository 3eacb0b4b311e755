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

}  // namespace

/// Weights of 7 bits, since AVX2 saturates on 8, and inputs of 8 with a range for each token. A few channels are far
/// larger than the rest in all tokens, so the tokens' mean is taken out first, and goes through the exact weights.
class Linear::Quantised {
 public:
  explicit Quantised(const Matrix& weights)
      : balance_(weights.colwise().norm().cwiseMax(1e-12F).array().pow(0.25F)),
        shape_(describeProduct(weights.cols(), weights.rows())),
        product_(shape_),
        packed_(shape_.weights_desc(), processor()) {
    Matrix levels = weights.array().rowwise() / balance_.array();
    steps_ = levels.cwiseAbs().rowwise().maxCoeff().cwiseMax(1e-20F).transpose() / 63;
    levels = (levels.array().colwise() / steps_.transpose().array()).round();
    sums_ = levels.rowwise().sum().transpose().cwiseProduct(steps_);
    const MatrixOf<std::int8_t> bytes = levels.cast<std::int8_t>();
    const dnnl::memory plain = memoryOf({{weights.rows(), weights.cols(), 1, 1}, Type::s8, Order::oihw}, bytes.data());
    execute(dnnl::reorder(plain, packed_), {{DNNL_ARG_FROM, plain}, {DNNL_ARG_TO, packed_}});
  }

  void apply(const Matrix& input, const Row& mean, const Row& offset, Matrix& output) const {
    Matrix levels = Matrix::Zero(kBlock, input.cols());
    Matrix products(kBlock, output.cols());
    const dnnl::memory from = memoryOf({{1, input.cols(), 1, kBlock}, Type::f32, Order::nhwc}, levels.data());
    const dnnl::memory bytes(shape_.src_desc(), processor());
    const dnnl::reorder round(from, bytes);
    const std::unordered_map<int, dnnl::memory> arguments{
        {DNNL_ARG_SRC, bytes},
        {DNNL_ARG_WEIGHTS, packed_},
        {DNNL_ARG_DST, memoryOf(shape_.dst_desc(), products.data())},
        {DNNL_ARG_SCRATCHPAD, {shape_.scratchpad_desc(), processor()}}};
    std::array<float, kBlock> lowest{};
    std::array<float, kBlock> step{};
    for (Index first = 0; first < input.rows(); first += kBlock) {
      const Index count = std::min(kBlock, input.rows() - first);
      for (Index i = 0; i < count; ++i) {
        auto row = levels.row(i);
        row = (input.row(first + i) - mean).cwiseProduct(balance_);
        lowest[i] = row.minCoeff();
        step[i] = std::max((row.maxCoeff() - lowest[i]) / 255, 1e-20F);
        row = (row.array() - lowest[i]) * (1 / step[i]);
      }
      execute(round, {{DNNL_ARG_FROM, from}, {DNNL_ARG_TO, bytes}});
      execute(product_, arguments);
      for (Index i = 0; i < count; ++i)
        output.row(first + i) = step[i] * products.row(i).cwiseProduct(steps_) + lowest[i] * sums_ + offset;
    }
  }

 private:
  static constexpr Index kBlock = 64;  // tokens, which then stay in the processor's cache from rounding to scaling

  /// As a convolution of 1 × 1, which unlike a matrix product keeps its weights packed on AVX2 too.
  static dnnl::convolution_forward::primitive_desc describeProduct(Index inputs, Index outputs) {
    using Shape = dnnl::memory::desc;
    dnnl::primitive_attr attributes;
    attributes.set_scratchpad_mode(dnnl::scratchpad_mode::user);  // so that threads can share the primitive
    const dnnl::memory::dims noPadding{0, 0};
    return describe<dnnl::convolution_forward>(
        attributes, dnnl::algorithm::convolution_direct, Shape({1, inputs, 1, kBlock}, Type::u8, Order::nhwc),
        Shape({outputs, inputs, 1, 1}, Type::s8, Order::any), Shape({1, outputs, 1, kBlock}, Type::f32, Order::nhwc),
        dnnl::memory::dims{1, 1}, noPadding, noPadding);
  }

  Row balance_;  // inputs are multiplied by it and weights divided, which evens out what each loses
  dnnl::convolution_forward::primitive_desc shape_;
  dnnl::convolution_forward product_;
  dnnl::memory packed_;
  Row steps_;
  Row sums_;
};

Linear::Linear(Matrix weights, Row bias, Precision precision)
    : weights_(std::move(weights)),
      bias_(std::move(bias)),
      quantised_(precision == Precision::Integer ? std::make_shared<Quantised>(weights_) : nullptr) {}

void Linear::apply(const Matrix& input, Matrix& output) const {
  output.resize(input.rows(), weights_.rows());
  if (!quantised_) {
    multiply(output, input, weights_, Transposed::Second);
    output.rowwise() += bias_;
    return;
  }
  Row mean = Row::Zero(input.cols());
  for (const auto& row : input.rowwise()) mean += row;
  mean /= static_cast<float>(input.rows());
  quantised_->apply(input, mean, times(mean, weights_, Transposed::Second) + bias_, output);
}

void LayerNorm::apply(const Matrix& input, Matrix& output) const {
  output.resize(input.rows(), input.cols());
  for (Index i = 0; i < input.rows(); ++i) {
    auto row = output.row(i);
    row = input.row(i).array() - input.row(i).mean();
    row =
        row.cwiseProduct(scale) * (1 / std::sqrt(row.squaredNorm() / static_cast<float>(row.size()) + epsilon)) + shift;
  }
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
  Matrix values;
  for (Index column = 0; column < width; column += ofHead) {
    keys = input.middleCols(width + column, ofHead).transpose();
    values = input.middleCols(2 * width + column, ofHead);
    for (Index first = 0; first < tokens; first += scores.rows()) {
      const Index count = std::min(scores.rows(), tokens - first);
      multiply(scores.topRows(count), input.block(first, column, count, ofHead), keys);
      execute(softmax, {{DNNL_ARG_SRC, memory}, {DNNL_ARG_DST, memory}});
      multiply(output.block(first, column, count, ofHead), scores.topRows(count), values);
    }
  }
}

}  // namespace rl::vision
