#pragma once

#include "core/convert/label_writer.h"

namespace rl {

/// What imports have noted in the label maps.
std::vector<CategoryNote> categoryNotesOf(const EditedDataset& source);

/// The classes of the label maps and of the records, united by name, in the order of their ids. Each keeps its id
/// unless another has it; where one from a label map does not, `report` says so. Each takes its own of the `notes`.
std::vector<ExportedClass> uniteClasses(const LabelMaps& maps, const std::vector<CategoryNote>& notes,
                                        const std::map<std::string, UsedClass>& used, ExportReport& report);

}  // namespace rl
