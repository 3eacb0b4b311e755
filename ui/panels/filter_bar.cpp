#include "ui/panels/filter_bar.h"

#include <QAbstractItemView>
#include <QKeyEvent>
#include <QPainter>
#include <QRegularExpression>

#include "core/layout/objects.h"
#include "ui/theme/theme.h"
#include "ui/theme/widgets.h"

namespace rl::ui {

namespace {

/// These have fields of their own.
bool isBoxOrClass(const Layout& layout, const std::string& key) {
  return std::ranges::count(layout.boxKeys, key) > 0 || key == layout[Role::ObjectId] ||
         key == layout[Role::ObjectText];
}

}  // namespace

FilterBar::FilterBar(const DatasetModel& data, const Analysis& analysis, RecordList& list)
    : data_(data), analysis_(analysis), list_(list), completer_(&candidates_) {
  named(this, "filter", tr("Filter"));
  setPlaceholderText(tr("Filter, e.g. label = cat and box.area < 0.01"));
  setFont(monoFont());
  setClearButtonEnabled(true);
  setMinimumHeight(28);
  completer_.setWidget(this);
  completer_.setCompletionMode(QCompleter::UnfilteredPopupCompletion);
  completer_.setMaxVisibleItems(12);
  completer_.popup()->setObjectName("popup");
  completer_.popup()->setFont(monoFont());
  pause_.setSingleShot(true);
  pause_.setInterval(250);
  connect(&completer_, qOverload<const QString&>(&QCompleter::activated), this, &FilterBar::insertCompletion);
  connect(&pause_, &QTimer::timeout, this, [this] { apply(true); });
  connect(this, &QLineEdit::textEdited, this, [this] {
    showError(std::nullopt);
    text().isEmpty() ? apply(true) : pause_.start();
    complete();
  });
  connect(&list, &RecordList::filterChanged, this, [this] {
    if (qs(list_.filter().text()).trimmed() != text().trimmed()) setText(qs(list_.filter().text()));
    showError(std::nullopt);
  });
}

void FilterBar::apply(bool typing) {
  pause_.stop();
  const std::string source = text().toStdString();
  const auto filter = Filter::parse(source);
  if (!filter) {
    const bool unfinished = filter.error().position + filter.error().length >= source.size();
    if (!typing || !unfinished) showError(filter.error());
    return;
  }
  if (typing && (filter->readsRecords() || completer_.popup()->isVisible())) return;
  list_.setFilter(*filter);
  if (!typing) Q_EMIT finished();
}

void FilterBar::showError(std::optional<FilterError> error) {
  error_ = std::move(error);
  setStyleProperty(this, "wrong", error_.has_value());
  setAccessibleDescription(error_ ? sentence(error_->message) : "");
  update();
  if (message_) message_->hide();
  if (!error_) return;
  if (!message_) (message_ = makeLabel({}, "error"))->setParent(window());
  message_->setObjectName("filterError");
  message_->setText(qs(error_->message));
  message_->adjustSize();
  const int column = fontMetrics().horizontalAdvance(
      QString::fromUtf8(text().toUtf8().left(static_cast<qsizetype>(error_->position))));
  const QPoint below = mapTo(window(), QPoint(std::min(column, width()), height() + 3));
  message_->move(std::max(0, std::min(below.x(), window()->width() - message_->width())), below.y());
  message_->show();
  message_->raise();
}

int FilterBar::startOfWord() const {
  static const QRegularExpression word(R"(("[^"]*|[^\s()=<>~,"!]*)$)");
  const QString before = text().left(cursorPosition());
  const bool inQuotes = before.count('"') % 2 == 1;
  if (!inQuotes && before.endsWith('"')) return cursorPosition();
  return static_cast<int>(inQuotes ? before.lastIndexOf('"')
                                   : word.match(before, before.lastIndexOf('"') + 1).capturedStart());
}

QStringList FilterBar::candidatesAfter(const QString& before) const {
  static const QRegularExpression value(
      R"(\b(label|split|file|finding|severity|tag)\s*(!?==?|\sin\s*\(([^)]*,)?)\s*$)");
  static const QRegularExpression key(R"(\bfeature\s*\(\s*$)");
  static const QRegularExpression term(R"((^|\(|\b(and|or|not)\s)\s*$)");
  QStringList candidates;
  const QString field = value.match(before).captured(1);
  if (field == "label") {
    for (const ClassCount& each : analysis_.classes().all()) candidates << qs(filterLiteral(each.title()));
  } else if (field == "finding") {
    std::ranges::transform(allChecks(), std::back_inserter(candidates),
                           [](const CheckInfo& each) { return qs(each.name); });
  } else if (field == "severity") {
    std::ranges::transform(kSeverityNames.names, std::back_inserter(candidates),
                           [](std::string_view name) { return qs(name); });
  } else if (field == "tag") {
    for (const auto& [tag, records] : recordsByTag(analysis_.notes())) candidates << qs(filterLiteral(tag));
  } else if (field == "split") {
    for (const std::string& split : splitsOf(data_, analysis_)) candidates << qs(filterLiteral(split));
  } else if (field == "file") {
    for (const Shard& shard : data_.dataset().shards) candidates << qs(filterLiteral(shard.name.text()));
  } else if (before.contains(key)) {
    for (const std::string& each : data_.featureKeys()) candidates << qs(filterLiteral(each)) + ')';
  } else if (before.contains(term)) {
    for (const std::string& name : kFieldNames.all()) candidates << qs(name == "feature" ? "feature(" : name);
    for (const FeatureKey& each : data_.dataset().sampledKeys) {
      if (data_.layouts().any(
              [&](const Layout& layout) { return layout.isPerObject(each.key) && !isBoxOrClass(layout, each.key); }))
        candidates << "object." + shown(attributeName(each.key));
    }
  }
  candidates.removeDuplicates();
  return candidates;
}

void FilterBar::complete() {
  const int start = startOfWord();
  const QString typed = text().mid(start, cursorPosition() - start).remove('"');
  QStringList candidates = data_.isOpen() && !text().isEmpty() ? candidatesAfter(text().left(start)) : QStringList();
  candidates.removeIf([&](QString each) { return !each.remove('"').startsWith(typed, Qt::CaseInsensitive); });
  if (candidates.isEmpty() || candidates.contains(typed)) return completer_.popup()->hide();
  candidates_.setStringList(candidates);
  completer_.complete(QRect(cursorRect().left() - fontMetrics().horizontalAdvance(typed), 0, 260, height() + 2));
  completer_.popup()->setCurrentIndex({});
}

void FilterBar::insertCompletion(const QString& completion) {
  const int start = startOfWord();
  setSelection(start, cursorPosition() - start);
  insert(completion.endsWith('(') ? completion : completion + ' ');
}

bool FilterBar::event(QEvent* event) {
  const int key = keyOf(*event);
  if (event->type() == QEvent::ShortcutOverride && key == Qt::Key_Escape) {
    event->accept();
    return true;
  }
  if (event->type() == QEvent::KeyPress && key == Qt::Key_Tab && completer_.popup()->isVisible()) {
    const QString chosen = candidates_.stringList().value(std::max(0, completer_.popup()->currentIndex().row()));
    completer_.popup()->hide();
    insertCompletion(chosen);
    event->accept();
    return true;
  }
  return QLineEdit::event(event);
}

void FilterBar::keyPressEvent(QKeyEvent* event) {
  const bool enter = isEnter(event->key());
  if (!enter && event->key() != Qt::Key_Escape) return QLineEdit::keyPressEvent(event);
  const QAbstractItemView* popup = completer_.popup();
  if (popup->isVisible() && (!enter || popup->currentIndex().isValid()))
    return event->ignore();  // the completer's to handle
  completer_.popup()->hide();
  if (!enter) clear();
  apply(false);
}

void FilterBar::paintEvent(QPaintEvent* event) {
  QLineEdit::paintEvent(event);
  if (!error_) return;
  const QByteArray bytes = text().toUtf8();
  const auto widthUpTo = [&](std::size_t byte) {
    return fontMetrics().horizontalAdvance(QString::fromUtf8(bytes.left(static_cast<qsizetype>(byte))));
  };
  const int origin = cursorRect().center().x() - fontMetrics().horizontalAdvance(text().left(cursorPosition()));
  const int left = widthUpTo(error_->position);
  QPainter(this).fillRect(origin + left, height() - 7, std::max(8, widthUpTo(error_->position + error_->length) - left),
                          2, colours().error);
}

}  // namespace rl::ui
