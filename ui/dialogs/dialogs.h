#pragma once

#include <QMenuBar>

#include "core/formats/format.h"
#include "core/import/import.h"
#include "core/report/render.h"
#include "ui/dialogs/form_dialog.h"
#include "ui/document/editor.h"
#include "ui/document/record_list.h"

/// The dialogs, each of which has a file of its own. Like the file choosers, each function returns at once, and calls
/// back or edits only if the user confirms.
namespace rl::ui {

template <typename... Answers>
using UseAnswer = std::function<void(const Answers&...)>;

/// Offers to add what is there as predictions, unless `addPredictions` is null.
void askForAddress(QWidget* parent, const UseAnswer<QString>& open, const UseAnswer<QString>& addPredictions);
/// Offers every way of opening that the command line has.
void askHowToOpen(QWidget* parent, const OpenOptions& start, const UseAnswer<OpenOptions>& use);
void askHowToImport(QWidget* parent, const ImportOptions& start, const UseAnswer<ImportOptions>& use);
void askHowToExport(QWidget* parent, const History& history, const Analysis& analysis, const RecordList& list,
                    const ExportOptions& start, const Format* startFormat, const UseAnswer<ExportOptions, Format>& use);
/// An empty folder stands for the usual model. If that has to be downloaded, the dialog says so.
void askForVisionModel(QWidget* parent, const Location& folder, const UseAnswer<Location>& use);
/// For saving records as pictures.
void askHowToRender(QWidget* parent, const RecordList& list, const Location& folder,
                    const UseAnswer<RenderOptions>& use);
/// Finds a record by its number, or by a byte offset such as TensorFlow's DataLossError names.
void askForRecord(QWidget* parent, const DatasetPtr& dataset, std::size_t currentShard, const UseAnswer<RecordId>& use);
/// For a feature of one record, which may not have one of the `taken` keys.
void askForNewFeature(QWidget* parent, const std::vector<std::string>& taken, const UseAnswer<op::SetFeature>& use);
/// To set all of a feature's values at once.
void askForValues(QWidget* parent, const op::SetFeature& existing, const UseAnswer<op::SetFeature>& use);

/// `subject` says what they are for, and `known` are the tags in use.
void askForRemarks(QWidget* parent, const QString& subject, const Remarks& start, const std::vector<std::string>& known,
                   const UseAnswer<Remarks>& use);
/// For images or datasets, and the split that they are to join.
void askWhatToAdd(QWidget* parent, const QStringList& start, const std::vector<std::string>& splits,
                  const std::string& usualSplit, const UseAnswer<std::vector<Location>, std::string>& use);
void askForNewSplit(QWidget* parent, const UseAnswer<std::string>& use);

void editInBatch(QWidget* parent, const DatasetModel& data, const Analysis& analysis, Editor& editor,
                 const RecordList& list);
void editClasses(QWidget* parent, const DatasetModel& data, const Analysis& analysis, Editor& editor,
                 const std::string& selectedTitle = {});
void editLayout(QWidget* parent, const DatasetModel& data, const Analysis& analysis, Editor& editor, RecordId record);
/// `finding` must name another record, and there must be findings.
void compareCopies(QWidget* parent, const DatasetModel& data, const Analysis& analysis, Editor& editor,
                   const Finding& finding);
void editAuditSettings(QWidget* parent, const History& history, Editor& editor);

struct FixRequest {
  std::optional<Check> check;      ///< none for every fix that guesses nothing
  std::optional<RecordId> record;  ///< the one on show, if it has the finding
  bool everywhere = true;          ///< where the choice of records starts
};

/// Whether a fix mends a mistake that all records share, and so makes no sense for one.
bool fixesWholeDataset(Fix fix, const AuditRules& rules);
/// There must be findings.
void askToFix(QWidget* parent, const DatasetModel& data, const Analysis& analysis, Editor& editor, FixRequest request);

/// A first digit picks the class with that key, unless the names of classes start with digits themselves.
enum class Digits { AreKeys, AreText };
/// `current` is the title to start on. Returns the popup, which deletes itself when closed.
QWidget* askForClass(QWidget* parent, const QPoint& globalPosition, const ClassList& classes, Digits digits,
                     const QString& current, const UseAnswer<std::string>& use);

/// The keys of each menu, and those that the views handle themselves.
void showKeys(QWidget* parent, const QMenuBar& menus);

/// A button's text, and what it does.
struct Offer {
  QString text;
  std::function<void()> run;
};

/// Messages too many or too long for a banner, as text that can be copied. An offer closes the dialog and then acts.
void showDetails(QWidget* parent, const QString& title, const QStringList& lines,
                 const std::vector<Offer>& offers = {});

}  // namespace rl::ui
