#include "ui/panels/banner_stack.h"

namespace rl::ui {

BannerStack::BannerStack() {
  setObjectName("stage");
  setLayout(layout_);
  refusalTimer_.setSingleShot(true);
  connect(&refusalTimer_, &QTimer::timeout, this, [this] { dismiss(kRefusalTopic); });
  hide();
}

void BannerStack::post(const QString& topic, const Banner& banner) {
  constexpr qsizetype kLongestShown = 420;
  dismiss(topic);
  QFrame* frame = named(new QFrame, topic + "Banner");
  frame->setProperty("look", severityLook(banner.severity));
  const QString first = banner.lines.value(0);
  QLabel* text = makeParagraph(first.size() > kLongestShown ? first.left(kLongestShown) + "…" : first);
  text->setMinimumWidth(120);
  text->setTextInteractionFlags(Qt::TextSelectableByMouse);
  text->setFocusPolicy(Qt::NoFocus);
  QBoxLayout* row = hbox({makeLabel(severityMark(banner.severity)), {text, 1}}, -1, {11, 6, 6, 6});
  frame->setLayout(row);

  const auto addButton = [&](const QString& label, const std::function<void()>& run) {
    QPushButton* button = makePushButton(label, run);
    button->setFocusPolicy(Qt::TabFocus);
    row->addWidget(button);
  };
  if (banner.lines.size() > 1 || first.size() > kLongestShown) {
    const QString label = banner.lines.size() > 1
                              ? tr("%1 more…").arg(number(static_cast<std::uint64_t>(banner.lines.size() - 1)))
                              : tr("More…");
    addButton(label, [this, lines = banner.lines] { showDetails(window(), tr("Details"), lines); });
  }
  for (const Offer& action : banner.actions) {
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

void BannerStack::postOutcome(const QStringList& lines, std::vector<Offer> actions) {
  post(kTaskTopic, {lines.size() > 1 ? Severity::Warning : Severity::Note, lines, std::move(actions)});
}

void BannerStack::postFailure(const QString& consequence, const Error& error, std::vector<Offer> actions) {
  const QString cause = error.cancelled() ? tr("Cancelled.") : sentence(error);
  post(kTaskTopic,
       {error.cancelled() ? Severity::Note : Severity::Error, {cause + ' ' + consequence}, std::move(actions)});
}

void BannerStack::refuse(const QString& message) {
  post(kRefusalTopic, {Severity::Warning, {message}});
  refusalTimer_.start(12'000);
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
