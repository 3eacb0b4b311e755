#include "core/workspace/dismissal_json.h"

#include <nlohmann/json.hpp>

namespace rl {

Json dismissalToJson(const Dismissal& dismissal, const RecordRefs& refs) {
  Json json = {{"check", infoOf(dismissal.check).name},
               {"records", refs.toJson(dismissal.records)},
               {"subjects", Json::array()}};
  for (const std::string& subject : dismissal.subjects) json["subjects"].push_back(bytesToJson(subject, true));
  return json;
}

Result<ReadDismissal> dismissalFromJson(const Json& json, const RecordRefs& refs) {
  JsonFields fields(json);
  const std::string name = fields.requiredBytes("check");
  const std::vector<std::string> subjects = fields.strings("subjects");
  const Json* records = fields.find("records");
  RL_TRY(fields.finish());
  RL_ASSIGN(const Check check, parseCheck(name));
  RL_ASSIGN(FoundRecords found, records ? refs.find(*records) : FoundRecords());
  return ReadDismissal{{check, std::move(found.records), {subjects.begin(), subjects.end()}}, found.firstMiss};
}

std::vector<Dismissal> listDismissals(const Dismissals& dismissals) {
  std::vector<Dismissal> list;
  for (const CheckInfo& each : allChecks()) {
    if (!dismissals.records[each.check].empty() || !dismissals.subjects[each.check].empty())
      list.push_back({each.check, dismissals.records[each.check], dismissals.subjects[each.check]});
  }
  return list;
}

}  // namespace rl
