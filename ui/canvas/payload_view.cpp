#include "ui/canvas/payload_view.h"

#include "ui/theme/theme.h"
#include "ui/theme/widgets.h"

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

PayloadView::PayloadView(QWidget* tensor) : text_(makeTextPage(tr("Text"))), hex_(makeTextPage(tr("Hex"))) {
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

void PayloadView::setPayload(const PayloadDetail& payload, bool isTensor) {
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

}  // namespace rl::ui
