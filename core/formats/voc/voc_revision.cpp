#include <QXmlStreamReader>

#include "core/base/limits.h"
#include "core/formats/common/numbers.h"
#include "core/formats/common/text_splices.h"
#include "core/formats/writing/label_changes.h"

namespace rl {
namespace {

/// Where the parts of an XML file lie in its text.
struct VocPlaces {
  struct Element {
    std::string_view whole;
    std::string_view end;                              ///< empty, just before its closing tag
    std::map<std::string, std::string_view> contents;  ///< by their lower-case paths below it
  };

  Element root;
  std::vector<Element> objects;
};

/// Qt counts in UTF-16, so it is given each byte as a letter of its own.
std::optional<VocPlaces> findVocPlaces(std::string_view text) {
  const std::size_t declaration = text.find("<?xml");
  const std::size_t skipped = declaration == std::string_view::npos ? 0 : text.find("?>", declaration) + 2;
  text.remove_prefix(skipped);
  QString letters = QString::fromLatin1(text.data(), std::ssize(text));
  std::ranges::replace_if(letters, [](QChar each) { return each.unicode() > 0x7f; }, u'x');
  QXmlStreamReader xml(letters);
  VocPlaces places;
  std::vector<std::string> names;
  std::vector<std::size_t> starts;  // of their contents
  while (!xml.atEnd()) {
    xml.readNext();
    if (names.size() == 1 && xml.name().compare(u"objects", Qt::CaseInsensitive) == 0) continue;
    const auto after = static_cast<std::size_t>(xml.characterOffset());
    const std::size_t tagEnd = text.rfind('>', after - 1) + 1;
    if (xml.isStartElement()) {
      names.push_back(xml.name().toString().toLower().toStdString());
      starts.push_back(tagEnd);
      if (names.size() == 2 && names[1] == "object") places.objects.emplace_back();
    } else if (xml.isEndElement()) {
      const std::size_t closing = text.rfind('<', tagEnd - 1);
      const std::size_t opening = text.rfind('<', starts.back() - 1);
      const bool inObject = names.size() > 1 && names[1] == "object";
      VocPlaces::Element& owner = inObject ? places.objects.back() : places.root;
      const auto below = std::span(names).subspan(inObject ? 2 : 1);
      if (below.empty())
        owner = {text.substr(opening, tagEnd - opening), text.substr(closing, 0), std::move(owner.contents)};
      if (!below.empty() && closing >= starts.back())
        owner.contents[join(below, "/")] = text.substr(starts.back(), closing - starts.back());
      names.pop_back();
      starts.pop_back();
    }
  }
  return xml.hasError() || places.root.whole.ends_with("/>") ? std::nullopt : std::optional(places);
}

std::string asXmlText(const std::string& text) {
  return QString::fromStdString(text).toHtmlEscaped().toStdString();
}

/// The texts that an object's elements are to have.
std::vector<std::pair<std::string, std::string>> elementsOf(const ObjectRevision& object, const LabelChanges& changes) {
  std::vector<std::pair<std::string, std::string>> elements;
  if (object.classIndex) elements.emplace_back("name", asXmlText(changes.classes[*object.classIndex].name));
  for (const auto& [flag, value] : object.flags) {
    for (const auto& [name, known] : {std::pair("truncated", &SourceObject::truncated),
                                      {"difficult", &SourceObject::difficult},
                                      {"occluded", &SourceObject::occluded}}) {
      if (flag == known) elements.emplace_back(name, value ? "1" : "0");
    }
  }
  for (const auto& [name, side] : {std::pair("xmin", &ExactBox::xmin),
                                   {"ymin", &ExactBox::ymin},
                                   {"xmax", &ExactBox::xmax},
                                   {"ymax", &ExactBox::ymax}}) {
    if (object.box && (!object.was || std::abs((*object.box).*side - object.was->box.*side) > 2e-3))
      elements.emplace_back(std::string("bndbox/") + name, formatPixels((*object.box).*side));
  }
  return elements;
}

std::string newVocObject(const ObjectRevision& object, const LabelChanges& changes) {
  std::string own;
  std::string sides;
  for (const auto& [path, text] : elementsOf(object, changes)) {
    const std::string name = path.substr(path.find('/') + 1);
    (name == path ? own : sides) += fmt::format("{0}<{1}>{2}</{1}>\n", name == path ? "\t\t" : "\t\t\t", name, text);
  }
  return fmt::format("\t<object>\n{}\t\t<pose>Unspecified</pose>\n\t\t<bndbox>\n{}\t\t</bndbox>\n\t</object>\n", own,
                     sides);
}

std::string revisedVoc(std::string_view text, const VocPlaces& places, const ImageRevision& image,
                       const LabelChanges& changes) {
  TextSplices splices(text);
  for (const char* name : {"filename", "path"}) {
    if (const auto found = places.root.contents.find(name);
        found != places.root.contents.end() && !image.newName.empty())
      splices.replace(found->second, LabelChanges::withNewName(trimmed(found->second), asXmlText(image.newName)));
  }
  for (const ObjectRevision& object : image.objects) {
    if (!object.was) {
      splices.replace(places.root.end, newVocObject(object, changes));
      continue;
    }
    const VocPlaces::Element& element = places.objects[object.was->entry];
    const std::size_t start = text.find_last_not_of(" \t\r\n", element.whole.data() - text.data() - 1) + 1;
    if (object.isDeleted) splices.replace({text.begin() + start, element.whole.end()}, "");
    for (const auto& [path, value] : elementsOf(object, changes)) {
      const auto found = element.contents.find(path);
      found != element.contents.end() ? splices.replace(found->second, value)
                                      : splices.replace(element.end, fmt::format("<{0}>{1}</{0}>", path, value));
    }
  }
  return splices.result();
}

}  // namespace

Result<> reviseVoc(LabelChanges& changes) {
  for (const auto& [file, images] : changes.images) {
    const ImageRevision& image = images.front();
    if (image.isDropped) continue;
    RL_ASSIGN(const std::string text, readFile(file, limits::kSidecarBytes));
    const std::string opening = lowerAscii(text.substr(0, text.find('>')));
    const bool isInUtf8 =
        isUtf8(text) && (opening.find("encoding") == std::string::npos || opening.find("utf-8") != std::string::npos);
    const auto places = isInUtf8 ? findVocPlaces(std::string_view(text).substr(text.find('<'))) : std::nullopt;
    const auto isThere = [&](const ObjectRevision& each) {
      return !each.was || each.was->entry < places->objects.size();
    };
    if (!places || !std::ranges::all_of(image.objects, isThere)) {
      changes.obstacle = fmt::format("{} is not plain XML in UTF-8", changes.intake.shortPath(file));
      return {};
    }
    changes.rewritten[file] = revisedVoc(text, *places, image, changes);
  }
  return {};
}

}  // namespace rl
