#pragma once

#include <string>

namespace rl {

/// What kind of failure it is. `rlens --json` prints these by name.
enum class ErrorCode {
  Invalid,  ///< the input or request makes no sense
  Cancelled,
  NotFound,
  System,  ///< a read or a write failed
  NotRecords,
  Damaged,
  SourceChanged,
  PastLimit,
  NewerVersion,
  OutputRefused,  ///< writing there could harm something
  NoSpace,
  LabelMapsDisagree,
  EditRefused,
  Locked,
};

/// What the user can do about it. Each front end words it in terms of its own flags or controls.
enum class Remedy {
  None,
  SkipDamaged,
  MergeLabels,
  ChooseImages,
  ChooseLabelMap,
  ChooseFormat,
  Uncompress,
  OmitMasks,
  AddPredictions
};

/// Why something could not be done. Cancellation is no fault, and the window shows no message for it.
struct Error {
  ErrorCode code = ErrorCode::Invalid;
  std::string subject;  ///< the file, record or step concerned, if there is one
  Remedy remedy = Remedy::None;
  std::string cause;  ///< names no flag and no control

  bool cancelled() const { return code == ErrorCode::Cancelled; }
  std::string message() const { return subject.empty() ? cause : subject + ": " + cause; }
};

}  // namespace rl
