#pragma once

#include "core/base/names.h"
#include "core/predictions/compared.h"
#include "core/predictions/suspects/kept.h"

/// Labels that are well formed but may be wrong. They are questions for a person, and so no findings.
namespace rl {

struct Suspect {
  enum class Kind { WrongClass, MissingBox, LooseBox, SpuriousBox };

  RecordId record;
  std::optional<std::uint32_t> object;  ///< nothing for a missing box, or the label of the whole image
  Kind kind = Kind::WrongClass;
  double chance = 0;  ///< that something is wrong here
  // As it is, or for a missing box as it is suggested:
  std::string label;
  Box box;
  // What it should be. Neither means anything for a spurious box.
  std::string suggestedLabel;
  Box suggestedBox;
  double modelScore = 0;  ///< of the prediction behind the suggestion

  bool isOfImage() const { return !object && kind == Kind::WrongClass; }
  /// Enough to be worth a look for most people.
  bool isLikely() const { return chance >= 0.05; }
  /// One sentence.
  std::string reason() const;
  /// The answer that leaves it as it is.
  Kept kept() const { return {record, box, kind != Kind::MissingBox ? std::optional(label) : std::nullopt}; }
};

inline constexpr EnumNames<Suspect::Kind, 4> kSuspectKindNames{
    {"wrong-class", "missing-box", "loose-box", "spurious-box"}};

/// "87%", but never 0% or 100%.
std::string formatChance(double chance);

struct Suspects {
  std::vector<Suspect> list;  ///< the likeliest first
  std::vector<std::string> warnings;
};

/// Those that the vision model has found by itself.
struct SeenSuspects : Suspects {
  std::shared_ptr<const RecordSource> source;
  RecordSet judged;
};

/// Each model is calibrated on all the records that it was run on, but `only` those given are listed. Where several
/// were run on a record, their chances are averaged. What was `seen` counts as further evidence.
Result<Suspects> findSuspects(std::span<const ComparedPtr> models, std::span<const Kept> kept, const RecordSet* only,
                              Job& job, const SeenSuspects* seen = nullptr);

}  // namespace rl
