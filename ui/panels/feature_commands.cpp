#include "ui/panels/feature_commands.h"

#include <QClipboard>
#include <QFileInfo>
#include <QGuiApplication>
#include <QInputDialog>
#include <QMenu>

#include "core/base/limits.h"
#include "core/io/output_file.h"
#include "ui/dialogs/dialogs.h"
#include "ui/dialogs/values_field.h"
#include "ui/tensor/tensor_panel.h"

namespace rl::ui {
namespace {

UseAnswer<op::SetFeature> applierOf(Editor* editor, RecordId id) {
  return [editor, id](const op::SetFeature& set) { editor->apply(editOf(id, set)); };
}

FeatureValues oneBlankValue(FeatureKind kind) {
  FeatureValues values = emptyValues(kind);
  visitList(values, [](auto& list) { list.emplace_back(); });
  return values;
}

}  // namespace

FeatureCommands::FeatureCommands(CurrentRecord& record, FeatureTree& tree)
    : QObject(&tree), record_(record), tree_(tree) {
  connect(&task_, &Task::failed, this, [this](const Error& error) { Q_EMIT record_.inputRefused(sentence(error)); });
  tree.setContextMenuPolicy(Qt::CustomContextMenu);
  connect(&tree, &QWidget::customContextMenuRequested, this, &FeatureCommands::showMenu);
  connect(&tree, &FeatureTree::valuesRequested, this, &FeatureCommands::editValues);
  connect(&tree, &FeatureTree::tensorRequested, this, &FeatureCommands::openAsTensor);
}

template <typename Use, typename Done>
void FeatureCommands::withFeature(const Use& use, const Done& done) {
  using Outcome = std::invoke_result_t<Use, const FeatureView&>;
  if (!tree_.currentTarget()) return;
  task_.queue(
      [use, target = *tree_.currentTarget(), source = record_.source(), id = record_.detail()->id]() -> Outcome {
        const auto reader = source->reader();
        const FeatureView* feature =
            FrameFeatures{reader->read(id, Payloads::Check).example, target.step}.find(target.key);
        if (!feature) return fail("the record no longer has that feature");
        return use(*feature);
      },
      done);
}

void FeatureCommands::add() {
  if (!record_.isEditable()) return;
  std::vector<std::string> taken;
  for (const FeatureDetail& feature : record_.detail()->features) taken.push_back(feature.key);
  for (const FeatureListDetail& list : record_.detail()->lists) taken.push_back(list.key);
  askForNewFeature(tree_.window(), taken, applierOf(record_.editor(), record_.detail()->id));
}

void FeatureCommands::editValues() {
  const auto target = tree_.currentTarget();
  if (!target || !record_.isEditable()) return;
  withFeature(
      [](const FeatureView& feature) -> Result<FeatureValues> {
        FeatureValues values = feature.values();
        if (!ValuesField::canHold(values))
          return fail("these values cannot be edited as lines of text; right-click a value to save or replace it");
        return values;
      },
      [this, target = *target, id = record_.detail()->id](const FeatureValues& values) {
        if (record_.editor())
          askForValues(tree_.window(), {target.key, values, target.step}, applierOf(record_.editor(), id));
      });
}

void FeatureCommands::openAsTensor() {
  const auto target = tree_.currentTarget();
  if (!target) return;
  const bool oneValue = target->isValueRow && target->kind == FeatureKind::Bytes && !target->editableText;
  openTensorWindow(&tree_, record_, {target->key, target->step, oneValue ? target->index : std::nullopt});
}

void FeatureCommands::rename() {
  const auto target = tree_.currentTarget();
  if (!target || !record_.isEditable()) return;
  auto* dialog = new QInputDialog(tree_.window());
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setWindowTitle(tr("Rename Feature"));
  dialog->setLabelText(tr("New key, in this record only:"));
  dialog->setTextValue(shown(target->key));
  dialog->resize(420, 0);
  connect(dialog, &QInputDialog::textValueSelected, this,
          [editor = record_.editor(), key = target->key, id = record_.detail()->id](const QString& to) {
            if (to != shown(key)) editor->apply(editOf(id, op::RenameFeature{key, to.trimmed().toStdString()}));
          });
  dialog->open();
}

void FeatureCommands::remove() {
  const auto target = tree_.currentTarget();
  if (!target || !record_.isSettled()) return;
  if (!target->isValueRow && !target->step) return record_.apply(op::DeleteFeature{target->key});
  // A step is emptied and not removed, or it would no longer line up with those of other lists.
  record_.apply(op::SetFeature{target->key,
                               emptyValues(target->kind == FeatureKind::None ? FeatureKind::Bytes : target->kind),
                               target->step, target->isValueRow ? target->index : std::nullopt});
}

void FeatureCommands::saveValue(const Location& path) {
  const auto target = tree_.currentTarget();
  if (!target || !target->index) return;
  withFeature(
      [path, index = *target->index,
       dataset = record_.source()->sharedDataset()](const FeatureView& feature) -> Result<> {
        std::vector<std::string_view> values;
        feature.readBytes(values);
        if (index >= values.size()) return fail("the record no longer has that value");
        RL_TRY(dataset->checkNotSource(path));
        return replaceFile(path, values[index]);
      },
      [] {});
}

void FeatureCommands::replaceValue(const Location& path) {
  const auto target = tree_.currentTarget();
  if (!target || !record_.isEditable()) return;
  record_.editor()->apply([path, target = *target, id = record_.detail()->id](const History&) -> Result<Edit> {
    // As base64 in a saved list of edits, the value must stay under the limit for such files.
    RL_ASSIGN(std::string bytes, readFile(path, limits::kSidecarBytes / 2));
    return editOf(id, op::SetFeature{target.key, BytesValues{std::move(bytes)}, target.step, target.index});
  });
}

void FeatureCommands::showMenu(const QPoint& position) {
  QMenu* menu = makePopupMenu(&tree_);
  const auto offer = [&](QMenu* in, const QString& text, bool edits, const std::function<void()>& run) {
    in->addAction(text, this, run)->setEnabled(!edits || record_.isEditable());
  };
  if (const auto found = tree_.currentTarget()) {
    const FeatureTarget& target = *found;
    offer(menu, tr("Open as Tensor"), false, [this] { openAsTensor(); });
    if (!target.isWholeList()) offer(menu, tr("Edit All Values…"), true, [this] { editValues(); });
    if (target.kind != FeatureKind::None) {
      offer(menu, target.isWholeList() ? tr("Add Step") : tr("Add Value"), true, [this, target] {
        record_.apply(target.isWholeList()
                          ? op::SetFeature{target.key, emptyValues(target.kind), target.count}
                          : op::SetFeature{target.key, oneBlankValue(target.kind), target.step, target.count});
      });
    }
    if (target.kind == FeatureKind::Bytes && (target.index || target.count == 0) && !target.isWholeList()) {
      const QString name = QFileInfo(shown(record_.detail()->filename)).fileName();
      offer(menu, tr("Save to File…"), false, [this, name] {
        chooseFileToSave(&tree_, {tr("Save Value"), name}, [this](const Location& path) { saveValue(path); });
      });
      offer(menu, tr("Replace from File…"), true, [this] {
        chooseFile(&tree_, {tr("Replace Value")}, [this](const Location& path) { replaceValue(path); });
      });
    }
    menu->addSeparator();
    offer(menu, tr("Copy Key"), false, [target] { QGuiApplication::clipboard()->setText(qs(target.key)); });
    offer(menu, tr("Rename…"), true, [this] { rename(); });
    QMenu* types = menu->addMenu(tr("Change Type"));
    for (const FeatureKind kind : {FeatureKind::Bytes, FeatureKind::Float, FeatureKind::Int64}) {
      if (kind != target.kind)
        offer(types, qs(kFeatureKindNames[kind]), true,
              [this, target, kind] { record_.apply(op::CastFeature{target.key, kind}); });
    }
    offer(menu,
          target.isValueRow ? tr("Delete Value")
          : target.step     ? tr("Clear Step")
                            : tr("Delete Feature"),
          true, [this] { remove(); });
    menu->addSeparator();
  }
  offer(menu, tr("Add Feature…"), true, [this] { add(); });
  menu->popup(tree_.viewport()->mapToGlobal(position));
}

}  // namespace rl::ui
