#pragma once

#include <memory>

#include "core/export/sink.h"
#include "core/formats/common/category_note.h"
#include "core/formats/writing/image_survey.h"
#include "core/layout/object_keys.h"

namespace rl {

/// In the order of their ids, each with what an import has noted of it in the label map.
using ExportedClasses = std::vector<CategoryNote>;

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
  const Layout& layout;
  const ObjectKeys& keys;
  const ExportedClasses& classes;
  bool isFirst = false;  ///< in its split
  bool isGrey = false;
  std::size_t storedObjects = 0;
  std::vector<ExportedObject> objects;

  QSize size() const { return image.orientation.turned(image.size); }
  /// A list with the same number of values for every object, or else nothing.
  std::vector<double> perObject(std::string_view key) const;
};

/// A format of image files and their labels. It holds no state. Each split has one planned file, which holds or lists
/// its labels. Splits are named as in the export; the empty one only ever stands alone.
class LabelWriter {
 public:
  struct Traits {
    std::string_view title;
    bool hasFilePerImage = false;
    bool hasIds = false;            ///< for images and boxes
    bool hasHeadings = false;       ///< categories that only head the others
    std::string_view sharedFolder;  ///< that holds the label files of every split, if there is one
  };

  explicit LabelWriter(Traits traits) : traits(traits) {}
  virtual ~LabelWriter() = default;

  // The plan.

  virtual Location imageFolder(const std::string& split) const { return below("images", split); }
  virtual Location labelPlace(const std::string& split) const = 0;
  virtual std::string opening(const ExportedClasses& /*classes*/) const { return {}; }
  /// Whether its readers would find an image file with this name's extension.
  virtual bool findsImageNamed(std::string_view /*filename*/) const { return true; }
  /// The features that it keeps, beyond the image, its name and size, and boxes with their classes.
  virtual std::vector<std::string> extraKeys(const Layout& /*layout*/, const ObjectKeys& /*keys*/) const { return {}; }
  /// Notes what its readers would make of an image, and may settle how it is written.
  virtual void review(ImageInReview& /*each*/) const {}

  // The pieces, and the commit: see ExportSink.

  virtual Result<> addImage(const ExportedImage& each, Piece& piece) const = 0;
  virtual Result<> close(const ExportTally& /*written*/, ByteSink& /*file*/) const { return {}; }
  /// By default, a label map.
  virtual std::vector<Sidecar> sidecars(const ExportedClasses& classes, ExportReport& report) const;

  const Traits traits;

 protected:
  static Location below(const Location& folder, const std::string& split) {
    return split.empty() ? folder : folder / split;
  }
};

/// The sink that writes the images, and has `writer` write their labels.
Result<std::unique_ptr<ExportSink>> makeLabelSink(Export& run, std::unique_ptr<const LabelWriter> writer);

}  // namespace rl
