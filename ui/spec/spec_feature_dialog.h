#pragma once

#include "ui/spec/part_rows.h"
#include "ui/spec/spec_document.h"
#include "ui/spec/tensor_text.h"

namespace rl::ui {

/// Edits one feature of the spec, or adds one, and shows what it would give for the current record meanwhile.
class SpecFeatureDialog : public FormDialog {
  Q_OBJECT

 public:
  struct Sample {
    EditedDatasetPtr source;
    std::optional<RecordId> record;
    std::vector<std::string> keys;
  };

  /// `feature` is to take the place `index`, which is past the end for a new one.
  SpecFeatureDialog(QWidget* parent, SpecDocument& spec, std::size_t index, const FeatureSpec& feature, Sample sample);

  void accept() override;

 private:
  void addFields();
  void fill();
  void offerKinds(SpecKind wanted);
  void refresh();
  void preview(const FeatureSpec& feature);
  SpecKind chosenSpecKind() const;
  Result<FeatureSpec> feature() const;
  Result<> readDense(FeatureSpec& feature) const;
  Result<> readParts(FeatureSpec& feature) const;

  SpecDocument& spec_;
  SpecPtr base_;
  std::size_t index_;
  FeatureSpec initial_;
  Sample sample_;
  KeyChoice* name_ = new KeyChoice("name", sample_.keys);
  QCheckBox* inLists_ = makeCheck("inLists", tr("A feature list, with a step for each frame"), initial_.inLists);
  QComboBox* kind_ = makeChoice("kind", {});
  QLabel* explanation_ = makeParagraph({}, "muted");
  QComboBox* dtype_ = makeChoice("dtype", {"string", "float32", "int64"});
  QLineEdit* shape_ = makeField("shape", tr("Shape"), tr("one value; or sizes such as 2, 3"));
  QCheckBox* useDefault_ = makeCheck("useDefault", {}, initial_.hasDefault());
  QLineEdit* default_ = makeField("default", tr("Default"));
  QWidget* defaultRow_ = makeRow({useDefault_, {default_, 1}});
  QCheckBox* allowMissing_ = makeCheck("allowMissing", tr("Allow the list to be missing"), initial_.allowMissing);
  KeyChoice* valueKey_ = new KeyChoice("valueKey", sample_.keys);
  PartRows* partitions_ = new PartRows(PartRows::Holds::Partitions, sample_.keys);
  PartRows* indices_ = new PartRows(PartRows::Holds::Indices, sample_.keys);
  QCheckBox* validate_ = makeCheck("validate", tr("Fail if the rows do not fit the values"),
                                   initial_.validate || initial_.kind != SpecKind::Ragged);
  QCheckBox* longSplits_ = makeCheck("longSplits", tr("Row splits as int64 instead of int32"), initial_.longSplits);
  QCheckBox* alreadySorted_ = makeCheck("alreadySorted", tr("The indices are sorted already"), initial_.alreadySorted);
  QLabel* previewTitle_ = makeHeading({});
  TensorText* preview_ = new TensorText;
};

}  // namespace rl::ui
