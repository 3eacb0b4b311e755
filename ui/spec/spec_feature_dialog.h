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
  KeyChoice* name_;
  QCheckBox* inLists_;
  QComboBox* kind_ = makeChoice("kind", {});
  QLabel* explanation_ = makeParagraph({}, "muted");
  QComboBox* dtype_ = makeChoice("dtype", {"string", "float32", "int64"});
  QLineEdit* shape_ = makeField("shape", tr("Shape"), tr("one value; or sizes such as 2, 3"));
  QCheckBox* useDefault_;
  QLineEdit* default_ = makeField("default", tr("Default"));
  QWidget* defaultRow_;
  QCheckBox* allowMissing_;
  KeyChoice* valueKey_;
  PartRows* partitions_;
  PartRows* indices_;
  QCheckBox* validate_;
  QCheckBox* longSplits_;
  QCheckBox* alreadySorted_;
  QLabel* previewTitle_ = makeHeading({});
  TensorText* preview_ = new TensorText;
};

}  // namespace rl::ui
