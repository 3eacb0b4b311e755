#pragma once

/// Every check, in the order in which they are listed and in which "all" fixes them. CHECK(Name) makes Check::Name, and
/// needs a definition of checks::kName in this folder.
#define RL_CHECKS(CHECK)     \
  CHECK(RecordCorrupt)       \
  CHECK(FileTruncated)       \
  CHECK(FileUnreadable)      \
  CHECK(RecordTooLarge)      \
  CHECK(ShardMissing)        \
  CHECK(FileEmpty)           \
  CHECK(RecordUnparsable)    \
  CHECK(FeatureType)         \
  CHECK(FeatureMissing)      \
  CHECK(ListsUneven)         \
  CHECK(BoxInPixels)         \
  CHECK(BoxNotFinite)        \
  CHECK(BoxInverted)         \
  CHECK(BoxEmpty)            \
  CHECK(BoxOutOfRange)       \
  CHECK(BoxTiny)             \
  CHECK(BoxDuplicate)        \
  CHECK(BoxConflict)         \
  CHECK(BoxOutlier)          \
  CHECK(BoxesNone)           \
  CHECK(BoxesTooMany)        \
  CHECK(LabelMapInvalid)     \
  CHECK(LabelZero)           \
  CHECK(LabelUnknown)        \
  CHECK(LabelMismatch)       \
  CHECK(LabelSimilar)        \
  CHECK(ClassRare)           \
  CHECK(SourceIdNotNumeric)  \
  CHECK(SourceIdDuplicate)   \
  CHECK(FilenameDuplicate)   \
  CHECK(ImageMissing)        \
  CHECK(ImageUndecodable)    \
  CHECK(ImageTooLarge)       \
  CHECK(ImageSizeMismatch)   \
  CHECK(ImageFormatMismatch) \
  CHECK(ImageExifRotated)    \
  CHECK(ImageChannels)       \
  CHECK(MaskMismatch)        \
  CHECK(HashMismatch)        \
  CHECK(ImageDuplicate)      \
  CHECK(ImageNearDuplicate)  \
  CHECK(SplitLeak)           \
  CHECK(ImageDark)           \
  CHECK(ImageLight)          \
  CHECK(ImageBlurry)
