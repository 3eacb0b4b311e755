#pragma once

#include "core/base/names.h"
#include "core/base/result.h"

/// How the command line words errors.
namespace rl::cli {

/// Scripts compare these, so they are kept for good.
inline constexpr EnumNames<ErrorCode, 14> kErrorCodeNames{
    {"invalid", "interrupted", "not-found", "system", "not-records", "damaged", "source-changed", "past-limit",
     "newer-version", "output-refused", "no-space", "label-maps-disagree", "edit-refused", "locked"}};

inline std::string withAdvice(const std::string& message, Remedy remedy) {
  switch (remedy) {
    case Remedy::None: break;
    case Remedy::SkipDamaged: return message + ". To leave out what is damaged and keep the rest, add --skip-damaged";
    case Remedy::MergeLabels: return message + ". To merge them by class name, add --merge-labels";
    case Remedy::ChooseImages: return message + ". Say which folder holds the images (--images)";
    case Remedy::ChooseLabelMap: return message + ". Choose a label map with --label-map";
    case Remedy::ChooseFormat: return message + ". Say which format it is (--format)";
    case Remedy::Uncompress: return message + ". Add --compress none";
    case Remedy::AddPredictions: return message + ". Give them with --predictions PATH";
    case Remedy::OmitMasks: return message + ". --masks is for COCO";
  }
  return message;
}

inline std::string textOf(const Error& error) {
  return error.cancelled() ? "interrupted" : withAdvice(error.message(), error.remedy);
}

}  // namespace rl::cli
