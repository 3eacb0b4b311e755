#include "ui/canvas/record_page.h"

#include <QKeyEvent>
#include <QPlainTextEdit>
#include <QTabWidget>
#include <QTreeWidget>

#include "ui/theme/theme.h"

namespace rl::ui {
namespace {

void addFields(QTreeWidgetItem* parent, const std::vector<FieldNode>& fields) {
  for (const FieldNode& field : fields) {
    const QString text = field.number == 0 ? qs(field.text) : QString("%1: %2").arg(field.number).arg(qs(field.text));
    addFields(new QTreeWidgetItem(parent, {text}), field.children);
  }
}

QPlainTextEdit* makeTextPage(const QString& name) {
  auto* page = new QPlainTextEdit;
  page->setReadOnly(true);
  page->setFont(monoFont());
  page->setAccessibleName(name);
  return page;
}

}  // namespace

/// A payload that is not an Example: as a tree of protobuf fields, as text, or in hex; and as a tensor, if it is one.
class RecordPage::PayloadView final : public QTabWidget {
 public:
  /// Takes `tensor` for its last tab.
  explicit PayloadView(QWidget* tensor) {
    setObjectName("payload");
    fields_->setHeaderHidden(true);
    fields_->setUniformRowHeights(true);
    fields_->setFont(monoFont());
    fields_->setAccessibleName(tr("Protobuf fields"));
    hex_->setLineWrapMode(QPlainTextEdit::NoWrap);
    addTab(fields_, tr("Fields"));
    addTab(text_, tr("Text"));
    addTab(hex_, tr("Hex"));
    addTab(tensor, tr("Tensor"));
    connect(this, &QTabWidget::tabBarClicked, this, [this] { userChose_ = true; });
  }

  void setPayload(const PayloadDetail& payload, bool isTensor) {
    fields_->clear();
    addFields(fields_->invisibleRootItem(), payload.fields);
    fields_->expandToDepth(5);
    text_->setPlainText(payload.text);
    hex_->setPlainText(payload.hex);
    setTabEnabled(0, !payload.fields.empty());
    setTabVisible(3, isTensor);
    if (userChose_) return;
    setCurrentIndex(isTensor ? 3 : payload.isText ? 1 : payload.fields.empty() ? 2 : 0);
  }

 private:
  QTreeWidget* fields_ = new QTreeWidget;
  QPlainTextEdit* text_ = makeTextPage(tr("Text"));
  QPlainTextEdit* hex_ = makeTextPage(tr("Hex"));
  bool userChose_ = false;
};

RecordPage::RecordPage(const DatasetModel& data, RecordList& list, CurrentRecord& record, const Comparer& comparer,
                       RecordGrid* filmstrip)
    : data_(data),
      list_(list),
      record_(record),
      canvas_(new Canvas(record, comparer)),
      payload_(new PayloadView(new TensorPanel(record))),
      filmstrip_(filmstrip) {
  setObjectName("stage");
  setFocusProxy(canvas_);
  (new QVBoxLayout(payloadPage_))->addWidget(payload_);
  for (QWidget* page : std::initializer_list<QWidget*>{canvas_, volume_, tensor_, payloadPage_})
    stack_->addWidget(page);

  frames_->setFocusPolicy(Qt::NoFocus);
  frames_->setPageStep(1);
  frameLabel_->setMinimumWidth(110);

  images_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
  images_->setMaximumWidth(260);
  hint_->setMinimumHeight(26);
  zoom_->setFont(sizedFont(12));
  QLayout* controls = hbox({images_, {hint_, 1}, pictureControls_}, 10, {14, 0, 10, 2});
  setLayout(vbox({{stack_, 1}, frameRow_, controls, filmstrip_}, 0));

  connect(&record, &CurrentRecord::changed, this, &RecordPage::showRecord);
  connect(&record, &CurrentRecord::selectionChanged, this, [this] { showHint(); });
  connect(canvas_, &Canvas::pointed, this, &RecordPage::showHint);
  connect(canvas_, &Canvas::drawingChanged, this, [this] { showHint(); });
  connect(canvas_, &Canvas::zoomChanged, this, &RecordPage::showZoom);
  connect(&volume_->slices(), &SliceBoard::zoomChanged, this, &RecordPage::showZoom);
  connect(volume_, &VolumeView::patchesToggled, this, &RecordPage::showFilmstrip);
  connect(canvas_, &Canvas::layersChanged, volume_, &VolumeView::setLayers);
  connect(frames_, &QSlider::valueChanged, this,
          [this](int frame) { record_.setFrame(static_cast<std::size_t>(frame)); });
  connect(images_, &QComboBox::activated, this, [this](int index) {
    record_.setImage(record_.detail()->images.at(static_cast<std::size_t>(index)));
    setFocus();
  });
  showRecord();
}

QWidget* RecordPage::pageFor(const RecordDetail* detail) const {
  if (!detail) return canvas_;
  if (detail->payload) return payloadPage_;
  if (detail->picture.volume) return volume_;
  const bool nothingToDraw = !detail->layout.hasImages() && !detail->layout.hasBoxes();
  return nothingToDraw && detail->likeliestTensor ? static_cast<QWidget*>(tensor_) : canvas_;
}

void RecordPage::showZoom() {
  zoom_->setText(tr("%1%").arg(qRound(scale() * devicePixelRatioF() * 100)));
}

/// The gallery of patches needs its room.
void RecordPage::showFilmstrip() {
  filmstrip_->setVisible(data_.isOpen() && data_.layouts().any(&Layout::hasImages) &&
                         !(showsVolume() && volume_->showsPatches()));
}

void RecordPage::showRecord() {
  const RecordDetail* detail = record_.detail();
  QWidget* page = pageFor(detail);
  if (page == payloadPage_) payload_->setPayload(*detail->payload, detail->likeliestTensor.has_value());
  // Only the page that is shown has a say in how small the window can be.
  for (int i = 0; i < stack_->count(); ++i) {
    const auto policy = stack_->widget(i) == page ? QSizePolicy::Expanding : QSizePolicy::Ignored;
    stack_->widget(i)->setSizePolicy(policy, policy);
  }
  const bool takesFocus = page != stack_->currentWidget() && stack_->isAncestorOf(window()->focusWidget());
  stack_->setCurrentWidget(page);
  pictureControls_->setVisible(page == canvas_ || page == volume_);
  setFocusProxy(page == payloadPage_ ? payload_ : page);
  if (takesFocus) setFocus();
  showZoom();
  showFilmstrip();

  const std::size_t frames = detail ? detail->picture.frames : 1;
  frameRow_->setVisible(frames > 1);
  const QSignalBlocker blocker(frames_);
  frames_->setMaximum(static_cast<int>(frames) - 1);
  if (detail && !frames_->isSliderDown()) frames_->setValue(static_cast<int>(detail->picture.frame));
  if (detail) frameLabel_->setText(tr("Frame %1 of %2").arg(number(detail->picture.frame + 1), number(frames)));
  showImageChoices(detail);
  showHint();
}

void RecordPage::showImageChoices(const RecordDetail* detail) {
  images_->clear();
  images_->setVisible(detail && detail->images.size() > 1);
  if (!detail) return;
  for (const ImageChoice& choice : detail->images) {
    const bool numbered = std::ranges::count(detail->images, choice.key, &ImageChoice::key) > 1;
    images_->addItem(shown(choice.key) + (numbered ? QString(" [%1]").arg(choice.index) : ""));
    if (choice == record_.image()) images_->setCurrentIndex(images_->count() - 1);
  }
}

void RecordPage::showHint(const QString& readout) {
  const bool boxes = record_.detail() && record_.detail()->layout.hasBoxes();
  const QString keys =
      record_.showsOriginal() ? tr("Showing the original record · B returns to your edits")
      : canvas_->isDrawing()  ? tr("Drag to draw a box · Esc cancels")
      : showsVolume()         ? tr("PgUp / PgDn slice · X next axis · P patches · A / D previous, next · ? shortcuts")
      : boxes ? tr("A / D previous, next · W draw box · E class · Space reviewed · N finding · ? shortcuts")
              : tr("A / D previous, next · Space reviewed · Esc back · ? shortcuts");
  QStringList parts;
  if (record_.selection().size() > 1) parts << tr("%1 selected").arg(boxCount(record_.selection().size()));
  // A box is mostly moved because it does not fit its object, whose mask is then right as it is.
  if (record_.selectedObject() && record_.detail()->picture.overlay.instanceMasks)
    parts << tr("The mask stays in place when the box is moved or resized");
  if (!readout.isEmpty() && !record_.showsOriginal()) parts << readout;
  hint_->setText(parts.isEmpty() ? keys : parts.join("   ·   "));
}

/// With no box selected, the canvas leaves the arrows to us.
void RecordPage::keyPressEvent(QKeyEvent* event) {
  switch (event->key()) {
    case Qt::Key_Left: return list_.step(-1);
    case Qt::Key_Right: return list_.step(1);
    case Qt::Key_Home: return list_.step(-list_.size());
    case Qt::Key_End: return list_.step(list_.size());
    case Qt::Key_PageUp: return stepFrame(-1);
    case Qt::Key_PageDown: return stepFrame(1);
    default: event->ignore();
  }
}

}  // namespace rl::ui
