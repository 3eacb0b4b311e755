#include "app/cli/dataset_command.h"
#include "app/cli/prediction_output.h"
#include "core/example/value_text.h"

namespace rl::cli {
namespace {

class ShowCommand final : public DatasetCommand {
 public:
  explicit ShowCommand(CLI::App& app) : DatasetCommand(app, Where::Taken) {
    addNumber(app, "--record", record_, 0, kAnyCount, "Only this record; with --limit, start at it");
    addNumber(app, "--limit", limit_, 0, kAnyCount, "At most this many records");
    app.add_flag("--base64", base64_, "Include bytes that are not text");
  }

  bool onlyLooks() const override { return record_ || limit_; }

  Result<ExitStatus> run(Console& console) override {
    RL_ASSIGN(const OpenedDataset opened, open(console));
    const Dataset& dataset = opened.dataset();
    RL_TRY(opened.checkRecord(record_));
    const RecordId end(record_ && !limit_ ? *record_ + 1 : dataset.index.size());
    const auto reader = opened.source().reader();
    std::uint64_t shown = 0;
    for (RecordId id(record_.value_or(0)); id < end && shown != limit_; ++id) {
      if (console.job().stopRequested()) return cancelled();
      if (!opened.selects(id)) continue;
      const Record& record = reader->read(id, Payloads::Check);
      Json json = toJson(opened.source(), record);
      addRemarks(remarksOn(*opened.history.notes, id), json);
      for (std::size_t i = 0; i < json["objects"].size(); ++i)
        addRemarks(remarksOn(*opened.history.notes, id, record.objectIds[i]), json["objects"][i]);
      if (!opened.models.empty()) json["predictions"] = predictionsToJson(opened.shown(), id);
      RL_TRY(reader->confirm());
      if (record.dropped) continue;
      if (record.damage.empty()) {
        console.printJson(json, -1);
        ++shown;
      } else {
        console.report(Severity::Error, "{}: {}", dataset.describe(id), record.damage);
      }
    }
    return console.status();
  }

 private:
  static void addRemarks(const Remarks& remarks, Json& json) {
    if (remarks.empty()) return;
    json["tags"] = remarks.tags;
    json["note"] = orNull(remarks.text);
  }

  Json textOrNull(std::string_view bytes) const { return bytes.empty() ? Json() : bytesToJson(bytes, base64_); }
  Json classToJson(const ClassRef& label) const {
    return {{"id", orNull(label.id)}, {"label", textOrNull(label.name)}};
  }

  Json predictionsToJson(const ShownPredictions& shown, RecordId record) const {
    Json json = Json::array();
    const ComparedImage* image = shown.compared->find(record);
    for (const ComparedPrediction& each : image ? shown.on(*image) : std::span<const ComparedPrediction>()) {
      const ComparedClass& predicted = shown.compared->classes[each.classIndex];
      Json& entry = json.emplace_back(classToJson({predicted.id, predicted.title}));
      entry["box"] = boxToJson(each.box.fractionsOf(image->unit).as<float>());
      entry["score"] = each.score;
      entry["object"] = each.outcome == ComparedPrediction::Outcome::Found ? Json(each.label) : Json();
    }
    return json;
  }

  Json toJson(const RecordSource& source, const Record& record) {
    const Shard& shard = source.dataset().shards[record.place.shard];
    const Example& example = record.example;
    const bool opaque = example.kind() == PayloadKind::Other;
    const Annotations& found =
        annotations_.read(example, source.layoutOf(record), source.schema()->labelMaps.forShard(record.place.shard));
    Json json = {{"record", record.id.value},
                 {"file", shard.path.text()},
                 {"offset", record.place.key.value},
                 {"split", orNull(record.splitIn(source.dataset()))},
                 {"filename", textOrNull(found.filename)},
                 {"objects", Json::array()},
                 {"labels", Json::array()},
                 {"features", Json::object()},
                 {"feature_lists", nullptr},
                 {"data", opaque ? bytesToJson(example.payload(), base64_) : Json()}};
    for (const Object& object : found.objects) {
      Json& entry = json["objects"].emplace_back(classToJson(object.label));
      entry["box"] = boxToJson(object.box);
      entry["frame"] = source.layoutOf(record).frames ? Json(object.step) : Json();
    }
    for (const ClassRef& label : found.labels) json["labels"].push_back(classToJson(label));
    if (opaque) return json;
    const auto nameOf = [](std::string_view key) {
      return isUtf8(key) ? std::string(key) : printable(key, std::string::npos);
    };
    for (const auto& [key, feature] : example.features())
      json["features"][nameOf(key)] = valuesToJson(feature, base64_);
    for (const auto& [key, steps] : example.lists()) {
      Json& list = json["feature_lists"][nameOf(key)] = Json::array();
      for (const FeatureView& step : steps) list.push_back(valuesToJson(step, base64_));
    }
    return json;
  }

  std::optional<std::uint64_t> record_;
  std::optional<std::uint64_t> limit_;
  bool base64_ = false;
  AnnotationReader annotations_;
};

}  // namespace

const CommandKind kShowCommand{"show", "Print one JSON line for each good record", makeCommand<ShowCommand>};

}  // namespace rl::cli
