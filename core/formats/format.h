#pragma once

#include <set>

#include "core/export/export.h"
#include "core/formats/registry.h"

/// What a format is. Everything else asks the registry for their names, titles and abilities.
namespace rl {

struct Intake;
struct LabelChanges;
enum class LabelFileKind;

/// What a file is to one format.
enum class FileRole {
  None,
  Labels,
  Settings,  ///< it describes a whole dataset, which is then in this format whatever else lies around
  List,      ///< it may be given as the source, but proves nothing about a folder
};

/// How one format is read.
struct Importer {
  Result<> (*read)(Intake& intake) = nullptr;  ///< null if it is not imported
  /// By its content, of which `kind` is a first impression.
  FileRole (*roleOf)(const Location& file, LabelFileKind kind) = nullptr;
  /// Whether a file of this name is worth that look, and is this format's to complain of if the look says nothing.
  /// Any .txt file is looked at. May be null.
  bool (*isNamedLike)(std::string_view name) = nullptr;
  bool filePerImage = false;
  bool hasSettings = false;  ///< which lead to all of a dataset's files, from whichever is the source
  bool hasMasks = false;
  bool takesStatedSizes = true;
  /// Gives the files that it has read with `changes` made in them, and all else as it was. May be null.
  Result<> (*revise)(LabelChanges& changes) = nullptr;
};

struct Format {
  std::string_view name;    ///< on the command line and in JSON, and so kept for good
  std::string_view title;   ///< in messages
  std::string_view choice;  ///< in a list of formats
  Exporter exporter;
  Importer importer;
};

#define RL_DECLARE(Name)                        \
  extern const Format k##Name;                  \
  Result<> read##Name(Intake& intake);          \
  Result<> revise##Name(LabelChanges& changes); \
  Result<std::unique_ptr<ExportSink>> make##Name##Sink(Export& run);
RL_FORMATS(RL_DECLARE)
#undef RL_DECLARE

using FormatList = std::vector<const Format*>;
/// The first is the default.
const FormatList& exportFormats();
const FormatList& importFormats();
/// The format that a dataset is in, or else the default.
const Format& formatOf(const Dataset& dataset);
/// Null if there is none.
const Format* findFormat(std::string_view name);
/// "COCO, Pascal VOC or CSV"
std::string anyOf(const FormatList& formats);

struct InRegistryOrder {
  bool operator()(const Format* a, const Format* b) const;
};
using FormatSet = std::set<const Format*, InRegistryOrder>;

}  // namespace rl
