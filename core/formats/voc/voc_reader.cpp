#include <QXmlStreamReader>

#include "core/base/limits.h"
#include "core/dataset/open/shard_name.h"
#include "core/formats/common/numbers.h"
#include "core/formats/reading/file_kind.h"
#include "core/formats/reading/intake.h"

namespace rl {
namespace {

/// The text of the elements below one, by their lower-case paths: "bndbox/xmin".
struct VocElement {
  std::map<std::string, std::string, std::less<>> texts;
  qint64 line = 0;

  std::string_view operator[](std::string_view path) const {
    const auto found = texts.find(path);
    return found == texts.end() ? std::string_view() : trimmed(found->second);
  }
};

struct VocFile {
  std::string rootName;
  VocElement image;
  std::vector<VocElement> objects;
};

Result<VocFile> parseVoc(const std::string& bytes) {
  // XML allows nothing before its declaration, but editors leave blank lines there.
  const std::size_t start = bytes.find_first_not_of(" \t\r\n", bytes.starts_with("\xef\xbb\xbf") ? 3 : 0);
  if (start == std::string::npos) return fail("the file is empty");
  QXmlStreamReader xml(QByteArray::fromRawData(bytes.data() + start, static_cast<qsizetype>(bytes.size() - start)));
  const qint64 skippedLines = std::ranges::count(std::string_view(bytes).substr(0, start), '\n');
  VocFile file;
  std::vector<std::string> open;
  while (!xml.atEnd()) {
    xml.readNext();
    if (open.size() == 1 && xml.name().compare(u"objects", Qt::CaseInsensitive) == 0) continue;  // some tools' wrapper
    if (xml.isStartElement()) {
      if (std::ssize(open) == limits::kNesting) return fail("it nests deeper than the limit of {} levels", open.size());
      open.push_back(xml.name().toString().toLower().toStdString());
      if (open.size() == 1) file.rootName = open.front();
      if (open.size() == 2 && open[1] == "object") file.objects.push_back({.line = xml.lineNumber() + skippedLines});
    } else if (xml.isEndElement()) {
      open.pop_back();
    } else if (xml.isCharacters() && open.size() > 1) {
      const bool inObject = open[1] == "object";
      (inObject ? file.objects.back() : file.image).texts[join(std::span(open).subspan(inObject ? 2 : 1), "/")] +=
          xml.text().toString().toStdString();
    }
  }
  if (!xml.hasError()) return file;
  std::string cause = xml.errorString().toStdString();
  if (cause.ends_with('.')) cause.pop_back();
  return fail("line {}: not valid XML: {}", xml.lineNumber() + skippedLines, printable(cause));
}

/// By the first coordinate that shows it.
DecimalMark decimalMarkIn(const VocFile& voc) {
  for (const VocElement& object : voc.objects) {
    for (const auto& [path, text] : object.texts) {
      if (path.starts_with("bndbox/") && decimalMarkOf(text) != DecimalMark::Unknown) return decimalMarkOf(text);
    }
  }
  return DecimalMark::Unknown;
}

/// In any letter case; empty if there is none.
Location folderIn(const Location& parent, std::string_view lowerName) {
  if (parent.empty()) return {};
  for (const FolderEntry& entry : entriesOf(parent)) {
    if (lowerAscii(entry.location.filename().text()) == lowerName && isFolder(entry.location)) return entry.location;
  }
  return {};
}

class VocReader {
 public:
  explicit VocReader(Intake& intake) : intake_(intake) {}

  Result<> read() {
    RL_ASSIGN(const std::vector<Location> files, intake_.labelFiles({".xml"}));
    const auto coming = expectFiles(files);
    RL_TRY(intake_.indexImages());
    return intake_.readEach(files, [&](const Location& file) -> Result<> {
      RL_ASSIGN(const std::string bytes, readFile(file, limits::kSidecarBytes));
      const Result<VocFile> parsed = parseVoc(bytes);
      return parsed ? add(*parsed, file) : rejectUnlessStray(file, parsed.error().message());
    });
  }

 private:
  using SplitByStem = std::unordered_map<std::string, std::string>;

  Result<> rejectUnlessStray(const Location& file, const std::string& cause) {
    if (file == intake_.source || kindOfFile(file) != LabelFileKind::Other ||
        !intake_.imageFiles.withStem(file.stem().text()).empty())
      return intake_.reject(file, cause);
    intake_.note(ImportFinding::Kind::NotImported, file, "it is not Pascal VOC");
    return {};
  }

  Result<> readList(const Location& list, const std::string& name, bool mayOverlap, SplitByStem& splits) {
    RL_ASSIGN(const std::string text, readTextFile(list));
    for (const std::string_view line : split(text, '\n')) {
      const std::vector<std::string> parts = partsOfPath(trimmed(line));
      if (parts.empty()) continue;
      const std::string& last = parts.back();
      const auto listed =
          splits.emplace(comparableName(hasImageExtension(last) ? last.substr(0, last.rfind('.')) : last), name).first;
      if (mayOverlap || listed->second == name) continue;
      intake_.note(ImportFinding::Kind::SplitUnclear, list, "\"{}\" is also listed for {}, and is only in that",
                   printable(last), listed->second);
    }
    return {};
  }

  /// What only trainval.txt lists is trained on.
  Result<SplitByStem> readLists(const Location& sets) {
    SplitByStem splits;
    if (sets.empty()) return splits;
    RL_ASSIGN(const auto entries, listFolder(sets));
    for (const bool joint : {false, true}) {
      for (const FolderEntry& entry : entries) {
        const std::string stem = lowerAscii(entry.location.stem().text());
        const auto name = joint ? canonicalSplit(stem == "trainval" ? "train" : "") : canonicalSplit(stem);
        if (name && hasExtension(entry.location, ".txt")) RL_TRY(readList(entry.location, *name, joint, splits));
      }
    }
    return splits;
  }

  /// By the lists in the ImageSets folder beside its own, or else by its folders.
  Result<std::string> splitFor(const Location& file) {
    const auto [lists, isNew] = splitsByDataset_.try_emplace(file.parent().parent());
    if (isNew) {
      RL_ASSIGN(lists->second, readLists(folderIn(folderIn(lists->first, "imagesets"), "main")));
    }
    const auto listed = lists->second.find(comparableName(file.stem().text()));
    return listed != lists->second.end() ? listed->second : splitOfFolders(file, intake_.root);
  }

  /// Renaming an image and its XML file leaves the old name inside, so the file's own name comes first.
  std::string imageNameOf(const VocFile& voc, const Location& file, const std::string& split) {
    const std::string stated(voc.image["filename"].empty() ? voc.image["path"] : voc.image["filename"]);
    const std::string stem = file.stem();
    const auto byStem = intake_.imageFiles.find(stem, file, split);
    const auto byStated = intake_.imageFiles.find(stated, file, split);
    if (stated.empty()) return stem;
    if (byStem.empty() || (!byStated.empty() && std::ranges::includes(byStem, byStated))) return stated;
    if (byStem.size() == 1) {
      intake_.note(ImportFinding::Kind::NameDisagrees, file,
                   "it names \"{}\", but is paired with {}, which has its own name", printable(stated),
                   intake_.shortPath(intake_.imageFiles.files()[byStem.front()].path));
    }
    return stem;
  }

  Result<double> numberOf(const VocElement& element, std::string_view path) const {
    const auto number = mark_ == DecimalMark::Comma ? readNumber(element[path], mark_) : readNumber(element[path]);
    if (!number) return failIn(fmt::format("<{}>", path.substr(path.find('/') + 1)), number.error());
    return number;
  }

  Result<SourceObject> objectOf(const VocElement& element) {
    const auto flag = [&](std::string_view name) { return readFlag(element[name]); };
    if (element["name"].empty()) return fail("the object has no <name>");
    SourceObject object{.difficult = flag("difficult"), .truncated = flag("truncated"), .occluded = flag("occluded")};
    RL_ASSIGN(object.box.xmin, numberOf(element, "bndbox/xmin"));
    RL_ASSIGN(object.box.ymin, numberOf(element, "bndbox/ymin"));
    RL_ASSIGN(object.box.xmax, numberOf(element, "bndbox/xmax"));
    RL_ASSIGN(object.box.ymax, numberOf(element, "bndbox/ymax"));
    object.classIndex = intake_.classNamed(element["name"]);
    if (!element["pose"].empty())
      object.details = std::make_unique<ObjectDetails>(ObjectDetails{.pose = std::string(element["pose"])});
    return object;
  }

  void noteOtherElements(const VocElement& object, const Location& file) {
    for (const auto& [path, text] : object.texts) {
      const std::string name = path.substr(0, path.find('/'));
      if (trimmed(text).empty() || !elementsSeen_.insert(name).second) continue;
      intake_.note(ImportFinding::Kind::NotImported, file,
                   "records have no place for an object's <{}>, here or in other files", printable(name));
    }
  }

  Result<> add(const VocFile& voc, const Location& file) {
    if (voc.rootName != "annotation") {
      const std::string message = fmt::format("it is not Pascal VOC: it starts with <{}>", printable(voc.rootName));
      if (file == intake_.source) return failAt(file, "{}", message);
      intake_.note(ImportFinding::Kind::NotImported, file, message);
      return {};
    }
    mark_ = decimalMarkIn(voc);
    SourceImage image{
        .stated = {numberOf(voc.image, "size/width").value_or(0), numberOf(voc.image, "size/height").value_or(0)}};
    RL_ASSIGN(image.split, splitFor(file));
    for (const VocElement& element : voc.objects) {
      noteOtherElements(element, file);
      if (auto object = objectOf(element)) {
        object->entry = static_cast<std::uint32_t>(&element - voc.objects.data());
        image.objects.push_back(intake_.addObject(std::move(*object)));
      } else {
        RL_TRY(intake_.reject(file, fmt::format("line {}: {}", element.line, object.error().message())));
      }
    }
    const std::string name = imageNameOf(voc, file, image.split);
    intake_.addImage(std::move(image), name, file);
    return {};
  }

  Intake& intake_;
  std::map<Location, SplitByStem> splitsByDataset_;
  DecimalMark mark_ = DecimalMark::Unknown;  // of the file that is being read
  std::set<std::string> elementsSeen_{"", "name", "pose", "truncated", "difficult", "occluded", "bndbox"};
};

}  // namespace

Result<> readVoc(Intake& intake) {
  intake.usual = {.flags = {&SourceObject::difficult, &SourceObject::truncated}, .pose = true};
  return VocReader(intake).read();
}

constinit const Format kVoc{
    .name = "voc",
    .title = "Pascal VOC",
    .choice = "Pascal VOC XML",
    .exporter = {.makeSink = makeVocSink},
    .importer = {.read = readVoc,
                 .roleOf = labelsIfOfKind<LabelFileKind::Voc>,
                 .isNamedLike = [](std::string_view name) { return hasExtension(name, ".xml"); },
                 .filePerImage = true,
                 .revise = reviseVoc}};

}  // namespace rl
