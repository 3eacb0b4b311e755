#pragma once

#include <string>
#include <vector>

#include "core/base/json.h"
#include "core/edit/edited_dataset.h"

namespace rl {

/// The part that recipes, workspaces and journals share: what the edits started from.
struct Origin {
  std::string fingerprint;             ///< empty in a recipe written by hand
  std::optional<Layouts> layouts;      ///< by the files that were open
  std::optional<LabelMaps> labelMaps;  ///< only if it is the same dataset

  /// Whether the edits read every file of this very dataset by one layout, though some have others.
  bool ignoredLayoutsOf(const Dataset& dataset) const {
    return layouts && layouts->all().size() == 1 && dataset.schema->layouts.all().size() > 1 &&
           fingerprint == dataset.fingerprint();
  }
  /// The schema to start from on `dataset`. The saved one is used on the same data, unless the user named another;
  /// other data keeps its own. Differences are added to `warnings`.
  SchemaPtr schemaFor(const Dataset& dataset, std::vector<std::string>& warnings) const;
};

/// Adds "dataset", "layout", "other_layouts" and "label_maps" to `json`.
void writeOrigin(Json& json, const EditedDataset& source);
Origin readOrigin(JsonFields& fields, const Dataset& dataset);
/// Reads the value of "label_maps", for a dataset of `fileCount` files.
Result<LabelMaps> labelMapsFromJson(const Json& json, const Location& root, std::size_t fileCount);

/// Reads a step that was saved with `origin`. On other data, what was resolved about classes and findings is forgotten.
Result<Edit> readStep(const Json& json, const Origin& origin, const std::string& fingerprint, const Dataset& dataset);

struct Recipe {
  Origin origin;
  std::vector<Edit> edits;
  DatasetPtr grown;  ///< the dataset with the records that the edits add; null if they add none
};

/// Reads "steps" and the origin of the file at `path`.
Recipe readRecipeFields(JsonFields& fields, const Location& path, const Dataset& dataset);
Result<Recipe> readRecipe(const Location& path, const Dataset& dataset);

Json recipeToJson(const EditedDataset& source);
/// Indented, but with each step on one line.
std::string formatSavedJson(const Json& json);
Result<> writeRecipe(const Location& path, const EditedDataset& source);

}  // namespace rl
