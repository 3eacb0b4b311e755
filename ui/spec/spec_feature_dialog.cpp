#include "ui/spec/spec_feature_dialog.h"

#include <QRegularExpression>

#include "core/example/value_text.h"
#include "ui/spec/part_rows.h"
#include "ui/spec/tensor_text.h"

namespace rl::ui {
namespace {

QString defaultInText(const FeatureValues& values) {
  QStringList texts;
  const FeatureValues cast = castValues(values, FeatureKind::Bytes).value();
  for (const std::string& text : std::get<BytesValues>(cast)) texts << shown(text);
  return texts.count(texts.value(0)) == texts.size() ? texts.value(0) : texts.join(", ");
}

/// One typed value stands for all `count`.
Result<FeatureValues> defaultFromText(const QString& text, FeatureKind dtype, std::int64_t count) {
  static const QRegularExpression separators("[,;\\s\\[\\]]+");
  FeatureValues values = emptyValues(dtype);
  for (const QString& value :
       dtype == FeatureKind::Bytes ? QStringList{text} : text.split(separators, Qt::SkipEmptyParts))
    RL_TRY(appendParsed(values, value.toStdString()));
  if (sizeOf(values) != 1) return values;
  constexpr std::int64_t kMostRepeats = 1 << 16;
  if (count > kMostRepeats) return fail("a default typed here can have at most {} values", formatCount(kMostRepeats));
  visitList(values, [&](auto& list) {
    list = std::remove_reference_t<decltype(list)>(static_cast<std::size_t>(count), list.front());
  });
  return values;
}

/// Edits one feature of the spec, or adds one, and shows what it would give for the current record meanwhile.
class SpecFeatureDialog final : public FormDialog {
 public:
  SpecFeatureDialog(QWidget* parent, SpecDocument& spec, std::size_t index, const FeatureSpec& feature,
                    const CurrentRecord& record, std::vector<std::string> keys)
      : FormDialog(parent, tr("Spec Feature"), index < spec.spec()->features.size() ? tr("Set") : tr("Add")),
        spec_(spec),
        base_(spec.spec()),
        index_(index),
        initial_(feature),
        source_(record.source()),
        keys_(std::move(keys)) {
    if (record.detail()) record_ = record.detail()->id;
    addFields();
    fill();
    connect(inLists_, &QCheckBox::toggled, this, [this] { offerKinds(chosenSpecKind()); });
    for (PartRows* rows : {partitions_, indices_}) connect(rows, &PartRows::changed, this, &SpecFeatureDialog::refresh);
    connect(&spec, &SpecDocument::changed, this, [this] {
      if (spec_.spec() != base_ && isVisible()) reject();  // as when a job that was running brings another spec
    });
    nowAndOnChange([this] { refresh(); });
    // Added only now, or its own text would count as a change.
    preview_->setMinimumHeight(70);
    body().setSpacing(6);
    body().addSpacing(4);
    body().addWidget(previewTitle_);
    body().addWidget(preview_, 1);
    (index < base_->features.size() ? static_cast<QWidget*>(kind_) : name_)->setFocus();
    resize(560, 540);
  }

  void accept() override {
    Result<Spec> whole = feature().and_then([&](const FeatureSpec& each) { return spec_.with(index_, each); });
    if (!whole) return;
    hide();
    spec_.set(std::move(*whole));
    FormDialog::accept();
  }

 private:
  void addFields() {
    explanation_->setAlignment(Qt::AlignTop);
    explanation_->setFixedHeight(2 * fontMetrics().lineSpacing() + 2);
    valueKey_->lineEdit()->setPlaceholderText(tr("the feature of this name"));
    form().addRow(tr("&Name"), name_);
    form().addRow({}, inLists_);
    form().addRow(tr("&Kind"), kind_);
    form().addRow({}, explanation_);
    form().addRow(tr("&Type"), dtype_);
    form().addRow(tr("&Shape"), shape_);
    form().addRow(tr("&Default"), defaultRow_);
    form().addRow({}, allowMissing_);
    form().addRow(tr("&Values from"), valueKey_);
    form().addRow(tr("&Rows from"), partitions_);
    form().addRow(tr("&Indices from"), indices_);
    for (QCheckBox* box : {validate_, longSplits_, alreadySorted_}) form().addRow({}, box);
    form().setRowVisible(inLists_, base_->sequence);
  }

  void fill() {
    name_->setKey(initial_.name);
    offerKinds(initial_.kind);
    dtype_->setCurrentIndex(static_cast<int>(initial_.dtype) - 1);
    if (initial_.hasShape()) shape_->setText(qs(formatList(initial_.shape)).remove('[').remove(']'));
    default_->setText(defaultInText(initial_.defaultValue));
    valueKey_->setKey(initial_.valueKey);
    for (const Partition& partition : initial_.partitions) partitions_->add(partition);
    for (std::size_t i = 0; i < initial_.indexKeys.size(); ++i)
      indices_->add({.key = initial_.indexKeys[i], .length = initial_.shape[i]});
    if (initial_.indexKeys.empty()) indices_->add({});
  }

  void offerKinds(SpecKind wanted) {
    const QSignalBlocker quiet(kind_);
    kind_->clear();
    for (const SpecKind kind : base_->kindsAllowed(inLists_->isChecked()))
      kind_->addItem(QString("%1 (%2)").arg(wordsForKind(kind).title, qs(kSpecClassNames[kind])),
                     static_cast<int>(kind));
    kind_->setCurrentIndex(std::max(0, kind_->findData(static_cast<int>(wanted))));
  }

  SpecKind chosenSpecKind() const { return static_cast<SpecKind>(kind_->currentData().toInt()); }

  Result<> readDense(FeatureSpec& feature) const {
    if (const QString sizes = shape_->text().remove('[').remove(']').trimmed(); !sizes.isEmpty()) {
      RL_ASSIGN(feature.shape, parseShape(sizes.toStdString()));
    }
    if (feature.inLists) feature.allowMissing = allowMissing_->isChecked();
    if (feature.inLists || !useDefault_->isChecked()) return {};
    const std::int64_t count =
        feature.kind == SpecKind::Fixed ? std::max<std::int64_t>(0, productOfSizes(feature.shape).value_or(0)) : 1;
    // Strings cannot all be typed, so those that were not touched are kept.
    if (kindOf(initial_.defaultValue) == feature.dtype && std::cmp_equal(sizeOf(initial_.defaultValue), count) &&
        !default_->isModified()) {
      feature.defaultValue = initial_.defaultValue;
      return {};
    }
    RL_ASSIGN(feature.defaultValue, defaultFromText(default_->text(), feature.dtype, count));
    return {};
  }

  Result<> readParts(FeatureSpec& feature) const {
    feature.valueKey = valueKey_->key();
    if (feature.kind == SpecKind::Ragged) {
      RL_ASSIGN(feature.partitions, partitions_->parts());
      feature.validate = validate_->isChecked();
      feature.longSplits = longSplits_->isChecked();
      return {};
    }
    if (feature.valueKey.empty()) feature.valueKey = feature.name;
    RL_ASSIGN(const std::vector<Partition> indices, indices_->parts());
    for (const Partition& index : indices) {
      feature.indexKeys.push_back(index.key);
      feature.shape.push_back(index.length);
    }
    feature.alreadySorted = alreadySorted_->isChecked();
    return {};
  }

  Result<FeatureSpec> feature() const {
    FeatureSpec feature{.name = name_->currentText() == shown(initial_.name) ? initial_.name : name_->key(),
                        .inLists = inLists_->isChecked(),
                        .kind = chosenSpecKind(),
                        .dtype = static_cast<FeatureKind>(dtype_->currentIndex() + 1)};
    if (feature.name.empty() && (index_ >= base_->features.size() || !initial_.name.empty()))
      return fail("choose a feature, or type a name");
    if (feature.kind != SpecKind::VarLen) RL_TRY(feature.hasShape() ? readDense(feature) : readParts(feature));
    return feature;
  }

  void refresh() {
    const SpecKind kind = chosenSpecKind();
    const bool list = inLists_->isChecked();
    const bool dense = kind == SpecKind::Fixed || kind == SpecKind::FixedSequence;
    explanation_->setText(wordsForKind(kind, list).explanation);
    useDefault_->setText(kind == SpecKind::Fixed ? tr("If missing, use") : tr("Pad batches with"));
    default_->setEnabled(useDefault_->isChecked());
    form().setRowVisible(shape_, dense);
    form().setRowVisible(defaultRow_, dense && !list);
    form().setRowVisible(allowMissing_, dense && list);
    form().setRowVisible(valueKey_, kind == SpecKind::Ragged || kind == SpecKind::Sparse);
    showRows(form(), {partitions_, validate_, longSplits_}, kind == SpecKind::Ragged);
    showRows(form(), {indices_, alreadySorted_}, kind == SpecKind::Sparse);

    const Result<FeatureSpec> typed = feature();
    const Result<Spec> whole = typed.and_then([&](const FeatureSpec& each) { return spec_.with(index_, each); });
    allowIf(whole, false, typed ? Severity::Error : Severity::Warning);
    previewTitle_->setText(record_ ? tr("In record %1").arg(number(record_->value)) : tr("No record"));
    task_.drop();
    if (!whole || !record_) return preview_->setWords({});
    preview(*typed);
  }

  void preview(const FeatureSpec& feature) {
    task_.run([spec = Spec{base_->sequence, {feature}}, source = source_,
               id = *record_] { return parseForShow(spec, *source, id); },
              [this](const Result<std::vector<TensorWords>>& tensors) {
                TensorWords words = tensors ? tensors->front() : TensorWords{.error = sentence(tensors.error())};
                if (!words.type.isEmpty()) words.parts.insert(words.parts.begin(), {{}, words.type});
                preview_->setWords(std::move(words));
              });
  }

  SpecDocument& spec_;
  SpecPtr base_;
  std::size_t index_;
  FeatureSpec initial_;
  EditedDatasetPtr source_;
  std::optional<RecordId> record_;
  std::vector<std::string> keys_;
  KeyChoice* name_ = new KeyChoice("name", keys_);
  QCheckBox* inLists_ = makeCheck("inLists", tr("A feature list, with a step for each frame"), initial_.inLists);
  QComboBox* kind_ = makeChoice("kind", {});
  QLabel* explanation_ = makeParagraph({}, "muted");
  QComboBox* dtype_ = makeChoice("dtype", {"string", "float32", "int64"});
  QLineEdit* shape_ = makeField("shape", tr("Shape"), tr("one value; or sizes such as 2, 3"));
  QCheckBox* useDefault_ = makeCheck("useDefault", {}, initial_.hasDefault());
  QLineEdit* default_ = makeField("default", tr("Default"));
  QWidget* defaultRow_ = makeRow({useDefault_, {default_, 1}});
  QCheckBox* allowMissing_ = makeCheck("allowMissing", tr("Allow the list to be missing"), initial_.allowMissing);
  KeyChoice* valueKey_ = new KeyChoice("valueKey", keys_);
  PartRows* partitions_ = new PartRows(PartRows::Holds::Partitions, keys_);
  PartRows* indices_ = new PartRows(PartRows::Holds::Indices, keys_);
  QCheckBox* validate_ = makeCheck("validate", tr("Fail if the rows do not fit the values"),
                                   initial_.validate || initial_.kind != SpecKind::Ragged);
  QCheckBox* longSplits_ = makeCheck("longSplits", tr("Row splits as int64 instead of int32"), initial_.longSplits);
  QCheckBox* alreadySorted_ = makeCheck("alreadySorted", tr("The indices are sorted already"), initial_.alreadySorted);
  QLabel* previewTitle_ = makeHeading({});
  TensorText* preview_ = new TensorText;
};

}  // namespace

void editSpecFeature(QWidget* parent, SpecDocument& spec, std::size_t index, const FeatureSpec& feature,
                     const CurrentRecord& record, const std::vector<std::string>& keys,
                     const std::function<void()>& confirmed) {
  (new SpecFeatureDialog(parent, spec, index, feature, record, keys))->ask(confirmed);
}

}  // namespace rl::ui
