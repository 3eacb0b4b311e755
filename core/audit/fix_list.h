#pragma once

#include <cstdint>

/// The registry of fixes, in the order in which a check offers them. Each is defined in core/edit/fixes.
#define RL_FIXES(FIX)   \
  FIX(Drop)             \
  FIX(Cast)             \
  FIX(Divide)           \
  FIX(Swap)             \
  FIX(Clip)             \
  FIX(ClipFurther)      \
  FIX(FromXywh)         \
  FIX(FromCentres)      \
  FIX(ExchangeSides)    \
  FIX(KeepOne)          \
  FIX(WriteMap)         \
  FIX(FollowText)       \
  FIX(FollowId)         \
  FIX(ShiftIds)         \
  FIX(MatchName)        \
  FIX(AddToMap)         \
  FIX(Merge)            \
  FIX(DropObject)       \
  FIX(Renumber)         \
  FIX(AddSuffix)        \
  FIX(Reencode)         \
  FIX(TakeImageSize)    \
  FIX(CorrectFormat)    \
  FIX(RotatePixels)     \
  FIX(RotateBoxes)      \
  FIX(ClearTag)         \
  FIX(Recompute)        \
  FIX(DropTrainingCopy) \
  FIX(Reread)           \
  FIX(Unwrap)           \
  FIX(CorrectIds)       \
  FIX(WriteClass)       \
  FIX(JoinRecords)      \
  FIX(KeepOwnBoxes)

namespace rl {

#define RL_ENUMERATOR(name) name,
enum class Fix : std::uint8_t { RL_FIXES(RL_ENUMERATOR) };
#undef RL_ENUMERATOR

}  // namespace rl
