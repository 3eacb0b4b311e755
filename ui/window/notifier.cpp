#include "ui/window/open_commands.h"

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

/// Turns what happens to the document into banners, each with the step that would mend it.
class Notifier final : public Commands {
 public:
  Notifier(const WindowParts& parts, OpenCommands& files) : Commands(parts), files_(files) {
    connect(&document_, &Document::changeRefused, &banners_, &BannerStack::refuse);
    connect(&models_.list, &RecordList::filterRefused, &banners_, &BannerStack::refuse);
    connect(&models_.record, &CurrentRecord::inputRefused, &banners_, &BannerStack::refuse);
    connect(&document_, &Document::replaced, &banners_, &BannerStack::dismissAll);
    connect(&document_, &Document::completed, this, &Notifier::showNotices);
    connect(&document_, &Document::completed, this, &Notifier::showSiblings);
    connect(&document_, &Document::completed, this, &Notifier::showPartialRules);
    connect(&document_, &Document::sourceChanged, this, &Notifier::showJournalState);
    connect(&document_, &Document::warned, this,
            [this](const QStringList& warnings) { banners_.post("history", {Severity::Warning, warnings}); });
    connect(&document_, &Document::filesChanged, this, [this](const QString& message) {
      banners_.post("files", {Severity::Error,
                              {tr("%1 Your edits are saved. Reload to see which of them still apply.").arg(message)},
                              {offerOf(tr("Reload"), actions_.reload)}});
    });
    connect(&document_, &Document::scanStopped, this, [this] {
      const Offer resume{tr("Resume"), [this] {
                           document_.isComplete() ? analysis_.count() : document_.open(document_.dataset().options);
                         }};
      banners_.post("files", {Severity::Note,
                              {document_.isComplete()
                                   ? tr("Counting was stopped. Class counts and filters need it to finish.")
                                   : tr("Loading was stopped. You can browse these records, but not edit or export.")},
                              {resume}});
    });
  }

 private:
  void showNotices() {
    constexpr qsizetype kMostListed = 2000;
    const Dataset& dataset = document_.dataset();
    const bool layoutSettled = document_.layouts() != dataset.schema->layouts;
    Banner problems;
    Banner guesses{.actions = {offerOf(tr("Feature Layout…"), actions_.layout)}};
    for (const Notice& notice : dataset.notices()) {
      Banner& banner = notice.kind == Notice::Kind::LayoutGuessed ? guesses : problems;
      banner.severity = std::min(banner.severity, notice.severity());
      if (banner.lines.size() < kMostListed) banner.lines << sentence(withShortPath(notice, dataset), notice.remedy);
      if (notice.remedy == Remedy::ChooseLabelMap)
        problems.actions = {offerOf(tr("Choose Label Map…"), actions_.openWithOptions)};
    }
    if (!problems.lines.isEmpty()) banners_.post("problems", problems);
    if (!guesses.lines.isEmpty() && !layoutSettled) banners_.post("layout", guesses);
  }

  void showSiblings() {
    const Dataset& dataset = document_.dataset();
    if (dataset.unopenedSiblings.empty()) return;
    OpenOptions all = dataset.options;
    all.inputs.insert(all.inputs.end(), dataset.unopenedSiblings.begin(), dataset.unopenedSiblings.end());
    all.byteOffsets.clear();
    banners_.post("siblings",
                  {Severity::Note,
                   {tr("This dataset has %1.")
                        .arg(counted(dataset.unopenedSiblings.size(), tr("more shard"), tr("more shards")))},
                   {{tr("Open All Shards"), [this, all] { files_.open(all); }}}});
  }

  void showPartialRules() {
    if (document_.readOnly() || !document_.joinsOtherFiles()) return;
    const std::map<std::size_t, Edit> extensions = document_.history().extensions();
    if (extensions.empty()) return;
    const QString one = tr("A batch edit applies only to the files that were open when you made it.");
    const QString several = tr("%1 batch edits apply only to the files that were open when you made them.");
    Banner banner{.lines = {extensions.size() == 1 ? one : several.arg(number(extensions.size()))}};
    for (const auto& [index, extension] : extensions)
      banner.lines << qs(describe(document_.history().steps[index]->edit));
    banner.actions.push_back({tr("Apply to All Files"), [this] {
                                for (const auto& [index, extension] : document_.history().extensions())
                                  document_.apply(extension);
                              }});
    banners_.post("rules", banner);
  }

  void showJournalState() {
    banners_.dismiss(BannerStack::kRefusalTopic);
    if (const auto& error = document_.journalError()) {
      banners_.post(
          "journal",
          {Severity::Error,
           {tr("Your edits are not being saved, and will be lost when the window closes. %1").arg(sentence(*error))},
           {{tr("Try Again"), [this] { document_.retryJournal(); }},
            offerOf(tr("Save Workspace…"), actions_.saveWorkspace)}});
    } else if (document_.readOnly()) {
      banners_.post("journal",
                    {Severity::Warning,
                     {tr("This dataset is being edited in another window. Here you can only view and export it.")},
                     {offerOf(tr("Reload"), actions_.reload)}});
    } else {
      banners_.dismiss("journal");
    }
  }

  OpenCommands& files_;
};

}  // namespace

void addNotifier(const WindowParts& parts, OpenCommands& files) {
  new Notifier(parts, files);
}

}  // namespace rl::ui
