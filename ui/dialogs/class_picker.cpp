#include <QCoreApplication>
#include <QFrame>
#include <QKeyEvent>
#include <QLineEdit>
#include <QListWidget>
#include <QPainter>
#include <QRegularExpression>
#include <QScreen>
#include <QStyledItemDelegate>

#include "ui/dialogs/dialogs.h"
#include "ui/theme/theme.h"

namespace rl::ui {
namespace {

/// Shows a row's key at its right end.
class KeyHintDelegate : public QStyledItemDelegate {
 public:
  using QStyledItemDelegate::QStyledItemDelegate;

  void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
    QStyledItemDelegate::paint(painter, option, index);
    painter->setPen(colours().muted);
    painter->drawText(option.rect.adjusted(0, 0, -8, 0), Qt::AlignRight | Qt::AlignVCenter,
                      index.data(Qt::UserRole).toString());
  }
};

/// Whether a digit could be the start of what the user means to type: an id, or a name.
bool classesAreNumbers(const std::vector<ClassCount>& classes) {
  const auto startsWithDigit = [](const ClassCount& each) {
    return !each.name.empty() && QChar(each.name.front()).isDigit();
  };
  return std::ranges::all_of(classes, &std::string::empty, &ClassCount::name) ||
         std::ranges::any_of(classes, startsWithDigit);
}

/// "white bi" finds "white-bishop" and "WhiteBishop", in whichever order the words are typed.
bool startsWordsOf(const QString& typed, const QString& title) {
  static const QRegularExpression gaps(R"([^\p{L}\p{N}]+|(?<=\p{Ll})(?=\p{Lu}))");
  QStringList words = title.split(gaps, Qt::SkipEmptyParts);
  QStringList starts = typed.split(gaps, Qt::SkipEmptyParts);
  std::ranges::sort(starts, std::greater(), &QString::size);  // or a short one might take the word of a longer
  return !starts.isEmpty() && std::ranges::all_of(starts, [&](const QString& start) {
    const auto word =
        std::ranges::find_if(words, [&](const QString& each) { return each.startsWith(start, Qt::CaseInsensitive); });
    if (word == words.end()) return false;
    word->clear();
    return true;
  });
}

/// A popup in which a class is found by typing, or a new one named.
class ClassPicker final : public QFrame {
 public:
  ClassPicker(QWidget* parent, ClassList classes, Digits digits, const QString& current, UseAnswer<std::string> use)
      : QFrame(parent, Qt::Popup),
        classes_(std::move(classes)),
        takesKeys_(digits == Digits::AreKeys && !classesAreNumbers(classes_.all())),
        use_(std::move(use)) {
    setObjectName("popup");
    setAttribute(Qt::WA_DeleteOnClose);
    field_->setPlaceholderText(takesKeys_ ? tr("Type a class, or press its number")
                                          : tr("Type an existing or new class"));
    field_->installEventFilter(this);
    list_->setFocusPolicy(Qt::NoFocus);
    list_->setUniformItemSizes(true);
    list_->setItemDelegate(new KeyHintDelegate(this));
    list_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setLayout(vbox({field_, list_}, -1, {7, 7, 7, 7}));
    connect(field_, &QLineEdit::textChanged, this, &ClassPicker::refill);
    connect(field_, &QLineEdit::returnPressed, this, &ClassPicker::pickCurrent);
    connect(list_, &QListWidget::clicked, this, &ClassPicker::pickCurrent);
    refill();
    if (const auto found = list_->findItems(current, Qt::MatchExactly); !found.isEmpty())
      list_->setCurrentItem(found.front());
  }

  void popUp(QPoint globalPosition) {
    const QRect room = parentWidget()->screen()->availableGeometry();
    move(std::max(room.left(), std::min(globalPosition.x(), room.right() - width())),
         std::max(room.top(), std::min(globalPosition.y(), room.bottom() - height())));
    show();
    field_->setFocus();
  }

 protected:
  bool eventFilter(QObject* /*watched*/, QEvent* event) override {
    const int key = event->type() == QEvent::KeyPress ? static_cast<QKeyEvent*>(event)->key() : 0;
    if (takesKeys_ && key >= Qt::Key_0 && key <= Qt::Key_9 && field_->text().isEmpty()) {
      if (const ClassCount* keyed = classes_.withKey(key - Qt::Key_0)) pick(keyed->title());
      return true;
    }
    const bool moves = arrowOf(key).y() != 0 || pageStepOf(key) != 0;
    if (moves) QCoreApplication::sendEvent(list_, event);
    return moves;
  }

 private:
  void refill() {
    constexpr std::size_t kMostOffered = 300;
    const QString typed = field_->text().trimmed();
    std::vector<std::pair<int, const ClassCount*>> ranked;
    bool exists = typed.isEmpty();
    for (const ClassCount& each : classes_.all()) {
      const QString title = displayTitle({each.id, each.name});
      const bool exact = title == typed || (each.name.empty() && title == '#' + typed);
      exists = exists || exact;
      const bool byWords = startsWordsOf(typed, title);
      if (!title.isEmpty() && (byWords || title.contains(typed, Qt::CaseInsensitive)))
        ranked.emplace_back(exact ? 0 : title.startsWith(typed, Qt::CaseInsensitive) ? 1 : byWords ? 2 : 3, &each);
    }
    std::ranges::stable_sort(ranked, {}, &std::pair<int, const ClassCount*>::first);
    ranked.resize(std::min(ranked.size(), kMostOffered));
    list_->clear();
    offered_.clear();
    for (const auto& [rank, each] : ranked) {
      auto* item =
          new QListWidgetItem(swatchIcon(classes_.colourOf(*each)), displayTitle({each->id, each->name}), list_);
      if (const auto key = classes_.keyOf(*each); key && takesKeys_ && typed.isEmpty())
        item->setData(Qt::UserRole, QString::number(*key));
      offered_.push_back(each->title());
    }
    if (!exists) {
      // Where no class has a name, a number is surely an id.
      const bool isId =
          parseInt(typed.toStdString()) && std::ranges::all_of(classes_.all(), &std::string::empty, &ClassCount::name);
      new QListWidgetItem(icon("plus"), tr("New class “%1”").arg(typed), list_);
      offered_.push_back((isId ? '#' + typed : typed).toStdString());
    }
    list_->setCurrentRow(0);
    // It hides no more of the picture than it must.
    setFixedSize(260, 60 + std::max(25, list_->sizeHintForRow(0)) * std::clamp(list_->count(), 1, 9));
  }

  void pickCurrent() {
    if (list_->currentRow() < 0) return;
    pick(offered_[static_cast<std::size_t>(list_->currentRow())]);
  }

  void pick(const std::string& title) {
    close();
    use_(title);
  }

  ClassList classes_;
  bool takesKeys_;
  UseAnswer<std::string> use_;
  std::vector<std::string> offered_;  // a title for each row
  QLineEdit* field_ = named(new QLineEdit, {}, tr("Class"));
  QListWidget* list_ = named(new QListWidget, {}, tr("Classes"));
};

}  // namespace

QWidget* askForClass(QWidget* parent, const QPoint& globalPosition, const ClassList& classes, Digits digits,
                     const QString& current, const UseAnswer<std::string>& use) {
  auto* picker = new ClassPicker(parent, classes, digits, current, use);
  picker->popUp(globalPosition);
  return picker;
}

}  // namespace rl::ui
