#pragma once

#include <memory>

#include "core/convert/category_note.h"
#include "core/convert/export_survey.h"
#include "core/convert/object_keys.h"
#include "core/exchange/sidecars.h"
#include "core/io/staged_folder.h"

namespace rl {

struct ExportedClass {
  std::int64_t id = 0;
  std::string name;
  CategoryNote note;
};

struct ExportedObject {
  std::size_t index = 0;       ///< in its record's lists
  std::size_t classIndex = 0;  ///< among the export's classes
  ExactBox stored;             ///< as fractions of the stored pixels
  ExactBox fractions;          ///< of the upright picture, as are the pixels
  ExactBox pixels;             ///< rounded as roundPixels() does
};

/// One record on its way out. The survey's filename and id are the final ones by now.
struct ExportedImage {
  const SurveyedImage& image;
  const Example& example;
  bool isGrey = false;
  std::size_t storedObjects = 0;
  std::vector<ExportedObject> objects;

  QSize size() const { return image.orientation.turned(image.size); }
  /// A list with the same number of values for every object, or else nothing.
  std::vector<double> perObject(std::string_view key) const;
};

/// What a run of images adds to the files that cover a whole split.
struct LabelPieces {
  std::string images;
  std::string objects;
};

/// One format's folders and label files. Splits are named as in the export; the empty one only ever stands alone.
class LabelWriter {
 public:
  /// `classes` are in the order of their ids. Both must outlive the writer.
  LabelWriter(const Layout& layout, const std::vector<ExportedClass>& classes)
      : layout_(layout), keys_(layout), classes_(classes) {}
  virtual ~LabelWriter() = default;

  virtual Location imageFolder(const std::string& split) const { return below("images", split); }
  /// The file or folder that holds or lists a split's labels.
  virtual Location labelPlace(const std::string& split) const = 0;
  virtual bool hasFilePerImage() const { return false; }
  /// Whether its readers would find an image file with this name's extension.
  virtual bool findsImageNamed(std::string_view /*filename*/) const { return true; }
  /// The features that it keeps, beyond the image, its name and size, and boxes with their classes.
  virtual std::vector<std::string> extraKeys() const { return {}; }

  /// May be called from several threads, each with its own `pieces`.
  virtual Result<> addImage(const ExportedImage& image, LabelPieces& pieces, StagedFolder& folder) const = 0;
  virtual Result<> finishSplit(const std::string& split, std::span<const LabelPieces> pieces,
                               StagedFolder& folder) const = 0;
  virtual std::vector<Sidecar> sidecars(const std::map<std::string, std::uint64_t>& recordsBySplit,
                                        std::vector<std::string>& warnings) const;

 protected:
  static Location below(const Location& folder, const std::string& split) {
    return split.empty() ? folder : folder / split;
  }
  const Layout& layout() const { return layout_; }
  const ObjectKeys& keys() const { return keys_; }
  const std::vector<ExportedClass>& classes() const { return classes_; }

 private:
  const Layout& layout_;
  ObjectKeys keys_;
  const std::vector<ExportedClass>& classes_;
};

std::unique_ptr<LabelWriter> makeCocoWriter(const Layout& layout, const std::vector<ExportedClass>& classes);
std::unique_ptr<LabelWriter> makeVocWriter(const Layout& layout, const std::vector<ExportedClass>& classes);
std::unique_ptr<LabelWriter> makeYoloWriter(const Layout& layout, const std::vector<ExportedClass>& classes);
std::unique_ptr<LabelWriter> makeCsvWriter(const Layout& layout, const std::vector<ExportedClass>& classes);

}  // namespace rl
