#include "core/edit/edit.h"

#include <algorithm>

#include "core/example/compare.h"
#include "core/layout/annotations.h"

namespace rl {
namespace {

std::string inQuotes(std::string_view text) {
  return fmt::format("\"{}\"", printable(text, 80));
}

std::string describeSet(const op::SetFeature& set) {
  std::string target = printable(set.key);
  if (set.step) target += fmt::format("[{}]", *set.step);
  if (set.index) target += fmt::format("[{}]", *set.index);
  if (set.index && sizeOf(set.values) == 0) return "Remove " + target;
  std::string storage;
  return fmt::format("Set {} to {}", target, summarizeValues(FeatureView::encode(set.values, storage), 4));
}

std::string describeOp(const Op& any) {
  return std::visit(
      Overloaded{
          [](const op::RegexReplace& op) {
            return fmt::format("Replace {} with {} in {}", inQuotes(op.pattern), inQuotes(op.rewrite),
                               op.key.empty() ? "class names" : printable(op.key));
          },
          [](const op::SetFeature& op) { return describeSet(op); },
          [](const op::SetTensorValue& op) {
            return fmt::format("Set element {} of {} to {}", op.element,
                               op.key.empty() ? "the tensor" : printable(op.key), printable(op.value, 80));
          },
          [](const op::RenameFeature& op) {
            return fmt::format("Rename {} to {}", printable(op.key), printable(op.to));
          },
          [](const op::DeleteFeature& op) { return "Delete " + printable(op.key); },
          [](const op::CastFeature& op) {
            return fmt::format("Cast {} to {}", printable(op.key), kFeatureKindNames[op.to]);
          },
          [](const op::Relabel& op) { return fmt::format("Relabel {} as {}", inQuotes(op.from), inQuotes(op.to)); },
          [](const op::AddClass& op) { return "Add class " + inQuotes(op.name); },
          [](const op::DeleteClass& op) { return "Delete class " + inQuotes(op.name); },
          [](const op::Renumber& op) { return "Renumber " + countOf(op.ids.size(), "class", "classes"); },
          [](const op::MergeLabels&) { return std::string("Merge the label maps"); },
          [](const op::SetObject& op) {
            return op.label ? fmt::format("Label box {} as {}", op.object, inQuotes(*op.label))
                            : fmt::format("Move box {}", op.object);
          },
          [](const op::AddObject& op) {
            return op.copyOf  ? fmt::format("Duplicate box {}", *op.copyOf)
                   : op.label ? "Add a box of " + inQuotes(*op.label)
                              : "Add a box";
          },
          [](const op::DeleteObject& op) { return fmt::format("Delete box {}", op.object); },
          [](const op::DropObjects&) { return std::string("Delete boxes"); },
          [](const op::LabelObjects& op) { return "Label boxes as " + inQuotes(op.label); },
          [](const op::FixFindings& op) {
            if (!op.check) return std::string("Fix all that takes no guess");
            return fmt::format("Fix {}{}", infoOf(*op.check).name,
                               op.fix ? fmt::format(" ({})", kFixNames[*op.fix]) : "");
          },
          [](const op::SetImageLabels& op) {
            return op.labels.empty() ? "Remove the image's labels"
                                     : "Label the image as " + inQuotes(join(op.labels, ", "));
          },
          [](const op::DropRecords&) { return std::string("Drop"); },
          [](const op::RestoreRecords&) { return std::string("Restore"); },
          [](const op::SetLayout&) { return std::string("Change the layout"); },
      },
      any);
}

}  // namespace

std::string describe(const Edit& edit) {
  std::string text = describeOp(edit.op);
  const bool ofRecords =
      std::holds_alternative<op::DropRecords>(edit.op) || std::holds_alternative<op::RestoreRecords>(edit.op);
  if (edit.records) {
    text += ofRecords ? " " : " in ";
    text += edit.records->size() == 1 ? "record " + formatCount(edit.records->runs()[0].first.value)
                                      : countOf(edit.records->size(), "record");
  } else if (ofRecords) {
    text += edit.where.empty() ? " all records" : " records";
  }
  if (!edit.where.empty()) text += " where " + printable(edit.where.text());
  return edit.scope && !edit.records ? fmt::format("{} (in {})", text, edit.scope->describe()) : text;
}

std::optional<std::int64_t> Resolution::idIn(std::string_view title) const {
  const auto id = idInTitle(title);
  return id && names && std::ranges::binary_search(*names, title) ? std::nullopt : id;
}

bool Edit::reaches(RecordId record) const {
  return records ? records->contains(record) : !scope || scope->records().contains(record);
}

bool Edit::reachesAnyOf(RecordSet::Run run) const {
  return records ? records->intersects(run) : !scope || scope->records().intersects(run);
}

bool namesObjectsByNumber(const Edit& edit) {
  return !edit.objects.empty() ||
         std::visit(Overloaded{[](const op::SetObject&) { return true; }, [](const op::DeleteObject&) { return true; },
                               [](const op::AddObject& add) { return add.copyOf.has_value(); },
                               [](const op::FixFindings& fix) { return fix.object.has_value(); },
                               [](const op::SetFeature& set) { return set.index.has_value(); },
                               [](const auto&) { return false; }},
                    edit.op);
}

bool renumbersObjects(const Edit& edit) {
  const auto* set = std::get_if<op::SetFeature>(&edit.op);
  return isAnyOf<op::AddObject, op::DeleteObject, op::DropObjects, op::DeleteClass, op::FixFindings>(edit.op) ||
         (set && set->index && sizeOf(set->values) != 1);
}

}  // namespace rl
