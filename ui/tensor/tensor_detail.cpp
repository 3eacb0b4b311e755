#include "ui/tensor/tensor_detail.h"

#include "core/base/text.h"
#include "core/tensor/encodings/nested.h"

namespace rl::ui {
namespace {

QString originOf(const FeatureTensor& read) {
  const TensorFormat& format = read.format;
  QStringList parts{read.kind == SerializedKind::Ragged             ? tr("Ragged variant")
                    : read.kind == SerializedKind::Sparse           ? tr("Sparse variant, in its dense form")
                    : format.encoding == TensorEncoding::Serialized ? tr("Serialized tensor")
                    : format.encoding == TensorEncoding::Raw        ? tr("Raw bytes")
                    : format.encoding == TensorEncoding::Zlib       ? tr("Raw bytes, compressed")
                                                                    : tr("List")};
  if (format.shape.empty() && !format.shapeKeys.empty())
    parts << tr("shape from %1").arg(shown(join(format.shapeKeys, ", ")));
  if (!format.rowLengthKeys.empty()) parts << tr("rows from %1").arg(shown(join(format.rowLengthKeys, ", ")));
  if (format.guessed) parts << (format.shape.empty() ? tr("the type is a guess") : tr("the shape is a guess"));
  return parts.join(" · ");
}

TensorDetail::Editing editingOf(const FeatureTensor& read, const FeatureView* feature, const TensorTarget& target) {
  using enum TensorDetail::Editing;
  if (read.format.encoding == TensorEncoding::List)
    return feature && !(target.index && !feature->isNumeric()) ? List : None;
  const bool single = feature ? feature->size() == 1 || target.index : target.key.empty();
  return read.format.encoding == TensorEncoding::Serialized && single && read.kind != SerializedKind::Sparse
             ? Serialized
             : None;
}

}  // namespace

TensorDetail loadTensorDetail(const RecordSource& source, RecordId id, const TensorTarget& target,
                              const TensorFormat& format) {
  const auto reader = source.reader();
  const Record& record = reader->read(id, Payloads::Check);
  const TensorPlace place{record.example, target.step, target.index};
  const Result<FeatureTensor> read = record.damage.empty() ? readTensor(place, format) : fail("{}", record.damage);
  TensorDetail detail{id, target, outcomeOf(place, format, read)};
  if (!read) {
    detail.problem = sentence(read.error());
    return detail;
  }
  const FeatureView* feature = place.find(target.key);
  detail.rows = std::make_shared<TensorRows>(read->tensor);
  detail.summary = summarizeTensor(read->tensor.values);
  detail.origin = originOf(*read);
  if (read->tensor.isRagged()) detail.nested = qs(nestedToText(read->tensor));
  detail.shapeless = read->isShapeless();
  detail.editing = editingOf(*read, feature, target);
  detail.kind = feature ? feature->kind() : FeatureKind::None;
  return detail;
}

}  // namespace rl::ui
