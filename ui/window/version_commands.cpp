#include "core/import/adding/adding.h"
#include "ui/dialogs/dialogs.h"
#include "ui/window/open_commands.h"

namespace rl::ui {
namespace {

constexpr auto kCompareTopic = "compare";

/// What brings in records or changes from elsewhere, and what moves records between splits.
class VersionCommands final : public Commands {
 public:
  VersionCommands(const WindowParts& parts, OpenCommands& files) : Commands(parts) {
    on(actions_.addRecords, [this] { askToAdd({}); });
    connect(&files, &OpenCommands::imagesOffered, this, &VersionCommands::askToAdd);
    connect(actions_.splitMenu, &QMenu::aboutToShow, this, &VersionCommands::listSplits);
    onPath(actions_.compareWithFile, actions_.compareWithFolder, tr("Compare With"), [this](const Location& path) {
      isAsked_ = true;
      document_.afterChanges([this, path] { comparer_.start(resolvedPath(path)); });
    });
    onPath(actions_.carryFromFile, actions_.carryFromFolder, tr("Carry Hand Edits From"),
           [this](const Location& path) { carry(path); });
    on(actions_.stopComparing, [this] { comparer_.stop(); });
    on(actions_.acceptChange, [this] { comparer_.answer(/*accepts=*/true, /*wholeRecord=*/false); });
    on(actions_.rejectChange, [this] { comparer_.answer(/*accepts=*/false, /*wholeRecord=*/false); });
    on(actions_.acceptRecord, [this] { comparer_.answer(/*accepts=*/true, /*wholeRecord=*/true); });
    on(actions_.rejectRecord, [this] { comparer_.answer(/*accepts=*/false, /*wholeRecord=*/true); });
    connect(&comparer_, &Comparer::started, this, &VersionCommands::showDiffering);
    connect(&comparer_, &Comparer::changed, this, &VersionCommands::showComparison);
    connect(&comparer_, &Comparer::failed, this,
            [this](const Error& error) { banners_.postFailure(tr("Nothing was compared."), error); });
  }

 private:
  void onPath(QAction* ofFile, QAction* ofFolder, const QString& title, const UsePath& use) {
    const auto question = [this, title] { return PathQuestion{title, qs(document_.dataset().root.parent().text())}; };
    on(ofFile, [=, this] { chooseFile(window(), question(), use); });
    on(ofFolder, [=, this] { chooseFolder(window(), question(), use); });
  }

  void listSplits() {
    QMenu& menu = *actions_.splitMenu;
    menu.clear();
    const auto moveTo = [this, records = views_.targetRecords()](const std::string& split) {
      if (!records.empty()) document_.apply({op::MoveToSplit{split}, records});
    };
    for (const std::string& split : splitsOf(document_, analysis_))
      menu.addAction(plainMenuText(shown(split)), this, [moveTo, split] { moveTo(split); });
    menu.addAction(tr("&New Split…"), this, [this, moveTo] { askForNewSplit(window(), moveTo); });
  }

  void askToAdd(const QStringList& start) {
    askWhatToAdd(window(), start, splitsOf(document_, analysis_), usualSplitFor(document_.dataset()),
                 [this](const std::vector<Location>& paths, const std::string& split) {
                   add([paths, split](EditResolver& resolver) { return addFromPaths(paths, split, resolver); });
                 });
  }

  /// And then shows the new records.
  void add(std::function<Result<>(EditResolver&)> make) {
    document_.applyAll(std::move(make));
    document_.afterChanges([this, before = document_.dataset().index.size()] {
      const std::uint32_t now = document_.dataset().index.size();
      if (now <= before) return;
      models_.list.restore(Filter::parse(fmt::format("record >= {}", before)).value(), {}, RecordId(before));
      banners_.postOutcome({tr("Added %1.").arg(recordCount(now - before))});
    });
  }

  /// Each joins the split that it has there.
  void addTheirs() {
    const VersionComparison& comparison = *comparer_.comparison();
    add([theirs = comparison.other.history.source,
         records = comparison.onlyTheirs](EditResolver& resolver) -> Result<> {
      std::map<std::string, RecordSet> bySplit;
      const auto reader = theirs->reader();
      for (const RecordId id : records.toVector())
        bySplit[reader->read(id, Payloads::Trust).splitIn(theirs->dataset())].insert(id);
      for (const auto& [split, own] : bySplit)
        RL_TRY(addFromDataset(theirs, own, split.empty() ? usualSplitFor(resolver.dataset()) : split, resolver));
      return {};
    });
  }

  void carry(const Location& path) {
    const auto outcome = std::make_shared<std::optional<Carried>>();  // filled in the background, and read after that
    document_.applyAll([path, outcome, journals = document_.journalFolder()](EditResolver& resolver) -> Result<> {
      RL_ASSIGN(const OtherVersion old, openVersion(path, *resolver.result(), journals, resolver.job()));
      RL_ASSIGN(*outcome, inFile(path, carryHandEdits(*old.history.source, resolver)));
      for (const std::string& warning : old.warnings) resolver.remark(warning);
      return {};
    });
    document_.afterChanges([this, outcome] {
      if (*outcome) banners_.postOutcome(QStringList{sentence((*outcome)->summary())} + sentences((*outcome)->misfits));
    });
  }

  void showDiffering() {
    if (const auto& warnings = comparer_.comparison()->other.warnings; !warnings.empty())
      banners_.post("compared", {Severity::Warning, sentences(warnings)});
    if (std::exchange(isAsked_, false) && !comparer_.differing().empty()) {
      models_.list.setFilter(Filter::parse(kFieldNames[Field::Differs]).value());
      if (!views_.showsRecord()) actions_.showGrid->trigger();
    }
    showComparison();
  }

  void showComparison() {
    const VersionComparison* comparison = comparer_.comparison();
    if (!comparison) {
      said_.clear();
      return banners_.dismiss(kCompareTopic);
    }
    const std::uint64_t left = comparer_.differing().size();
    const std::uint64_t theirs = comparison->onlyTheirs.size();
    QStringList parts{left == 0 ? tr("no change is left") : counted(left, tr("record differs"), tr("records differ"))};
    Banner banner;
    if (theirs > 0) {
      parts << counted(theirs, tr("record is only there"), tr("records are only there"));
      banner.actions.push_back({tr("Add Those"), [this] { addTheirs(); }});
    }
    if (!comparer_.rejected().empty()) {
      parts << tr("%1 rejected").arg(number(comparer_.rejected().size()));
      banner.actions.push_back({tr("Ask Again"), [this] { comparer_.offerRejectedAgain(); }});
    }
    banner.actions.push_back(offerOf(tr("Stop"), actions_.stopComparing));
    banner.lines = {tr("Compared with %1: %2.").arg(shown(comparer_.path().filename().text()), parts.join(", "))};
    if (std::exchange(said_, banner.lines.front()) != banner.lines.front()) banners_.post(kCompareTopic, banner);
  }

  Comparer& comparer_ = models_.comparer;
  bool isAsked_ = false;  // by the user just now, and not taken up again with a dataset
  QString said_;
};

}  // namespace

void addVersionCommands(const WindowParts& parts, OpenCommands& files) {
  new VersionCommands(parts, files);
}

}  // namespace rl::ui
