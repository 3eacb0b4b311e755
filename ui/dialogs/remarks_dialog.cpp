#include "ui/dialogs/dialogs.h"

namespace rl::ui {
namespace {

std::vector<std::string> tagsIn(const QLineEdit& field) {
  std::set<std::string> tags;
  for (const QString& tag : field.text().split(',')) tags.insert(composedName(tag.simplified().toStdString()));
  tags.erase("");
  return {tags.begin(), tags.end()};
}

}  // namespace

void askForRemarks(QWidget* parent, const QString& subject, const Remarks& start, const std::vector<std::string>& known,
                   const UseAnswer<Remarks>& use) {
  constexpr std::size_t kMostOffered = 6;
  auto* dialog = new FormDialog(parent, tr("Tags and Note for %1").arg(subject), tr("Save"));
  QLineEdit* tags = makeField("tags", tr("Tags"), tr("Such as: ask, hard case"));
  QLineEdit* note = makeField("noteText", tr("Note"), tr("Why, in your own words"));
  tags->setText(qs(join(start.tags, ", ")) + (start.tags.empty() ? "" : ", "));
  note->setText(qs(start.text));
  dialog->form().addRow(tr("&Tags"), tags);

  QBoxLayout* offers = hbox({}, 4);
  for (const std::string& tag : std::span(known).first(std::min(known.size(), kMostOffered))) {
    const QString text = tags->fontMetrics().elidedText(shown(tag), Qt::ElideRight, 110);
    QToolButton* button = makeTextButton("offer", plainMenuText(text), tr("Add or remove this tag"), "raised");
    button->setFocusPolicy(Qt::NoFocus);
    QObject::connect(button, &QToolButton::clicked, tags, [tags, tag] {
      std::vector<std::string> all = tagsIn(*tags);
      if (std::erase(all, tag) == 0) all.push_back(tag);
      tags->setText(qs(join(all, ", ")));
    });
    offers->addWidget(button);
  }
  offers->addStretch(1);
  known.empty() ? delete offers : dialog->form().addRow(QString(), offers);
  dialog->form().addRow(tr("&Note"), note);
  dialog->resize(520, 0);
  tags->setFocus();
  tags->end(false);
  dialog->ask([tags, note, use] { use({tagsIn(*tags), note->text().trimmed().toStdString()}); });
}

}  // namespace rl::ui
