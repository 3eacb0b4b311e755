#include "ui/window/notifier.h"

#include "ui/theme/widgets.h"

namespace rl::ui {
namespace {

/// The window's title says where the dataset is, so a file's own name is enough.
std::string withShortPath(const Notice& notice, const Dataset& dataset) {
  const std::string path = displayPath(notice.file);
  if (path.empty() || !notice.message.starts_with(path)) return notice.message;
  const auto shard = std::ranges::find(dataset.shards, notice.file, &Shard::path);
  return displayPath(shard != dataset.shards.end() ? shard->name : notice.file.filename()) +
         notice.message.substr(path.size());
}

}  // namespace

Notifier::Notifier(Document& document, const Actions& actions, OpenCommands& files, BannerStack& banners)
    : QObject(&banners), document_(document), actions_(actions), files_(files), banners_(banners) {
  refusalTimer_.setSingleShot(true);
  refusalTimer_.setInterval(12'000);
  connect(&refusalTimer_, &QTimer::timeout, this, [this] { banners_.dismiss("refusal"); });
  connect(&document, &Document::changeRefused, this, &Notifier::refuse);
  connect(&document, &Document::replaced, &banners, &BannerStack::dismissAll);
  connect(&document, &Document::completed, this, &Notifier::showNotices);
  connect(&document, &Document::completed, this, &Notifier::showSiblings);
  connect(&document, &Document::completed, this, &Notifier::showPartialRules);
  connect(&document, &Document::sourceChanged, this, &Notifier::showJournalState);
  connect(&document, &Document::warned, this,
          [this](const QStringList& warnings) { banners_.post("history", {Severity::Warning, warnings}); });
  connect(&document, &Document::filesChanged, this, [this](const QString& message) {
    banners_.post("files", {Severity::Error,
                            {tr("%1 Your edits are kept, and reloading shows which still apply.").arg(message)},
                            {actionFor(tr("Reload"), actions_.reload)}});
  });
  connect(&document, &Document::scanStopped, this, [this] {
    const Banner::Action resume{tr("Resume"),
                                [this] { document_.isComplete() ? document_.refreshCatalog() : document_.reload(); }};
    banners_.post("files", {Severity::Note,
                            {document_.isComplete()
                                 ? tr("Counting was stopped, so classes and filters are waiting.")
                                 : tr("Reading was stopped. These records can be viewed, but not edited or exported.")},
                            {resume}});
  });
}

Banner::Action Notifier::actionFor(const QString& text, QAction* action) const {
  return {text, [action] { action->trigger(); }};
}

void Notifier::refuse(const QString& message) {
  banners_.post("refusal", {Severity::Warning, {message}});
  refusalTimer_.start();
}

void Notifier::showNotices() {
  constexpr qsizetype kMostListed = 2000;
  const Dataset& dataset = document_.dataset();
  const bool layoutSettled = document_.layout() != dataset.schema->layouts.main();
  Banner problems;
  Banner guesses{.actions = {actionFor(tr("Layout…"), actions_.layout)}};
  for (const Notice& notice : dataset.notices()) {
    Banner& banner = notice.kind == Notice::Kind::LayoutGuessed ? guesses : problems;
    banner.severity = std::min(banner.severity, notice.severity());
    if (banner.lines.size() < kMostListed) banner.lines << sentence(withShortPath(notice, dataset));
    if (notice.kind == Notice::Kind::LabelMapAmbiguous)
      problems.actions = {actionFor(tr("Choose…"), actions_.openWithOptions)};
  }
  if (!problems.lines.isEmpty()) banners_.post("problems", problems);
  if (!guesses.lines.isEmpty() && !layoutSettled) banners_.post("layout", guesses);
}

void Notifier::showSiblings() {
  const Dataset& dataset = document_.dataset();
  if (dataset.unopenedSiblings.empty()) return;
  OpenOptions all = dataset.options;
  all.inputs.insert(all.inputs.end(), dataset.unopenedSiblings.begin(), dataset.unopenedSiblings.end());
  all.byteOffsets.clear();
  banners_.post(
      "siblings",
      {Severity::Note,
       {tr("This set has %1.").arg(counted(dataset.unopenedSiblings.size(), tr("more shard"), tr("more shards")))},
       {{tr("Open All"), [this, all] { files_.open(all); }}}});
}

void Notifier::showPartialRules() {
  const std::map<std::size_t, Edit> extensions = document_.history().extensions();
  if (extensions.empty() || document_.readOnly() || !document_.joinsOtherFiles()) return;
  Banner banner{
      .lines = {
          extensions.size() == 1
              ? tr("A batch edit was made when only some of these files were open, and leaves the others alone.")
              : tr("%1 batch edits were made when only some of these files were open, and leave the others alone.")
                    .arg(number(extensions.size()))}};
  for (const auto& [index, extension] : extensions)
    banner.lines << qs(describe(document_.history().steps[index]->edit));
  banner.actions.push_back({tr("Apply to All Files"), [this] {
                              banners_.dismiss("rules");
                              for (const auto& [index, extension] : document_.history().extensions())
                                document_.apply(extension);
                            }});
  banners_.post("rules", banner);
}

void Notifier::showJournalState() {
  banners_.dismiss("refusal");
  if (const auto& error = document_.journalError()) {
    banners_.post(
        "journal",
        {Severity::Error,
         {tr("Your edits are not being saved, and will be lost when the window closes. %1").arg(sentence(*error))},
         {{tr("Try Again"), [this] { document_.retryJournal(); }},
          actionFor(tr("Save Workspace…"), actions_.saveWorkspace)}});
  } else if (document_.readOnly()) {
    banners_.post("journal",
                  {Severity::Warning,
                   {tr("This dataset is being edited in another window, so here it can only be viewed and exported.")},
                   {actionFor(tr("Reload"), actions_.reload)}});
  } else {
    banners_.dismiss("journal");
  }
}

}  // namespace rl::ui
