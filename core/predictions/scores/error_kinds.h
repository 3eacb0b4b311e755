#pragma once

#include "core/base/names.h"
#include "core/predictions/compared.h"

/// Why a model loses AP, by the kinds of TIDE (Bolya, Foley, Hays and Hoffman, ECCV 2020).
namespace rl {

enum class ErrorKind { Classification, Localization, Both, Duplicate, Background, Missed };
inline constexpr EnumNames<ErrorKind, 6> kErrorKindNames{
    {"classification", "localization", "both", "duplicate", "background", "missed"}};
inline constexpr EnumNames<ErrorKind, 6> kErrorKindWords{
    {"wrong class", "badly placed", "wrong class and place", "duplicate", "on background", "missed"}};

struct ErrorsOfKind {
  ErrorKind kind = ErrorKind::Classification;
  std::size_t count = 0;
  double ap50Gain = 0;  ///< if these alone were put right
};

/// Of the 100 strongest predictions of each image, whatever their scores.
std::vector<ErrorsOfKind> countErrors(std::span<const ComparedImage* const> images, std::size_t classCount);

}  // namespace rl
