#include "core/audit/copies/record_labels.h"
#include "ui/canvas/picture_view.h"
#include "ui/dialogs/dialogs.h"
#include "ui/document/record_detail.h"
#include "ui/theme/theme.h"

namespace rl::ui {
namespace {

/// "2 cat, 1 dog"
QString listLabels(const Overlay& overlay) {
  QMap<QString, int> counts;
  for (const Overlay::Object& object : overlay.objects) ++counts[object.label];
  QStringList parts(overlay.imageLabels.begin(), overlay.imageLabels.end());
  for (auto each = counts.begin(); each != counts.end(); ++each) parts << QString::number(*each) + ' ' + each.key();
  return parts.isEmpty() ? tr("No labels") : parts.join(", ");
}

/// The copies of one picture side by side with their labels, to choose which stay.

class CompareDialog final : public FormDialog {
 public:
  CompareDialog(QWidget* parent, const EditedDatasetPtr& source, const Analysis& analysis, const Finding& finding)
      : FormDialog(parent, qs(infoOf(finding.check).title), tr("Drop")),
        colours_(analysis.colours()),
        finding_(finding) {
    confirmButton().setEnabled(false);
    task_.run(
        [finding, findings = analysis.findings(), source] {
          constexpr std::size_t kMostShown = 6;
          std::vector<RecordId> records{*finding.related(), finding.record};
          const bool ofImages = infoOf(finding.check).decodes;
          for (const RecordId id : ofImages ? findings->lookalikesOf(finding.record) : std::vector<RecordId>()) {
            if (id != records[0] && id != records[1]) records.push_back(id);
          }
          Group group{.size = records.size()};
          const auto reader = source->reader();
          const auto labelsOf = [&](RecordId id) { return RecordLabels(reader->read(id, Payloads::Trust), *source); };
          group.labelsDiffer = ofImages && !labelsOf(records[0]).isSameAs(labelsOf(records[1]));
          for (const RecordId id : std::span(records).first(std::min(records.size(), kMostShown)))
            group.shown.push_back(loadDetail(*source, id, kSmallPicture));
          return group;
        },
        [this](const Group& group) { show(group); });
    resize(1040, 620);
  }

  RecordSet unkept() const {
    RecordSet records;
    for (const auto& [id, keep] : keeps_) {
      if (!keep->isChecked()) records.insert(id);
    }
    return records;
  }

 private:
  struct Group {
    std::vector<RecordDetail> shown;
    std::size_t size = 0;
    bool labelsDiffer = false;  // between the two records of the finding
  };

  void show(const Group& group) {
    auto* grid = new QGridLayout;
    grid->setSpacing(12);
    const int columns = group.shown.size() == 2 || group.shown.size() == 4 ? 2 : 3;
    for (int i = 0; i < std::ssize(group.shown); ++i) {
      grid->addWidget(makeCopy(group.shown[static_cast<std::size_t>(i)], group.labelsDiffer), i / columns, i % columns);
      grid->setColumnStretch(i % columns, 1);
    }
    body().addLayout(grid, 1);
    QStringList notes;
    if (group.labelsDiffer) notes << tr("These duplicates have different labels. Dropping one loses its labels.");
    if (group.size > group.shown.size())
      notes << tr("There are %1 more duplicates.").arg(number(group.size - group.shown.size()));
    note().say(group.labelsDiffer ? Severity::Warning : Severity::Note, notes.join(' '));
    showOutcome();
    confirmButton().setFocus();
  }

  QWidget* makeCopy(const RecordDetail& copy, bool labelsDiffer) {
    auto* view = new PictureView;
    view->setMinimumHeight(120);
    view->setClassColours(colours_);
    view->setPicture(copy.picture);
    const std::string& split = copy.split;
    const QString record = tr("Keep record %1").arg(number(copy.id.value));
    const QString text = split.empty() ? record : tr("%1, in %2").arg(record, shown(split));
    QCheckBox* keep = makeCheck(QString("keep%1").arg(copy.id.value), plainMenuText(text));
    keep->setFont(sizedFont(13, QFont::DemiBold));
    // Between two held-out splits, or two records that only share a name, there is nothing to go by.
    const bool plain = finding_.check == Check::SplitLeak ? split == "train" : infoOf(finding_.check).decodes;
    keep->setChecked(labelsDiffer || !(plain && copy.id == finding_.record));
    connect(keep, &QCheckBox::toggled, this, &CompareDialog::showOutcome);
    keeps_.emplace_back(copy.id, keep);

    const DecodedImage& image = copy.picture.image;
    QStringList facts{shown(copy.filename), QString("%1 × %2").arg(image.fullSize.width()).arg(image.fullSize.height()),
                      qs(formatBytes(image.storedBytes))};
    facts.removeAll("");
    QBoxLayout* column = vbox({{view, 1}, keep}, 4);
    for (const auto& [line, look] : {std::pair(facts.join(" · "), "muted"), {listLabels(copy.picture.overlay), ""}}) {
      QLabel* label = makeReadout({}, look);
      label->setText(line);
      label->setToolTip(plainTip(line));
      column->addWidget(label);
    }
    return widgetWith(column);
  }

  void showOutcome() {
    const std::uint64_t count = unkept().size();
    confirmButton().setEnabled(count > 0);
    confirmButton().setText(count == 0 ? tr("Drop") : tr("Drop %1").arg(counted(count, tr("Record"), tr("Records"))));
  }

  ClassColours colours_;
  Finding finding_;
  std::vector<std::pair<RecordId, QCheckBox*>> keeps_;
};

}  // namespace

void compareCopies(QWidget* parent, const DatasetModel& data, const Analysis& analysis, Editor& editor,
                   const Finding& finding) {
  auto* dialog = new CompareDialog(parent, data.source(), analysis, finding);
  dialog->ask([dialog, &editor] { editor.apply({op::DropRecords(), dialog->unkept()}); });
}

}  // namespace rl::ui
