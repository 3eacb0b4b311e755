#include "ui/panels/banner_stack.h"

#include <QPushButton>

#include "ui/dialogs/info_dialogs.h"
#include "ui/theme/theme.h"
#include "ui/theme/widgets.h"

namespace rl::ui {

BannerStack::BannerStack() : layout_(new QVBoxLayout(this)) {
  setObjectName("stage");
  setAttribute(Qt::WA_StyledBackground);
  layout_->setContentsMargins(10, 10, 10, 0);
  layout_->setSpacing(6);
  hide();
}

void BannerStack::post(const QString& topic, const Banner& banner) {
  constexpr qsizetype kLongestShown = 420;
  dismiss(topic);
  auto* frame = new QFrame;
  frame->setObjectName(topic + "Banner");
  frame->setProperty("look", severityLook(banner.severity));
  const QString first = banner.lines.value(0);
  QLabel* text = makeLabel(first.size() > kLongestShown ? first.left(kLongestShown) + "…" : first);
  text->setWordWrap(true);
  text->setMinimumWidth(120);
  text->setTextInteractionFlags(Qt::TextSelectableByMouse);
  text->setFocusPolicy(Qt::NoFocus);
  auto* row = new QHBoxLayout(frame);
  row->setContentsMargins(11, 6, 6, 6);
  row->addWidget(makeLabel(severityMark(banner.severity)));
  row->addWidget(text, 1);

  const auto addButton = [&](const QString& label, const std::function<void()>& run) {
    auto* button = new QPushButton(label);
    button->setFocusPolicy(Qt::TabFocus);
    connect(button, &QPushButton::clicked, this, run);
    row->addWidget(button);
  };
  if (banner.lines.size() > 1 || first.size() > kLongestShown) {
    const QString label = banner.lines.size() > 1
                              ? tr("%1 more…").arg(number(static_cast<std::uint64_t>(banner.lines.size() - 1)))
                              : tr("More…");
    addButton(label, [this, lines = banner.lines] { (new DetailsDialog(window(), tr("Details"), lines))->open(); });
  }
  for (const Banner::Action& action : banner.actions) {
    addButton(action.text, [this, topic, run = action.run] {
      dismiss(topic);
      run();
    });
  }
  QToolButton* close = makeIconButton("close", tr("Dismiss"));
  connect(close, &QToolButton::clicked, this, [this, topic] { dismiss(topic); });
  row->addWidget(close);
  layout_->addWidget(frame);
  shown_[topic] = {frame, banner.lines.join('\n')};
  show();
}

void BannerStack::postFailure(const QString& consequence, const Error& error, std::vector<Banner::Action> actions) {
  const QString cause = error.cancelled() ? tr("Cancelled.") : sentence(error);
  post(kTaskTopic,
       {error.cancelled() ? Severity::Note : Severity::Error, {cause + ' ' + consequence}, std::move(actions)});
}

void BannerStack::dismiss(const QString& topic) {
  if (QWidget* widget = shown_.take(topic).widget) {
    widget->hide();
    widget->deleteLater();
  }
  setHidden(shown_.isEmpty());
}

void BannerStack::dismissAll() {
  for (const QString& topic : shown_.keys()) dismiss(topic);
}

}  // namespace rl::ui
