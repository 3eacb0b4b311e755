#pragma once

#include <optional>
#include <string>
#include <vector>

#include <QString>

#include "core/dataset/record_source.h"
#include "core/example/field_tree.h"

namespace rl::ui {

/// One feature, or one step of a feature list, worded for the inspector.
struct FeatureDetail {
  struct Value {
    QString text;
    bool editable = false;  ///< `text` is the whole value, and not a description of it
    bool isTensor = false;  ///< it is a TensorProto
  };

  std::string key;
  std::optional<std::size_t> step;
  FeatureKind kind = FeatureKind::None;
  std::size_t count = 0;
  QString summary;
  std::vector<Value> values;  ///< the first few hundred
};

struct FeatureListDetail {
  std::string key;
  std::size_t stepCount = 0;
  std::vector<FeatureDetail> steps;  ///< the first few hundred
};

/// What a picture's overlay does not tell of an object.
struct ObjectDetail {
  std::optional<std::uint32_t> id;  ///< nothing for a new one that is shown ahead of its edit
  std::string title;                ///< of its class, as edits name it
  ObjectValues values;
  /// Names and values, of the lists in which it has just one.
  std::vector<std::pair<QString, FeatureDetail::Value>> attributes;
};

/// A payload that is not an Example, in the three ways that it can be shown.
struct PayloadDetail {
  std::vector<FieldNode> fields;
  QString text;
  QString hex;
  bool isText = false;
};

/// Everything that the record view and the inspector show of one record. Owns its data.
struct RecordDetail {
  RecordId id;
  RecordPlace place;
  std::size_t payloadBytes = 0;
  bool edited = false;
  bool dropped = false;
  bool damaged = false;
  QString problem;  ///< damage, or an edit that it refused

  Layout layout;  ///< that of its file
  std::string filename;
  std::string split;
  Picture picture;
  QImage reduced;                     ///< for showing a large image small without aliasing; else null
  std::vector<ObjectDetail> objects;  ///< by Overlay::Object::index
  std::vector<ImageChoice> images;
  std::vector<std::string> imageLabels;
  std::vector<FeatureDetail> features;
  std::vector<FeatureListDetail> lists;
  std::optional<PayloadDetail> payload;
  /// The feature that looks most like a tensor, if any does; empty if the payload itself is one.
  std::optional<std::string> likeliestTensor;

  /// What box fractions are multiplied by to give pixels; empty if unknown.
  QSize imageSize() const { return picture.image.fullSize; }
  const Overlay::Object* findObject(std::size_t index) const;
};

/// Enough for a dialog that shows one record beside another.
inline const PictureRequest kSmallPicture{.maxSide = 1200};

/// Reads and decodes, so not for the GUI thread.
RecordDetail loadDetail(const RecordSource& source, RecordId id, const PictureRequest& request);

}  // namespace rl::ui
