#include "ui/dialogs/layout_dialog.h"

#include <QScrollArea>

#include "core/dataset/open/read_schema.h"
#include "core/layout/inference/known_layouts.h"

namespace rl::ui {
namespace {

QStringList orderDescriptions() {
  QStringList texts;
  for (std::size_t order = 0; order < kBoxOrderNames.names.size(); ++order)
    texts << qs(describe(static_cast<BoxOrder>(order)));
  return texts;
}

}  // namespace

LayoutDialog::LayoutDialog(QWidget* parent, Document& document, const RecordList& list)
    : FormDialog(parent, tr("Layout"), tr("Apply")),
      document_(document),
      previewed_(list.current().value_or(RecordId(0))),
      packing_(makeChoice("packing", {tr("None"), tr("One list, four numbers to a box"), tr("Four lists")})),
      order_(makeChoice("order", orderDescriptions())),
      units_(makeChoice("units", {tr("Fractions of the image"), tr("Pixels")})),
      rawHeight_(makeSpinBox("rawHeight", 0, 99'999, tr("height"))),
      rawWidth_(makeSpinBox("rawWidth", 0, 99'999, tr("width"))),
      rawChannels_(makeSpinBox("rawChannels", 0, 9999, tr("channels"))),
      channelsFirst_(new QCheckBox(tr("Channels come first"))),
      volumeFormat_(new FormatFields),
      volumeChannelsFirst_(new QCheckBox(tr("Channels come first"))),
      picture_(new PictureView),
      caption_(makeLabel({}, "muted")) {
  auto* scroller = new QScrollArea;
  scroller->setWidget(makeFields());
  scroller->setWidgetResizable(true);
  scroller->setFrameShape(QFrame::NoFrame);
  scroller->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  scroller->setFixedWidth(440);
  auto* columns = new QHBoxLayout;
  columns->addWidget(scroller);
  columns->addLayout(makePreview(), 1);
  body().addLayout(columns, 1);
  connect(addSideButton(tr("&Load…")), &QPushButton::clicked, this, &LayoutDialog::load);
  connect(addSideButton(tr("&Save As…")), &QPushButton::clicked, this, &LayoutDialog::save);
  connect(addSideButton(tr("As &Detected")), &QPushButton::clicked, this,
          [this] { setLayoutShown(document_.dataset().schema->layouts.main()); });

  pause_.setSingleShot(true);
  pause_.setInterval(60);
  connect(&pause_, &QTimer::timeout, this, &LayoutDialog::preview);
  connect(volume_, &QComboBox::currentTextChanged, this, &LayoutDialog::showVolumeFormat);
  connect(volumeFormat_, &FormatFields::edited, this, [this] { pause_.start(); });
  connect(volumeFormat_, &FormatFields::refused, this,
          [this](const QString& why) { note().say(Severity::Warning, why); });
  onAnyChange([this] { pause_.start(); });
  // Showing what the preview found is no change by the user.
  for (QObject* field : volumeFormat_->findChildren<QObject*>()) field->disconnect(this);
  setLayoutShown(document.layout());
  resize(1020, 640);
}

QWidget* LayoutDialog::makeFields() {
  auto* page = new QWidget;
  page->setObjectName("panel");
  fields_ = new QFormLayout(page);
  fields_->setContentsMargins(0, 0, 8, 0);
  std::vector<std::string> keys = document_.featureKeys();
  keys.insert(keys.begin(), "");
  const auto addRoles = [&](std::initializer_list<std::pair<Role, QString>> roles) {
    for (const auto& [role, label] : roles)
      fields_->addRow(label, roles_.emplace_back(role, new KeyChoice(qs(kRoleNames[role]), keys)).second);
  };
  const auto addHeading = [&](const QString& text) {
    QLabel* heading = makeHeading(text);
    heading->setContentsMargins(0, fields_->rowCount() > 0 ? 10 : 0, 0, 0);
    fields_->addRow(heading);
  };
  const auto addVolume = [&] {
    addHeading(tr("Volume"));
    addRoles({{Role::Volume, tr("Volume")}});
    volume_ = roles_.back().second;
    fields_->addRow(volumeFormat_);
    fields_->addRow({}, volumeChannelsFirst_);
    addRoles({{Role::LabelVolume, tr("Label volume")}});
  };
  const bool volumeFirst = document_.layout().hasVolume();
  if (volumeFirst) addVolume();
  addHeading(tr("Boxes"));
  fields_->addRow(tr("Stored as"), packing_);
  for (std::size_t i = 0; i < boxKeys_.size(); ++i)
    fields_->addRow(tr("List %1").arg(i + 1), boxKeys_[i] = new KeyChoice(QString("box%1").arg(i), keys));
  fields_->addRow(tr("Order"), order_);
  fields_->addRow(tr("Units"), units_);
  addRoles({{Role::ObjectId, tr("Class ids")}, {Role::ObjectText, tr("Class names")}});
  addHeading(tr("Image"));
  addRoles({{Role::Image, tr("Image")},
            {Role::Filename, tr("Filename")},
            {Role::Height, tr("Height")},
            {Role::Width, tr("Width")},
            {Role::Channels, tr("Channels")}});
  fields_->addRow(tr("Raw shape"), makeRow({rawHeight_, rawWidth_, rawChannels_}));
  fields_->addRow({}, channelsFirst_);
  for (QSpinBox* size : {rawHeight_, rawWidth_, rawChannels_}) size->setAccessibleName(size->specialValueText());
  addRoles({{Role::Shape, tr("Shape list")},
            {Role::ImagePath, tr("Path of a file")},
            {Role::LabelId, tr("Label ids")},
            {Role::LabelText, tr("Label names")}});
  if (!volumeFirst) addVolume();
  addHeading(tr("More"));
  addRoles({{Role::ObjectCount, tr("Box count")},
            {Role::InstanceMasks, tr("Instance masks")},
            {Role::ClassMask, tr("Class mask")},
            {Role::KeypointX, tr("Keypoint x")},
            {Role::KeypointY, tr("Keypoint y")},
            {Role::KeypointVisibility, tr("Visibility")}});
  return page;
}

QLayout* LayoutDialog::makePreview() {
  picture_->setObjectName("preview");
  picture_->setClassColours(document_.classes().colours());
  auto* controls = new QHBoxLayout;
  controls->addWidget(caption_, 1);
  for (const int direction : {-1, 1}) {
    auto* button = new QPushButton(direction < 0 ? tr("&Previous") : tr("&Next"));
    button->setAutoDefault(false);
    controls->addWidget(button);
    connect(button, &QPushButton::clicked, this, [this, direction] {
      const std::int64_t count = std::max<std::int64_t>(1, document_.dataset().index.size());
      previewed_ = RecordId((previewed_.value + count + direction) % count);
      preview();
    });
  }
  auto* column = new QVBoxLayout;
  column->addWidget(picture_, 1);
  column->addLayout(controls);
  return column;
}

void LayoutDialog::setLayoutShown(const Layout& layout) {
  base_ = layout;
  for (const auto& [role, choice] : roles_) choice->setKey(layout[role]);
  packing_->setCurrentIndex(static_cast<int>(std::min<std::size_t>(layout.boxKeys.size(), 2)));
  for (std::size_t i = 0; i < boxKeys_.size(); ++i)
    boxKeys_[i]->setKey(i < layout.boxKeys.size() ? layout.boxKeys[i] : "");
  order_->setCurrentIndex(static_cast<int>(layout.boxOrder));
  units_->setCurrentIndex(static_cast<int>(layout.boxUnits));
  rawHeight_->setValue(static_cast<int>(layout.rawShape.height));
  rawWidth_->setValue(static_cast<int>(layout.rawShape.width));
  rawChannels_->setValue(static_cast<int>(layout.rawShape.channels));
  channelsFirst_->setChecked(layout.rawShape.channelsFirst);
  showVolumeFormat();
  preview();
}

void LayoutDialog::showVolumeFormat() {
  volumeFormat_->setFormat(base_.tensorFormat(volume_->key()));
  volumeChannelsFirst_->setChecked(volumeFormat_->format().channelsFirst);
}

Result<Layout> LayoutDialog::chosenLayout() const {
  Layout layout = base_;
  for (const auto& [role, choice] : roles_) layout[role] = choice->key();
  layout.boxKeys.clear();
  for (const KeyChoice* choice : std::span(boxKeys_).first(
           packing_->currentIndex() == 2 ? 4 : static_cast<std::size_t>(packing_->currentIndex()))) {
    if (choice->key().empty()) return fail("choose the feature for each list of box coordinates");
    layout.boxKeys.push_back(choice->key());
  }
  layout.boxOrder = static_cast<BoxOrder>(order_->currentIndex());
  layout.boxUnits = static_cast<BoxUnits>(units_->currentIndex());
  layout.rawShape = {rawHeight_->value(), rawWidth_->value(), rawChannels_->value(), channelsFirst_->isChecked()};
  TensorFormat volume = volumeFormat_->format();
  volume.channelsFirst = volumeChannelsFirst_->isChecked();
  if (layout.hasVolume() && volume != layout.tensorFormat(volume.key)) layout.setTensorFormat(std::move(volume));
  if (layout.boxKeys != base_.boxKeys) layout.objectPrefixes = layout.otherLists = {};
  if (layout.boxKeys != base_.boxKeys || layout.keys != base_.keys) layout.objectLists.clear();  // they are found anew
  const std::vector<FeatureKey>& keys = document_.dataset().sampledKeys;
  const auto stepped = std::ranges::find(
      keys, layout[Role::Image].empty() && layout.hasBoxes() ? layout.boxKeys[0] : layout[Role::Image],
      &FeatureKey::key);
  if (stepped != keys.end()) layout.frames = stepped->inLists;
  if (layout != base_) layout.name = "custom";
  return layout;
}

void LayoutDialog::preview() {
  for (std::size_t i = 0; i < boxKeys_.size(); ++i)
    fields_->setRowVisible(boxKeys_[i], packing_->currentIndex() > (i == 0 ? 0 : 1));
  for (QWidget* field : {order_, units_}) fields_->setRowVisible(field, packing_->currentIndex() > 0);
  for (QWidget* field : std::initializer_list<QWidget*>{volumeFormat_, volumeChannelsFirst_})
    fields_->setRowVisible(field, !volume_->key().empty());
  const Result<Layout> layout = chosenLayout();
  confirmButton().setEnabled(layout.has_value());
  note().say(Severity::Warning, layout ? "" : sentence(layout.error()));
  if (!layout || previewed_.value >= document_.dataset().index.size()) return;
  worker_.runInstead(
      [layout = *layout, source = document_.source(), id = previewed_](Job&) -> Result<Picture> {
        const auto reader = source->reader();
        const Record& record = reader->read(id, Payloads::Check);
        if (!record.damage.empty()) return fail("{}", record.damage);
        const RecordContext usual = source->contextOf(record);
        return loadPicture({record.example, layout, usual.labelMaps, usual.imageFolder},
                           AnnotationReader().read(record.example, layout, usual.labelMaps), {1024});
      },
      [this](const Result<Picture>& picture) {
        picture_->setPicture(picture ? *picture : Picture{.problem = picture.error().message()});
        const QString boxes = counted(picture_->picture().overlay.objects.size(), tr("box"), tr("boxes"));
        caption_->setText(
            tr("Record %1 · %2").arg(number(previewed_.value), volume_->key().empty() ? boxes : tr("middle slice")));
      });
  if (!layout->hasVolume()) return;
  worker_.run(
      [format = layout->tensorFormat(volume_->key()), source = document_.source(),
       id = previewed_](Job&) -> Result<FormatOutcome> {
        const auto reader = source->reader();
        const TensorPlace place{reader->read(id, Payloads::Check).example};
        return outcomeOf(place, format, readTensor(place, format));
      },
      [this](const Result<FormatOutcome>& outcome) {
        if (outcome) volumeFormat_->showOutcome(*outcome);
      });
}

void LayoutDialog::load() {
  chooseFile(this, {tr("Load Layout"), {}, tr("Layouts (*.json)")}, [this](const Location& path) {
    files_.run([path](Job&) { return readLayoutFile(path); },
               [this](const Result<Layout>& layout) {
                 layout ? setLayoutShown(*layout) : note().say(Severity::Error, sentence(layout.error()));
               });
  });
}

void LayoutDialog::save() {
  const Result<Layout> layout = chosenLayout();
  if (!layout) return;
  chooseFileToSave(
      this, {tr("Save Layout"), "layout.json", tr("Layouts (*.json)")}, [this, layout](const Location& path) {
        files_.run(
            [layout = *layout, path, dataset = document_.source()->sharedDataset()](Job& job) -> Result<> {
              RL_TRY(dataset->checkNotSource(path));
              RL_ASSIGN(const Layout whole, withObjectLists(*dataset, layout, job));
              return writeLayoutFile(path, whole);
            },
            [this, path](const Result<>& saved) {
              saved ? note().say(Severity::Note, tr("Saved. Use it with: rlens --layout %1").arg(shown(path.text())))
                    : note().say(Severity::Error, sentence(saved.error()));
            });
      });
}

void LayoutDialog::accept() {
  if (const Result<Layout> layout = chosenLayout(); layout && layout != document_.layout()) {
    document_.apply([layout = *layout](const History& history) {
      return Edit{op::SetLayout{withObjectLists(history.source->dataset(), layout, Job()).value_or(layout)}};
    });
  }
  FormDialog::accept();
}

}  // namespace rl::ui
