#include "ui/spec/spec_words.h"

#include "core/spec/spec_check.h"
#include "core/spec/spec_parser.h"
#include "ui/theme/widgets.h"

namespace rl::ui {
namespace {

QString valuesInText(const Result<ParsedTensor>& tensor) {
  const Result<std::string> text = tensor.and_then(parsedToText);
  return text ? qs(*text) : tr("None: %1").arg(qs(text.error().message()));
}

TensorWords wordsFor(Result<ParsedTensor> tensor) {
  if (!tensor) return {.error = sentence(tensor.error())};
  TensorWords words{.type =
                        qs(fmt::format("{} {}", kSpecDtypeNames[tensor->dtype()], formatList(tensor->fullShape())))};
  if (const auto flaw = tensor->malformation())
    words.warning = tr("TensorFlow gives no error, but a malformed tensor: %1.").arg(qs(*flaw));
  if (tensor->form != ParsedTensor::Form::Sparse) {
    words.parts = {{{}, valuesInText(tensor)}};
    return words;
  }
  const QString dense = valuesInText(denseForm(*tensor));
  const std::int64_t entries = countOfViews(tensor->values);
  QString indices =
      valuesInText(ParsedTensor{.values = std::move(tensor->indices), .shape = {entries, std::ssize(tensor->shape)}});
  words.parts = {{tr("as dense"), dense},
                 {"indices", indices.remove('\n')},
                 {"values", valuesInText(ParsedTensor{.values = std::move(tensor->values), .shape = {entries}})},
                 {"dense_shape", qs(formatList(tensor->shape))}};
  return words;
}

}  // namespace

KindWords wordsForKind(SpecKind kind, bool inLists) {
  switch (kind) {
    case SpecKind::Fixed:
      return {tr("Fixed"),
              tr("The same number of values in every record. A bytes value counts as one, whatever its size.")};
    case SpecKind::VarLen: return {tr("Variable"), tr("Any number of values, or none. Gives a sparse tensor.")};
    case SpecKind::FixedSequence:
      return {tr("Sequence"), inLists ? tr("Any number of steps, each of the same shape. Batches are padded.")
                                      : tr("Any number of rows, each of the same shape. Batches are padded.")};
    case SpecKind::Ragged:
      return {tr("Ragged"),
              tr("Any number of values, which other features may divide into rows. Batches need no padding.")};
    case SpecKind::Sparse: break;
  }
  return {tr("Sparse"), tr("Values in one feature, and their positions in others.")};
}

Result<std::vector<TensorWords>> parseForShow(const Spec& spec, const RecordSource& source, RecordId id) {
  const auto reader = source.reader();
  std::string buffer;
  RL_ASSIGN(const std::string_view payload, exportedPayload(reader->read(id, Payloads::Check), buffer));
  SpecParser parser(spec);
  RL_TRY(parser.setRecord(payload));
  std::vector<TensorWords> tensors;
  for (const FeatureSpec& feature : spec.features) tensors.push_back(wordsFor(parser.parse(feature)));
  return tensors;
}

}  // namespace rl::ui
