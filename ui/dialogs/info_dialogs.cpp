#include <QPlainTextEdit>

#include "ui/dialogs/dialogs.h"

namespace rl::ui {
namespace {

struct KeySection {
  QString title;
  QList<std::pair<QString, QString>> rows;
};

KeySection keysOf(const QMenu& menu) {
  KeySection section{menu.title().remove('&')};
  for (const QAction* action : menu.actions()) {
    if (action->menu()) section.rows << keysOf(*action->menu()).rows;
    if (!action->shortcut().isEmpty())
      section.rows.append(
          {action->shortcut().toString(QKeySequence::NativeText), action->text().remove('&').remove("…")});
  }
  return section;
}

void addKeySection(QGridLayout& column, const KeySection& section) {
  QLabel* heading = makeHeading(section.title);
  heading->setContentsMargins(0, column.count() > 0 ? 12 : 0, 0, 2);
  column.addWidget(heading, column.rowCount(), 0, 1, 2);
  for (const auto& [key, meaning] : section.rows) {
    const int row = column.rowCount();
    column.addWidget(makeLabel(meaning), row, 0);
    column.addWidget(makeLabel(key, "key"), row, 1, Qt::AlignRight);
  }
}

}  // namespace

void showKeys(QWidget* parent, const QMenuBar& menus) {
  std::vector<KeySection> sections{{tr("Images"),
                                    {{tr("Enter"), tr("Open the Record")},
                                     {tr("Tab"), tr("Next Box")},
                                     {tr("1 – 9"), tr("Assign Class")},
                                     {tr("Arrows"), tr("Nudge the Box")},
                                     {tr("Shift+Arrows"), tr("Nudge by 10 px")},
                                     {tr("Click again"), tr("Box Underneath")},
                                     {tr("Shift+click or drag"), tr("Select Several")},
                                     {tr("Ctrl+drag"), tr("Pan")},
                                     {tr("Ctrl+wheel"), tr("Resize Thumbnails")}}},
                                   {tr("Suspects"), {{tr("Enter"), tr("Accept")}, {tr("Space"), tr("Keep the Label")}}},
                                   {tr("Volumes and frames"),
                                    {{tr("PgUp / PgDn"), tr("Slice or Frame")},
                                     {tr("X"), tr("Next Axis")},
                                     {tr("L"), tr("Labels")},
                                     {tr("M"), tr("Max Projection")},
                                     {tr("P"), tr("Patches")}}}};
  for (const QAction* menu : menus.actions()) sections.push_back(keysOf(*menu->menu()));
  // The longest first, each into the shortest column, makes the columns even.
  std::ranges::stable_sort(sections, std::greater(), [](const KeySection& each) { return each.rows.size(); });
  QBoxLayout* page = hbox({}, 32);
  std::array<QGridLayout*, 4> columns{};
  for (QGridLayout*& column : columns) {
    page->addLayout(column = new QGridLayout);
    column->setAlignment(Qt::AlignTop);
    column->setHorizontalSpacing(12);
    column->setVerticalSpacing(5);
  }
  for (const KeySection& section : sections)
    addKeySection(*std::ranges::min(columns, {}, &QGridLayout::rowCount), section);

  auto* dialog = new FormDialog(parent, tr("Keyboard Shortcuts"), {});
  dialog->body().addLayout(page);
  dialog->open();
}

void showDetails(QWidget* parent, const QString& title, const QStringList& lines, const std::vector<Offer>& offers) {
  auto* dialog = new FormDialog(parent, title, {});
  QPlainTextEdit* text = named(new QPlainTextEdit(lines.join("\n\n")), {}, title);
  text->setReadOnly(true);
  dialog->body().addWidget(text);
  for (const Offer& offer : offers) {
    dialog->addSideButton(offer.text, [dialog, offer] {
      dialog->reject();
      offer.run();
    });
  }
  dialog->resize(760, 420);
  dialog->open();
}

}  // namespace rl::ui
