#pragma once

#include "core/formats/common/category_note.h"
#include "core/formats/writing/image_survey.h"

namespace rl {

struct ExportedClass {
  std::int64_t id = 0;
  std::string name;
  CategoryNote note;  ///< what an import has noted in the label map
};
using ExportedClasses = std::vector<ExportedClass>;

/// The classes of the label maps and of the records, united by name, in the order of their ids. Each keeps its id
/// unless another has it; where one from a label map does not, the report says so. `withHeadings` brings back the
/// categories that only head the others, where their ids are still free.
ExportedClasses uniteClasses(Export& run, const std::map<std::string, UsedClass>& used, bool withHeadings);

}  // namespace rl
