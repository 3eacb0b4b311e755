#include "core/spec/python/python_decoding.h"

#include <fmt/ranges.h>

#include "core/image/codec.h"
#include "core/spec/python/python_text.h"
#include "core/spec/python/python_values.h"
#include "core/spec/spec_check.h"
#include "core/tensor/encodings/tensor_proto.h"
#include "core/tensor/features/feature_tensor.h"

namespace rl {
namespace {

enum class HeldAs { Scalar, Vector, Other };

HeldAs heldAs(const FeatureSpec& feature) {
  if (feature.kind == SpecKind::Fixed && feature.shape.empty()) return HeldAs::Scalar;
  const bool vector = feature.kind == SpecKind::Fixed ? feature.shape.size() == 1
                      : feature.kind == SpecKind::FixedSequence
                          ? feature.shape.empty()
                          : !feature.inLists && feature.kind != SpecKind::Sparse && feature.partitions.empty();
  return vector ? HeldAs::Vector : HeldAs::Other;
}

/// The argument of tf.reshape.
struct ShapeCode {
  std::string code;
  std::size_t rank = 0;
  bool fitsNothing = false;  ///< it also suits a tensor with no values
};

ShapeCode constantShape(const Shape& shape) {
  return {fmt::format("[{}]", fmt::join(shape, ", ")), shape.size(), std::ranges::count(shape, kUnknownSize) > 0};
}

/// The layouts whose boxes have been put into `example`, with the names that they got.
using JoinedBoxes = std::vector<std::pair<const Layout*, std::string>>;

/// Adds the lines that one layout calls for.
class DecodingWriter {
 public:
  DecodingWriter(const Spec& spec, const FeatureSurvey& survey, const Layout& layout, const SampledRecords& sample,
                 std::vector<std::string>& lines)
      : spec_(spec), survey_(survey), layout_(layout), sample_(sample), lines_(lines) {}

  void decode(const FeatureSpec& feature) {
    const FeatureUse* use = survey_.find(feature.keyOfValues(), feature.inLists);
    if (!use || use->feature.kind != feature.dtype || heldAs(feature) == HeldAs::Other || !isUtf8(feature.name)) return;
    feature.dtype == FeatureKind::Bytes ? decodeBytes(feature, *use) : reshapeNumbers(feature, *use);
  }

  void joinBoxes(JoinedBoxes& joined) {
    const auto hasTheseKeys = [&](const auto& other) { return other.first->boxKeys == layout_.boxKeys; };
    if (!layout_.hasBoxes() || std::ranges::any_of(joined, hasTheseKeys)) return;
    // By BoxOrder: the names of the stored numbers, and ymin, xmin, ymax and xmax in their terms.
    constexpr std::string_view kCorners = "ymin, xmin, ymax, xmax";
    constexpr std::array<std::pair<std::string_view, std::string_view>, 6> kOrders{
        {{"xmin, ymin, xmax, ymax", kCorners},
         {kCorners, kCorners},
         {"x, y, w, h", "y, x, y + h, x + w"},
         {"y, x, h, w", "y, x, y + h, x + w"},
         {"x, y, w, h", "y - h / 2, x - w / 2, y + h / 2, x + w / 2"},
         {"xmin, xmax, ymin, ymax", kCorners}}};
    const auto [stored, corners] = kOrders.at(static_cast<std::size_t>(layout_.boxOrder));
    std::vector<std::string> lists;
    for (const std::string& key : layout_.boxKeys) {
      const FeatureSpec* feature = spec_.find(key, layout_.frames);
      if (!feature || feature->dtype == FeatureKind::Bytes || feature->kind == SpecKind::Sparse ||
          !feature->partitions.empty())
        return;
      lists.push_back(feature->dtype == FeatureKind::Float
                          ? tensorOf(*feature)
                          : fmt::format("tf.cast({}, tf.float32)", tensorOf(*feature)));
    }
    if (layout_.frames && lists.size() == 1) return;
    std::string name = "boxes";
    const auto earlier = [&] { return std::ranges::find(joined, name, &JoinedBoxes::value_type::second); };
    const auto isTaken = [&] {
      if (earlier() == joined.end())
        return (spec_.find(name) || spec_.find(name, true)) && layout_.boxKeys != std::vector{name};
      return earlier()->first->boxUnits != layout_.boxUnits || earlier()->first->frames || layout_.frames;
    };
    while (isTaken()) name += '_';
    lines_.push_back(fmt::format("# A row for each box: {}, in {}.", kCorners, kBoxUnitNames[layout_.boxUnits]));
    if (lists.size() == 1) {
      lines_.push_back(fmt::format("{} = tf.unstack(tf.reshape({}, [-1, 4]), axis=1)", stored, lists[0]));
    } else {
      const std::vector<std::string_view> names = split(stored, ',');
      for (std::size_t i = 0; i < names.size(); ++i)
        lines_.push_back(fmt::format("{} = {}", trimmed(names[i]), lists.at(i)));
    }
    std::string boxes =
        fmt::format("{}[{}], axis=-1)", layout_.frames ? "tf.ragged.map_flat_values(tf.stack, " : "tf.stack(", corners);
    // A record has boxes under the keys of one layout, and none under the others'.
    if (earlier() != joined.end()) boxes = fmt::format("tf.concat([example[\"{}\"], {}], 0)", name, boxes);
    lines_.push_back(fmt::format("example[\"{}\"] = {}", name, boxes));
    joined.emplace_back(&layout_, name);
  }

 private:
  struct Shaping {
    TensorFormat format;
    ShapeCode shape;
  };

  std::string tensorOf(const FeatureSpec& feature) const {
    return fmt::format("example[{}]", pythonString(spec_.outputName(feature)));
  }
  void assign(const FeatureSpec& feature, std::string_view code) {
    std::string line = fmt::format("{} = {}", tensorOf(feature), code);
    // The code is one call, whose arguments get a line of their own if they need it.
    if (const std::size_t open = code.find('(') + 1; line.size() + 4 > kPythonLineLength) {
      line = fmt::format("{} = {}\n        {}\n    )", tensorOf(feature), code.substr(0, open),
                         code.substr(open, code.size() - open - 1));
    }
    lines_.push_back(std::move(line));
  }
  void remark(const FeatureSpec& feature, std::string_view text) {
    lines_.push_back(pythonComment(fmt::format("\"{}\": {}", feature.name, text)));
  }
  bool isEverLacking(const FeatureUse& use) const {
    return use.records - use.recordsByKind[0] < survey_.records || use.counts.least == 0;
  }

  /// The bytes values that are not empty, of each sampled record.
  std::vector<std::vector<std::string_view>> sampledValues(const FeatureKey& key) const {
    std::vector<std::vector<std::string_view>> all;
    std::vector<std::string_view> values;
    for (const Example& example : sample_.examples()) {
      const FeatureView* plain = key.inLists ? nullptr : example.find(key.key);
      const Example::Steps steps =
          key.inLists ? example.findList(key.key).value_or(Example::Steps()) : Example::Steps(plain, plain ? 1 : 0);
      all.emplace_back();
      for (const FeatureView& step : steps) {
        step.readBytes(values);
        std::ranges::copy_if(values, std::back_inserter(all.back()),
                             [](std::string_view value) { return !value.empty(); });
      }
    }
    return all;
  }

  void decodeBytes(const FeatureSpec& feature, const FeatureUse& use) {
    if (use.filledValues == 0) return;
    const std::string& key = use.feature.key;
    const auto byRecord = sampledValues(use.feature);
    std::vector<std::string_view> values;
    for (const auto& own : byRecord) values.insert(values.end(), own.begin(), own.end());
    const auto alikeInEachRecord = [&](auto sizeOfValue) {
      const auto differ = [&](std::string_view a, std::string_view b) { return sizeOfValue(a) != sizeOfValue(b); };
      return std::ranges::all_of(byRecord,
                                 [&](const auto& own) { return std::ranges::adjacent_find(own, differ) == own.end(); });
    };
    if (use.imageValues == use.filledValues) {
      if (const auto image = pythonForImage(values, key == layout_[Role::Image] ? 3 : 0))
        return apply(feature, use, *image,
                     alikeInEachRecord([](std::string_view value) { return probeImage(value).value_or(QSize()); }));
    }
    if (auto tensor = pythonForSerialized(values)) {
      if (const Shape shape = layout_.tensorFormat(key).shape; !shape.empty() && tensor->dense)
        tensor = reshaped(*tensor, constantShape(shape));
      return apply(feature, use, *tensor,
                   alikeInEachRecord([](std::string_view value) { return sniffTensorProto(value)->shape; }));
    }
    if (const auto shaping = shapingOf(use);
        shaping && shaping->format.dtype && shaping->format.encoding != TensorEncoding::List) {
      PythonDecoder raw = reshaped(pythonForRaw(shaping->format), shaping->shape);
      if (shaping->format.guessed) raw.remark = "its type or shape is recorded nowhere, and was guessed.";
      // A stated shape is that of all the values together.
      const bool whole =
          heldAs(feature) == HeldAs::Vector && !layout_.tensorFormat(key).shape.empty() && use.valueBytes.least > 0;
      return whole ? assign(feature, raw.on(tensorOf(feature))) : apply(feature, use, raw, true);
    }
    if (use.imageValues > 0 || key == layout_[Role::Image] || (!values.empty() && sniffImageFormat(values[0]))) {
      remark(feature,
             use.imageValues == use.filledValues
                 ? "left as bytes, since some of its images are damaged."
                 : fmt::format("left as bytes, since TensorFlow has no image decoder for {} of its {}.",
                               formatCount(use.filledValues - use.imageValues), countOf(use.filledValues, "value")));
    }
  }

  static PythonDecoder reshaped(PythonDecoder decoder, const ShapeCode& shape) {
    if (shape.code.empty()) return decoder;
    decoder.before.insert(0, "tf.reshape(");
    decoder.after += fmt::format(", {})", shape.code);
    decoder.rank = shape.rank;
    return decoder;
  }

  void apply(const FeatureSpec& feature, const FeatureUse& use, const PythonDecoder& decoder, bool stacks) {
    const bool scalar = heldAs(feature) == HeldAs::Scalar;
    const bool everEmpty = use.valueBytes.least == 0 || (scalar && isEverLacking(use));
    if (scalar ? everEmpty && !decoder.dense : everEmpty || !stacks || !decoder.dense)
      return remark(feature, fmt::format("left as bytes, since its values {}.",
                                         everEmpty ? "can be empty" : "cannot be stacked"));
    if (!decoder.remark.empty()) remark(feature, decoder.remark);
    if (scalar && !everEmpty) return assign(feature, decoder.on(tensorOf(feature)));
    assign(feature, fmt::format("{}(lambda value: {}, {}, tf.{}, rank={})", scalar ? "unless_empty" : "decode_each",
                                decoder.on("value"), tensorOf(feature), kDTypeNames[decoder.dtype], decoder.rank));
  }

  void reshapeNumbers(const FeatureSpec& feature, const FeatureUse& use) {
    const auto shaping = heldAs(feature) == HeldAs::Vector ? shapingOf(use) : std::nullopt;
    if (!shaping || shaping->shape.rank < 2) return;
    if (isEverLacking(use) && !shaping->shape.fitsNothing)
      return remark(feature, "left flat, since some records lack it.");
    if (shaping->format.guessed) remark(feature, "its shape is recorded nowhere, and was guessed.");
    std::string code = fmt::format("tf.reshape({}, {})", tensorOf(feature), shaping->shape.code);
    if (const auto dtype = shaping->format.dtype; dtype && kDTypeNames[*dtype] != kSpecDtypeNames[feature.dtype])
      code = fmt::format("tf.cast({}, tf.{})", code, kDTypeNames[*dtype]);
    assign(feature, code);
  }

  /// The first sampled record in which a plain feature has values.
  const Example* exampleWith(const FeatureUse& use) const {
    const auto found = std::ranges::find_if(sample_.examples(), [&](const Example& example) {
      const FeatureView* feature = example.find(use.feature.key);
      return feature && feature->kind() == use.feature.kind && rawCount(*feature) > 0;
    });
    return found == sample_.examples().end() ? nullptr : &*found;
  }

  /// How raw bytes or a flat list become a tensor: as the layout says, as pixels, or by the shape stored beside them.
  std::optional<Shaping> shapingOf(const FeatureUse& use) const {
    constexpr std::uint64_t kLeastBulk = 64;
    const std::string& key = use.feature.key;
    if (use.feature.inLists) return key == layout_[Role::Image] ? shapingOfFrames(key) : std::nullopt;
    const Example* example = exampleWith(use);
    if (!example) return std::nullopt;
    if (layout_.hasTensorFormat(key) || key == layout_[Role::LabelVolume]) return shapingOfTensor(*example, key);
    const FeatureView& feature = *example->find(key);
    const bool pixels =
        key == layout_[Role::Image] || key == layout_[Role::ClassMask] || key == layout_[Role::InstanceMasks];
    if (pixels) return shapingOfPixels({*example, std::nullopt}, key);
    const bool isText = feature.kind() == FeatureKind::Bytes && isPlainText(feature.firstBytes().value_or(""));
    if (layout_.uses(key) || layout_.isPerObject(key) || rawCount(feature) < kLeastBulk || isText) return std::nullopt;
    // With no role to vouch for it, a shape must hold in every sampled record.
    auto shaping = shapingOfTensor(*example, key);
    if (!shaping || shaping->format.shapeKeys.empty()) return std::nullopt;
    const auto fits = [&](const Example& each) {
      return !each.find(key) || readTensor({each}, shaping->format).has_value();
    };
    return std::ranges::all_of(sample_.examples(), fits) ? shaping : std::nullopt;
  }

  std::optional<Shaping> shapingOfTensor(const Example& example, const std::string& key) const {
    Result<FeatureTensor> read = readTensor({example}, layout_.tensorFormat(key));
    if (read && read->isShapeless() && key == layout_[Role::LabelVolume]) {
      const TensorFormat volume = layout_.tensorFormat(layout_[Role::Volume]);
      TensorFormat like = layout_.tensorFormat(key);
      like.shape = volume.shape;
      like.shapeKeys = volume.shapeKeys;
      if (auto shaped = readTensor({example}, like)) read = std::move(shaped);
    }
    if (!read || !read->format.rowLengthKeys.empty() || read->format.encoding == TensorEncoding::Serialized)
      return std::nullopt;
    const TensorFormat& format = read->format;
    if (!format.shape.empty()) return Shaping{format, constantShape(format.shape)};
    if (format.shapeKeys.empty()) return Shaping{format, {}};
    // TFDS lists the shapes of all a sequence's values in one row.
    if (example.find(key)->kind() == FeatureKind::Bytes && key.ends_with("/value") &&
        survey_.find(key, false)->counts.most > 1)
      return std::nullopt;
    const auto shape = shapeFromKeys(format.shapeKeys, read->tensor.shape().size());
    return shape ? std::optional(Shaping{format, *shape}) : std::nullopt;
  }

  std::optional<Shaping> shapingOfFrames(const std::string& key) const {
    for (const Example& example : sample_.examples()) {
      if (const FrameFeatures first{example, 0}; first.find(key)) return shapingOfPixels(first, key);
    }
    return std::nullopt;
  }

  std::optional<Shaping> shapingOfPixels(const FrameFeatures& features, const std::string& key) const {
    const FeatureView& feature = *features.find(key);
    const bool masks = key == layout_[Role::InstanceMasks];
    RawShape stated = rawShapeOf(features, layout_);
    if (key != layout_[Role::Image]) stated = {stated.height, stated.width, 1};
    const auto height = sizeCode(layout_.rawShape.height, Role::Height, stated.channelsFirst ? 1 : 0);
    const auto width = sizeCode(layout_.rawShape.width, Role::Width, stated.channelsFirst ? 2 : 1);
    if (!height || !width || !checkImageSize(stated.width, stated.height)) return std::nullopt;
    const auto pixels = static_cast<std::uint64_t>(stated.width * stated.height);
    if (masks && feature.isNumeric()) {
      return feature.size() % pixels != 0
                 ? std::nullopt
                 : std::optional(Shaping{{key}, {fmt::format("[-1, {}, {}]", *height, *width), 3, true}});
    }
    const auto fitted = fitRawShape(feature.kind(), rawCount(feature), stated);
    if (!fitted) return std::nullopt;
    TensorFormat format{key, feature.isNumeric() ? TensorEncoding::List : TensorEncoding::Raw};
    if (!feature.isNumeric()) {
      const std::uint64_t each = rawCount(feature) / pixels / static_cast<std::uint64_t>(fitted->channels);
      format.dtype = each == 1 ? DType::UInt8 : each == 2 ? DType::UInt16 : each == 4 ? DType::Float32 : DType::Float64;
    }
    const auto stored = key == layout_[Role::Image]
                            ? sizeCode(layout_.rawShape.channels, Role::Channels, stated.channelsFirst ? 0 : 2)
                            : std::nullopt;
    const std::string channels = stated.channels == 0 ? "-1" : stored.value_or(std::to_string(fitted->channels));
    return Shaping{format,
                   {stated.channelsFirst ? fmt::format("[{}, {}, {}]", channels, *height, *width)
                                         : fmt::format("[{}, {}, {}]", *height, *width, channels),
                    3}};
  }

  /// A parsed feature as int64.
  std::optional<std::string> integersCode(const std::string& key, HeldAs wanted) const {
    const FeatureSpec* feature = key.empty() ? nullptr : spec_.find(key);
    if (!feature || feature->dtype == FeatureKind::Bytes || heldAs(*feature) == HeldAs::Other) return std::nullopt;
    std::string code = tensorOf(*feature);
    if (heldAs(*feature) != wanted) code = wanted == HeldAs::Scalar ? code + "[0]" : fmt::format("[{}]", code);
    return feature->dtype == FeatureKind::Int64 ? code : fmt::format("tf.cast({}, tf.int64)", code);
  }

  /// One size of raw pixels: the layout's own, or the feature for it, or its place in the list of sizes.
  std::optional<std::string> sizeCode(std::int64_t stated, Role role, int place) const {
    if (stated > 0) return std::to_string(stated);
    if (auto own = integersCode(layout_[role], HeldAs::Scalar)) return own;
    const auto list = integersCode(layout_[Role::Shape], HeldAs::Vector);
    return list ? std::optional(fmt::format("{}[{}]", *list, place)) : std::nullopt;
  }

  std::optional<ShapeCode> shapeFromKeys(const std::vector<std::string>& keys, std::size_t rank) const {
    const bool oneEach = keys.size() == rank && rank > 1;
    std::vector<std::string> parts;
    for (const std::string& key : keys) {
      const auto part = integersCode(key, oneEach ? HeldAs::Scalar : HeldAs::Vector);
      if (!part) return std::nullopt;
      parts.push_back(*part);
    }
    const std::string all = join(parts, ", ");
    return ShapeCode{oneEach             ? fmt::format("[{}]", all)
                     : parts.size() == 1 ? all
                                         : fmt::format("tf.concat([{}], 0)", all),
                     rank};
  }

  const Spec& spec_;
  const FeatureSurvey& survey_;
  const Layout& layout_;
  const SampledRecords& sample_;
  std::vector<std::string>& lines_;
};

}  // namespace

SampledRecords::SampledRecords(const RecordSource& source) {
  constexpr std::uint64_t kFromTheStart = 8;  // one after another, since records can take turns in their types
  constexpr std::uint64_t kSpread = 24;
  constexpr std::size_t kEnoughBytes = 64 << 20;
  const std::uint64_t count = source.dataset().index.size();
  const auto reader = source.reader();
  std::string buffer;
  std::size_t bytes = 0;
  for (std::uint64_t at = 0; at < count && bytes < kEnoughBytes; at += at < kFromTheStart ? 1 : 1 + count / kSpread) {
    const Record& record = reader->read(RecordId(at), Payloads::Check);
    const Result<std::string_view> payload = exportedPayload(record, buffer);
    if (!payload || record.dropped) continue;
    examples_.emplace_back().parse(payloads_.emplace_back(*payload));
    bytes += payload->size();
  }
}

std::vector<std::string> pythonDecoding(const Spec& spec, const FeatureSurvey& survey, const Layouts& layouts,
                                        const SampledRecords& sample) {
  std::vector<std::string> lines;
  for (const FeatureSpec& feature : spec.features) {
    const std::string& key = feature.keyOfValues();
    const auto own = std::ranges::find_if(layouts.all(), [&](const Layout& layout) {
      return layout.uses(key) || layout.isPerObject(key) || layout.hasTensorFormat(key);
    });
    DecodingWriter(spec, survey, own == layouts.all().end() ? layouts.main() : *own, sample, lines).decode(feature);
  }
  JoinedBoxes joined;
  for (const Layout& layout : layouts.all()) DecodingWriter(spec, survey, layout, sample, lines).joinBoxes(joined);
  return lines;
}

}  // namespace rl
