#pragma once

#include <QAction>
#include <QActionGroup>
#include <QMenu>
#include <QMenuBar>

#include "core/image/overlay.h"
#include "ui/theme/words.h"

namespace rl::ui {

/// Everything that can be asked of the window, with its text and keys. What each does is connected elsewhere.
class Actions {
  QWidget* window_;  // first, since the actions below are made for it

 public:
  explicit Actions(QWidget* window);

  void fillMenuBar(QMenuBar& bar) const;
  OverlayLayers layers() const;

  QAction* const openFiles = make("openFiles", tr("&Open Files…"), {"Ctrl+O"});
  QAction* const openFolder = make("openFolder", tr("Open &Folder…"), {"Ctrl+Shift+O"});
  QAction* const openAddress = make("openAddress", tr("Open &Bucket or URL…"));
  QAction* const openWithOptions = make("openWithOptions", tr("Open with O&ptions…"));
  QAction* const openDemo = make("openDemo", tr("Open &Demo Dataset"));
  QAction* const openVolumeDemo = make("openVolumeDemo", tr("Open 3D Vol&ume Demo"));
  QAction* const reload = make("reload", tr("Re&load"), {"F5"});
  QAction* const verify = make("verify", tr("&Verify Checksums"));
  QAction* const openWorkspace = make("openWorkspace", tr("Open &Workspace…"));
  QAction* const saveWorkspace = make("saveWorkspace", tr("&Save Workspace…"), {"Ctrl+Shift+S"});
  QAction* const addRecords = make("addRecords", tr("Add Ima&ges or a Dataset…"));
  QAction* const compareWithFile = make("compareWithFile", tr("&Workspace or File…"));
  QAction* const compareWithFolder = make("compareWithFolder", tr("&Folder…"));
  QAction* const stopComparing = make("stopComparing", tr("&Stop Comparing"));
  QAction* const carryFromFile = make("carryFromFile", tr("&Workspace or File…"));
  QAction* const carryFromFolder = make("carryFromFolder", tr("&Folder…"));
  QAction* const addPredictions = make("addPredictions", tr("&Add Predictions…"), {"Ctrl+Shift+P"});
  QAction* const addPredictionFolder = make("addPredictionFolder", tr("Add Fold&er of Predictions…"));
  QAction* const removePredictions = make("removePredictions", tr("Remove Predic&tions"));
  QAction* const importLabels = make("import", tr("I&mport Annotations…"), {"Ctrl+I"});
  QAction* const exportRecords = make("export", tr("&Export Dataset…"), {"Ctrl+S"});
  QAction* const savePictures = make("savePictures", tr("Save Annotated &Images…"));
  QAction* const close = make("close", tr("&Close Dataset"), {"Ctrl+W"});
  QAction* const quit = make("quit", tr("&Quit"), {"Ctrl+Q"});

  QAction* const undo = make("undo", tr("&Undo"), {"Ctrl+Z"});
  QAction* const redo = make("redo", tr("&Redo"), {"Ctrl+Shift+Z", "Ctrl+Y"});
  QAction* const selectAll = make("selectAll", tr("Select &All"), {"Ctrl+A"});
  QAction* const selectClass = make("selectClass", tr("Select All of This Cla&ss"), {"Ctrl+Shift+A"});
  QAction* const copyBoxes = make("copyBoxes", tr("C&opy Boxes"), {"Ctrl+C"});
  QAction* const pasteBoxes = make("pasteBoxes", tr("Pas&te Boxes"), {"Ctrl+V"});
  QAction* const pastePrevious = make("pastePrevious", tr("Paste from Pre&vious Record"), {"Ctrl+Shift+V"});
  QAction* const focusFilter = make("focusFilter", tr("&Filter Records"), {"Ctrl+F"});
  QAction* const batchEdit = make("batchEdit", tr("&Batch Edit…"), {"Ctrl+B"});
  QAction* const classes = make("classes", tr("Manage &Classes…"), {"Ctrl+K"});
  QAction* const layout = make("layout", tr("Feature &Layout…"), {"Ctrl+L"});
  QAction* const loadRecipe = make("loadRecipe", tr("A&pply Recipe…"));
  QAction* const saveRecipe = make("saveRecipe", tr("Save &Edits as Recipe…"));

  QAction* const showGrid = make("showGrid", tr("&Grid"), {"Ctrl+1"});
  QAction* const showRecord = make("showRecord", tr("&Record"), {"Ctrl+2"});
  QAction* const showObjects = make("showObjects", tr("O&bjects"), {"Ctrl+3"});
  QAction* const showTable = make("showTable", tr("&Table"), {"Ctrl+4"});
  QAction* const showStatistics = make("showStatistics", tr("Statisti&cs"), {"Ctrl+5"});
  QAction* const showReview = make("showReview", tr("Revie&w"), {"Ctrl+6"});
  QAction* const showMap = make("showMap", tr("&Map"), {"Ctrl+7"});
  QAction* const back = make("back", tr("Bac&k"), {"Esc"});
  QAction* const zoomIn = make("zoomIn", tr("Zoom &In"), {"+", "=", "Ctrl++"});
  QAction* const zoomOut = make("zoomOut", tr("Zoom &Out"), {"-", "Ctrl+-"});
  QAction* const fit = make("fit", tr("&Fit to Window"), {"F"});
  QAction* const actualSize = make("actualSize", tr("&Actual Size"), {"0"});
  QAction* const zoomToNext = make("zoomToNext", tr("&Zoom to Next Box"), {"Z"});
  QAction* const zoomToPrevious = make("zoomToPrevious", tr("Zoom to Previous Bo&x"), {"Shift+Z"});
  QAction* const refreshObjects = make("refreshObjects", tr("Regro&up Objects"), {"Ctrl+R"});
  QAction* const hideOverlays = make("hideOverlays", tr("&Hide Overlays"), {"H"});
  QAction* const hidePredictions = make("hidePredictions", tr("Hide &Predictions"), {"V"});
  QAction* const showSpec = make("showSpec", tr("&Parsing Spec"), {"Ctrl+P"});
  QAction* const showHistory = make("showHistory", tr("Edit Histor&y"), {"Ctrl+H"});

  QAction* const previous = make("previous", tr("&Previous Record"), {"A"});
  QAction* const next = make("next", tr("&Next Record"), {"D"});
  QAction* const goTo = make("goTo", tr("&Go to Record…"), {"Ctrl+G"});
  QAction* const rename = make("rename", tr("&Rename Image"), {"F2"});
  QAction* const drop = make("drop", tr("&Drop or Restore Record"), {"Shift+Del"});
  QAction* const review = make("review", tr("&Mark as Reviewed"), {"Space"});
  QAction* const unreview = make("unreview", tr("Mark as N&ot Reviewed"), {"Shift+Space"});
  QAction* const annotate = make("annotate", tr("&Tags and Note…"), {"T"});
  QAction* const acceptChange = make("acceptChange", tr("&Accept Change"), {"Y"});
  QAction* const rejectChange = make("rejectChange", tr("&Reject Change"), {"X"});
  QAction* const acceptRecord = make("acceptRecord", tr("Accept All in R&ecord"), {"Shift+Y"});
  QAction* const rejectRecord = make("rejectRecord", tr("Reject All in Re&cord"), {"Shift+X"});
  QAction* const findSimilar = make("findSimilar", tr("Find &Similar"), {"S"});
  QAction* const showOriginal = make("showOriginal", tr("Show Or&iginal"), {"B"});
  QAction* const drawBox = make("drawBox", tr("Dra&w Box"), {"W", "R"});
  QAction* const relabel = make("relabel", tr("Chang&e Class…"), {"E", "Ctrl+E"});
  QAction* const editCorners = make("editCorners", tr("Edit Box &Coordinates"), {"C"});
  QAction* const duplicate = make("duplicate", tr("D&uplicate Box"), {"Ctrl+D"});
  QAction* const remove = make("delete", tr("De&lete"), {"Del"});

  QAction* const nextFinding = make("nextFinding", tr("&Next Finding"), {"N"});
  QAction* const previousFinding = make("previousFinding", tr("&Previous Finding"), {"Shift+N"});
  QAction* const fixAll = make("fixAll", tr("Apply Safe &Fixes…"));
  QAction* const restoreDismissed = make("restoreDismissed", tr("Restore &Dismissed Findings"));
  QAction* const findMistakes = make("findMistakes", tr("Find &Label Mistakes"), {"Ctrl+M"});
  QAction* const findAlteredCopies = make("findAlteredCopies", tr("Find &Cropped and Mirrored Copies"));
  QAction* const visionModel = make("visionModel", tr("Vision &Model…"));
  QAction* const lookAtImages = make("lookAtImages", {});  ///< for views that need the vision model
  QAction* const reviewSuspects = make("reviewSuspects", tr("Re&view Suspects"));
  QAction* const forgetKept = make("forgetKept", tr("Ask About &Kept Labels Again"));
  QAction* const resumeAudit = make("resumeAudit", tr("Res&ume Audit"));
  QAction* const auditSettings = make("auditSettings", tr("Audit &Settings…"));
  QAction* const saveReport = make("saveReport", tr("Save HTML &Report…"));

  QAction* const keys = make("keys", tr("&Keyboard Shortcuts"), {"?", "F1"});
  QAction* const about = make("about", tr("&About RecordLens"));

  std::vector<QAction*> digits;
  QActionGroup* const views = new QActionGroup(window_);
  QActionGroup* const sortKeys = new QActionGroup(window_);  ///< in the order of SortKey
  QAction* const descending = make("descending", tr("&Descending"));
  QActionGroup* const themes = new QActionGroup(window_);  ///< in the order of Theme::Choice
  QActionGroup* const overlays = new QActionGroup(window_);
  QMenu* const recentMenu = new QMenu(tr("Open &Recent"), window_);
  QMenu* const sortMenu = new QMenu(tr("&Sort By"), window_);
  QMenu* const overlayMenu = new QMenu(tr("O&verlays"), window_);
  QMenu* const toneMenu = new QMenu(tr("Brightness a&nd Contrast"), window_);
  QMenu* const splitMenu = new QMenu(tr("Mo&ve to Split"), window_);
  QMenu* const compareMenu = new QMenu(tr("Compare Wit&h"), window_);
  QMenu* const carryMenu = new QMenu(tr("Carr&y Hand Edits From"), window_);
  /// For the record, the box or the crop under the cursor.
  QMenu* const recordMenu = new QMenu(window_);
  QMenu* const objectMenu = new QMenu(window_);
  QMenu* const cropMenu = new QMenu(window_);

 private:
  QAction* make(const QString& name, const QString& text, const QStringList& shortcuts = {});
};

}  // namespace rl::ui
