#pragma once

#include "core/formats/reading/intake.h"

/// What an import does before it makes records.
namespace rl {

/// Whether a file of this name is worth a look at its content.
bool mayHoldLabels(std::string_view name);
/// The formats of the labels among `files`, leaving aside a detector's output.
Result<FormatSet> formatsAmong(const FileIndex& files, const Location& root, Job& job);

/// Reads the source in the format that was asked for, or else in the one that labels most of its images. Images that
/// this leaves without labels take those that lie beside them in another format. One whose labels are elsewhere, or
/// cannot be read, is left out and never becomes a background.
Result<std::unique_ptr<Intake>> readLabels(const ImportOptions& options, Job& job);

struct ImportedClasses {
  std::size_t count = 0;
  std::string labelMap;  ///< the content of its file
};

/// Gives every class an id that the trainer accepts. Ids come from a label map, or else from the labels; what is left
/// gets the next ones, in the order of the names.
Result<ImportedClasses> numberClasses(Intake& intake);

/// Looks at the images that no label mentions, in the folders that labelled ones are in. Returns those folders.
std::set<Location> settleUnlabelled(Intake& intake);
/// Gives each image an id that no other of its split has.
void numberImages(Intake& intake);
/// A record's filename is what follows the folder that all images of its split share.
std::size_t commonFolderLength(const Intake& intake, const std::vector<const SourceImage*>& images);

}  // namespace rl
