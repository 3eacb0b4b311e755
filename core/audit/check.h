#pragma once

#include <array>
#include <span>
#include <string_view>

#include "core/audit/checks/registry.h"
#include "core/audit/fix_list.h"
#include "core/base/ids.h"
#include "core/dataset/notice.h"

/// What a check is. Each is defined in core/audit/checks or core/audit/causes, and docs/audit.md describes them for
/// users.
namespace rl {

#define RL_ENUMERATOR(name) name,
enum class Check : std::uint8_t { RL_CHECKS(RL_ENUMERATOR) };
inline constexpr std::size_t kCheckCount = [] {
  using enum Check;
  return std::array{RL_CHECKS(RL_ENUMERATOR)}.size();
}();
#undef RL_ENUMERATOR

/// Something for each check.
template <typename Value>
struct ByCheck : std::array<Value, kCheckCount> {
  Value& operator[](Check check) { return this->data()[static_cast<std::size_t>(check)]; }
  const Value& operator[](Check check) const { return this->data()[static_cast<std::size_t>(check)]; }
  bool operator==(const ByCheck&) const = default;
};
using CheckSet = ByCheck<bool>;

/// One fault of one record, packed: there can be millions. It is put into words only when asked for.
struct Finding {
  static constexpr std::uint32_t kNoSubject = ~0U;

  RecordId record;
  std::uint32_t subject = kNoSubject;  ///< what CheckInfo::subject says
  Check check = Check::RecordCorrupt;
  bool isMild = false;  ///< the trainer reads the record as it was meant, so this error is only a warning

  std::optional<std::size_t> object() const;
  std::optional<RecordId> related() const;
  Severity severity() const;
  bool operator==(const Finding&) const = default;
};

class CheckedRecord;
class DatasetSurvey;
struct SurveyResult;
enum class Profile;

/// What users read of a check.
struct CheckText {
  std::string_view name;
  std::string_view title;
  Severity severity;
  std::string_view finds;
};

/// How a check works: on one record at a time, or on the whole dataset, or both.
struct CheckMethod {
  enum class Subject { Record, Object, OtherRecord, Key, Cause };

  void (*onRecord)(CheckedRecord&) = nullptr;
  void (*onDataset)(const DatasetSurvey&, SurveyResult&) = nullptr;
  Subject subject = Subject::Record;
  bool decodes = false;                ///< a quick audit misses some or all of its findings
  bool takesUnreadable = false;        ///< it also looks at records that are damaged, or are no Example
  bool (*onlyFor)(Profile) = nullptr;  ///< null if it concerns every trainer
};

struct CheckInfo : CheckText, CheckMethod {
  Check check{};  ///< filled in by the registry

  bool findsCauses() const { return subject == Subject::Cause; }
};

namespace checks {
using Subject = CheckMethod::Subject;
#define RL_DECLARE(name) extern const CheckInfo k##name;
RL_CHECKS(RL_DECLARE)
#undef RL_DECLARE
}  // namespace checks

/// In the order of Check.
std::span<const CheckInfo> allChecks();
const CheckInfo& infoOf(Check check);
/// An error suggests the nearest name.
Result<Check> parseCheck(std::string_view name);

}  // namespace rl
