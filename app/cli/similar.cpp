#include "core/vision/similar.h"

#include "app/cli/dataset_command.h"

namespace rl::cli {
namespace {

class SimilarCommand final : public DatasetCommand {
 public:
  explicit SimilarCommand(CLI::App& app) : DatasetCommand(app, Where::Taken) {
    addNumber(app, "--record", record_, 0, kAnyCount, "The record to start from")->required();
    addNumber(app, "--object", object_, 0, kAnyCount, "One of its boxes, from 0 (default: the whole image)");
    addNumber(app, "--limit", limit_, 1, kAnyCount, "At most this many (default: 25)");
  }

  Result<ExitStatus> run(Console& console) override {
    RL_ASSIGN(const OpenedDataset opened, open(console));
    RL_TRY(opened.checkRecord(record_));
    RL_ASSIGN(const ImagePart like, startingPoint(opened.source()));
    RL_ASSIGN(const vision::SightPtr sight, look(opened, false, console));
    RL_ASSIGN(std::vector<vision::Similar> similar,
              findSimilar(*sight, {.like = like, .most = limit_ + 1, .only = opened.selection()}));
    std::erase_if(similar, [&](const vision::Similar& each) {
      return each.part.record == like.record && each.object == object_;
    });
    similar.resize(std::min(similar.size(), limit_));

    Json list = Json::array();
    std::vector<std::vector<std::string>> rows{{"similarity", "record", "box", "class"}};
    for (const vision::Similar& each : similar) {
      const bool hasClass = each.classIndex && (each.object || !sight->ofBoxes);
      const std::string title = hasClass ? sight->classes[*each.classIndex] : "";
      list.push_back({{"record", each.part.record.value},
                      {"object", orNull(each.object)},
                      {"label", hasClass ? bytesToJson(title, true) : Json()},
                      {"similarity", floatToJson(each.similarity)}});
      rows.push_back({fmt::format("{:.3f}", each.similarity), std::to_string(each.part.record.value),
                      each.object ? std::to_string(*each.object) : "", printable(title)});
    }
    wantsJson() ? console.printJson({{"similar", list}}) : console.printTable(rows, "rrrl");
    return console.status();
  }

 private:
  Result<ImagePart> startingPoint(const RecordSource& source) const {
    if (!object_) return ImagePart{RecordId(record_)};
    const auto reader = source.reader();
    const RecordContext record = source.contextOf(reader->read(RecordId(record_), Payloads::Check));
    AnnotationReader annotations;
    const std::vector<Object>& objects = annotations.read(record.example, record.layout, record.labelMaps).objects;
    if (*object_ < objects.size()) return ImagePart{RecordId(record_), objects[*object_].box};
    return fail({ErrorCode::NotFound}, "record {} has no box {}: it has {}, numbered from 0", record_, *object_,
                countOf(objects.size(), "box", "boxes"));
  }

  std::uint64_t record_ = 0;
  std::optional<std::uint64_t> object_;
  std::size_t limit_ = 25;
};

}  // namespace

const CommandKind kSimilarCommand{"similar", "List the objects or images that look most like one of them",
                                  makeCommand<SimilarCommand>};

}  // namespace rl::cli
