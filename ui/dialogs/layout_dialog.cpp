#include "core/dataset/open/read_schema.h"
#include "core/layout/inference/known_layouts.h"
#include "ui/canvas/picture_view.h"
#include "ui/dialogs/dialogs.h"
#include "ui/tensor/format_fields.h"

namespace rl::ui {
namespace {

QStringList orderDescriptions() {
  QStringList texts;
  for (std::size_t order = 0; order < kBoxOrderNames.names.size(); ++order)
    texts << qs(describe(static_cast<BoxOrder>(order)));
  return texts;
}

/// Corrects which feature plays which role, in one record's file and those that share its layout, beside a record drawn
/// as the layout so far would have it. The change is an edit, so it can be undone and is remembered with the dataset.
class LayoutDialog final : public FormDialog {
 public:
  LayoutDialog(QWidget* parent, const DatasetModel& data, const ClassColours& colours, RecordId record)
      : FormDialog(parent, tr("Feature Layout"), tr("Apply")),
        source_(data.source()),
        shards_(shardsSharingLayout(*source_,
                                    data.dataset().index.size() > 0 ? data.dataset().index.place(record).shard : 0)),
        previewed_(record) {
    auto* scroller = new QScrollArea;
    setScrolledPage(*scroller, makeFields(data.featureKeys()));
    scroller->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    scroller->setFixedWidth(440);
    nameFiles();
    picture_->setClassColours(colours);
    QLayout* controls = hbox({{caption_, 1},
                              makePushButton(tr("&Previous"), [this] { stepPreview(-1); }),
                              makePushButton(tr("&Next"), [this] { stepPreview(1); })});
    body().addLayout(hbox({scroller, {vbox({{picture_, 1}, controls}), 1}}), 1);
    addSideButton(tr("&Load…"), [this] { load(); });
    addSideButton(tr("&Save As…"), [this] { save(); });
    addSideButton(tr("Reset to &Detected"),
                  [this] { setLayoutShown(source_->dataset().schema->layouts.forShard(shards_.front())); });

    const auto previewSoon = [this] { task_.afterPause(60, [this] { preview(); }); };
    connect(&files_, &Task::failed, &task_, &Task::failed);
    connect(volume_, &QComboBox::currentTextChanged, this, &LayoutDialog::showVolumeFormat);
    connect(volumeFormat_, &FormatFields::edited, this, previewSoon);
    connect(volumeFormat_, &FormatFields::refused, this,
            [this](const QString& why) { note().say(Severity::Warning, why); });
    nowAndOnChange(previewSoon);
    // Showing what the preview found is no change by the user.
    for (QObject* field : volumeFormat_->findChildren<QObject*>()) field->disconnect(this);
    setLayoutShown(startLayout());
    resize(1020, 640);
  }

  void applyTo(Editor& editor) const {
    const Result<Layout> layout = chosenLayout();
    if (!layout || layout == startLayout()) return;
    editor.apply([layout = *layout, shards = shards_](const History& history) {
      const Layout whole = withObjectLists(history.source->dataset(), shards, layout, Job()).value_or(layout);
      return editOfLayout(*history.source, shards.front(), whole);
    });
  }

 private:
  void nameFiles() {
    const std::vector<Shard>& all = source_->dataset().shards;
    if (shards_.size() == all.size()) return;
    QString files = shown(all[shards_.front()].name.text());
    if (shards_.size() > 1)
      files = tr("%1 and %2").arg(files, counted(shards_.size() - 1, tr("more file"), tr("more files")));
    const QString text = tr("This layout is for %1. To edit that of another file, select one of its records first.");
    form().addRow(named(makeParagraph(text.arg(files), "note"), "layoutFiles"));
  }

  QWidget* makeFields(std::vector<std::string> keys) {
    fields_ = new QFormLayout;
    fields_->setContentsMargins(0, 0, 8, 0);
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
    const bool volumeFirst = startLayout().hasVolume();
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
    fields_->addRow(tr("Raw shape"), makeRow({rawHeight_, rawWidth_, {rawChannels_, 1}}));
    fields_->addRow({}, makeRow({channelsFirst_, bgr_, spring(1)}));
    bgr_->setToolTip(tr("Raw pixels have blue first, as OpenCV stores them"));
    for (QSpinBox* size : {rawHeight_, rawWidth_, rawChannels_}) size->setAccessibleName(size->specialValueText());
    addRoles({{Role::Shape, tr("Shape feature")},
              {Role::ImagePath, tr("Image path")},
              {Role::LabelId, tr("Image label ids")},
              {Role::LabelText, tr("Image label names")}});
    if (!volumeFirst) addVolume();
    addHeading(tr("Masks and keypoints"));
    addRoles({{Role::ObjectCount, tr("Box count")},
              {Role::InstanceMasks, tr("Instance masks")},
              {Role::ClassMask, tr("Class mask")},
              {Role::KeypointX, tr("Keypoint x")},
              {Role::KeypointY, tr("Keypoint y")},
              {Role::KeypointVisibility, tr("Visibility")}});
    return widgetWith(fields_, "panel");
  }

  void stepPreview(int direction) {
    const RecordIndex& index = source_->dataset().index;
    for (std::uint32_t tried = 0; tried < index.size(); ++tried) {
      previewed_ = RecordId((std::int64_t{previewed_.value} + index.size() + direction) % index.size());
      if (std::ranges::binary_search(shards_, index.place(previewed_).shard)) return preview();
    }
  }

  const Layout& startLayout() const { return source_->schema()->layouts.forShard(shards_.front()); }

  void setLayoutShown(const Layout& layout) {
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
    bgr_->setChecked(layout.rawShape.bgr);
    showVolumeFormat();
    preview();
  }

  void showVolumeFormat() {
    volumeFormat_->setFormat(base_.tensorFormat(volume_->key()));
    volumeChannelsFirst_->setChecked(volumeFormat_->format().channelsFirst);
  }

  Result<Layout> chosenLayout() const {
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
    layout.rawShape = {rawHeight_->value(), rawWidth_->value(), rawChannels_->value(), channelsFirst_->isChecked(),
                       bgr_->isChecked()};
    TensorFormat volume = volumeFormat_->format();
    volume.channelsFirst = volumeChannelsFirst_->isChecked();
    if (layout.hasVolume() && volume != layout.tensorFormat(volume.key)) layout.setTensorFormat(std::move(volume));
    if (layout.boxKeys != base_.boxKeys) layout.objectPrefixes = layout.otherLists = {};
    if (layout.boxKeys != base_.boxKeys || layout.keys != base_.keys)
      layout.objectLists.clear();  // they are found anew
    const std::vector<FeatureKey>& keys = source_->dataset().sampledKeys;
    const auto stepped = std::ranges::find(
        keys, layout[Role::Image].empty() && layout.hasBoxes() ? layout.boxKeys[0] : layout[Role::Image],
        &FeatureKey::key);
    if (stepped != keys.end()) layout.frames = stepped->inLists;
    if (layout != base_) layout.name = "custom";
    return layout;
  }

  void preview() {
    for (std::size_t i = 0; i < boxKeys_.size(); ++i)
      fields_->setRowVisible(boxKeys_[i], packing_->currentIndex() > (i == 0 ? 0 : 1));
    showRows(*fields_, {order_, units_}, packing_->currentIndex() > 0);
    showRows(*fields_, {volumeFormat_, volumeChannelsFirst_}, !volume_->key().empty());
    const Result<Layout> layout = chosenLayout();
    allowIf(layout, false, Severity::Warning);
    if (!layout || previewed_.value >= source_->dataset().index.size()) return;
    task_.run(
        [layout = *layout, source = source_, id = previewed_]() -> Result<Picture> {
          const auto reader = source->reader();
          const Record& record = reader->read(id, Payloads::Check);
          if (!record.damage.empty()) return fail("{}", record.damage);
          const RecordContext usual = source->contextOf(record);
          return loadPicture({record.example, layout, usual.labelMaps, usual.imageFolder},
                             AnnotationReader().read(record.example, layout, usual.labelMaps), {1024});
        },
        [this](const Result<Picture>& picture) {
          picture_->setPicture(picture ? *picture : Picture{.problem = picture.error().message()});
          const QString boxes = boxCount(picture_->picture().overlay.objects.size());
          caption_->setText(
              tr("Record %1 · %2").arg(number(previewed_.value), volume_->key().empty() ? boxes : tr("middle slice")));
        });
    if (!layout->hasVolume()) return;
    task_.queue(
        [format = layout->tensorFormat(volume_->key()), source = source_, id = previewed_] {
          const auto reader = source->reader();
          const TensorPlace place{reader->read(id, Payloads::Check).example};
          return outcomeOf(place, format, readTensor(place, format));
        },
        [this](const FormatOutcome& outcome) { volumeFormat_->showOutcome(outcome); });
  }

  void load() {
    chooseFile(this, {tr("Load Layout"), {}, tr("Layouts (*.json)")}, [this](const Location& path) {
      files_.queue([path] { return readLayoutFile(path); }, [this](const Layout& layout) { setLayoutShown(layout); });
    });
  }

  void save() {
    const Result<Layout> layout = chosenLayout();
    if (!layout) return;
    chooseFileToSave(
        this, {tr("Save Layout"), "layout.json", tr("Layouts (*.json)")}, [this, layout](const Location& path) {
          files_.queue(
              [layout = *layout, path, shards = shards_, dataset = source_->sharedDataset()](Job& job) -> Result<> {
                RL_TRY(dataset->checkNotSource(path));
                RL_ASSIGN(const Layout whole, withObjectLists(*dataset, shards, layout, job));
                return writeLayoutFile(path, whole);
              },
              [this, path] {
                note().say(Severity::Note, tr("Saved. To use it with rlens, add: --layout %1").arg(shown(path.text())));
              });
        });
  }

  EditedDatasetPtr source_;
  std::vector<std::size_t> shards_;
  Layout base_;  // for all that the dialog has no field for
  RecordId previewed_;
  std::vector<std::pair<Role, KeyChoice*>> roles_;
  QFormLayout* fields_ = nullptr;
  std::array<KeyChoice*, 4> boxKeys_{};
  QComboBox* packing_ = makeChoice(
      "packing", {tr("No boxes"), tr("One list, four numbers per box"), tr("Four lists, one per coordinate")});
  QComboBox* order_ = makeChoice("order", orderDescriptions());
  QComboBox* units_ = makeChoice("units", {tr("Normalised (0 to 1)"), tr("Pixels")});
  QSpinBox* rawHeight_ = makeSpinBox("rawHeight", 0, 99999, tr("height"));
  QSpinBox* rawWidth_ = makeSpinBox("rawWidth", 0, 99999, tr("width"));
  QSpinBox* rawChannels_ = makeSpinBox("rawChannels", 0, 9999, tr("channels"));
  QCheckBox* channelsFirst_ = new QCheckBox(tr("Channels first"));
  QCheckBox* bgr_ = makeCheck("bgr", tr("BGR"));
  KeyChoice* volume_ = nullptr;
  FormatFields* volumeFormat_ = new FormatFields;
  QCheckBox* volumeChannelsFirst_ = new QCheckBox(tr("Channels first"));
  PictureView* picture_ = named(new PictureView, "preview");
  QLabel* caption_ = makeLabel({}, "muted");
  Task files_;
};

}  // namespace

void editLayout(QWidget* parent, const DatasetModel& data, const Analysis& analysis, Editor& editor, RecordId record) {
  auto* dialog = new LayoutDialog(parent, data, analysis.colours(), record);
  dialog->ask([dialog, &editor] { dialog->applyTo(editor); });
}

}  // namespace rl::ui
