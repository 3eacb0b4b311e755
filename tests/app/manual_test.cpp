#include <set>

#include <QRegularExpression>

#include "core/query/filter.h"
#include "tests/core/testing.h"
#include "tests/support/process.h"

namespace rl::test {
namespace {

fs::path sourceTree() {
  return fixture("../../..").lexically_normal();
}

std::vector<fs::path> manualPages() {
  std::vector<fs::path> pages{sourceTree() / "README.md"};
  for (const fs::directory_entry& entry : fs::directory_iterator(sourceTree() / "docs")) {
    if (entry.path().extension() == ".md") pages.push_back(entry.path());
  }
  return pages;
}

QString textOfPage(const fs::path& page) {
  return QString::fromStdString(bytesOf(page));
}

/// The groups of each match, in which ^ and $ stand for the ends of a line.
QList<QStringList> matchesIn(const QString& text, const QString& pattern) {
  QList<QStringList> matches;
  for (auto each = QRegularExpression(pattern, QRegularExpression::MultilineOption).globalMatch(text); each.hasNext();)
    matches.push_back(each.next().capturedTexts());
  return matches;
}

struct ShellRun {
  int status = 0;
  QString output;  // both streams
};

/// With the built rlens first on the path, and a cache of its own.
ShellRun runInShell(const QString& line, const TempFolder& folder) {
  const Finished run = runProgram({"sh", "-c", R"(cd "$1" && PATH="$2:$PATH" XDG_CACHE_HOME="$1/.cache" sh -c "$3")",
                                   "sh", folder.path(), fs::path(RECORDLENS_RLENS).parent_path(), line.toStdString()});
  return {run.status, QString::fromStdString(run.out + run.err)};
}

/// Runs the lines of `sh` blocks that start with rlens, in order, and returns how many there were. Each must exit with
/// 0, or as its comment says: "# exits 1". Any other block that is introduced by "`name.ext`:" is saved under that
/// name.
int runExamplesOf(const fs::path& page) {
  const TempFolder folder;
  int examples = 0;
  for (const QStringList& block :
       matchesIn(textOfPage(page), R"((?:`([\w-]+\.\w+)`:\n\n)?^```(\w*)\n([\s\S]*?)^```$)")) {
    if (!block[1].isEmpty() && block[2] != "sh") folder.write(block[1].toStdString(), block[3].toStdString());
    for (const QStringList& line : matchesIn(block[3], R"(^rlens .*?(?:# exits (\d)\b.*)?$)")) {
      EXPECT_EQ(block[2].toStdString(), "sh") << page << " has an example that would not be run";
      const ShellRun run = runInShell(line[0], folder);
      EXPECT_EQ(run.status, line.value(1).toInt())
          << page << ": " << qPrintable(line[0] + '\n' + run.output.right(2000));
      EXPECT_FALSE(run.output.contains("the steps changed nothing")) << page << ": " << qPrintable(line[0]);
      ++examples;
    }
  }
  return examples;
}

TEST(Manual, EveryExampleRunsAndExitsAsItSays) {
  std::map<std::string, int> examples;
  for (const fs::path& page : manualPages()) examples[page.filename()] = runExamplesOf(page);
  for (const char* page : {"README.md", "tour.md", "command-line.md", "recipes.md"})
    EXPECT_GT(examples[page], 1) << page;
}

TEST(Manual, EveryLinkLeadsToAFileAndItsHeading) {
  for (const fs::path& page : manualPages()) {
    for (const QStringList& link : matchesIn(textOfPage(page), R"(\]\((?!https?:)([\w./-]*)(?:#([\w-]+))?\))")) {
      const fs::path target = link[1].isEmpty() ? page : page.parent_path() / link[1].toStdString();
      ASSERT_TRUE(fs::exists(target)) << page << ": " << qPrintable(link[0]);
      if (link.value(2).isEmpty()) continue;
      QStringList anchors;
      for (const QStringList& heading : matchesIn(textOfPage(target), "^#+ (.*)$"))
        anchors.push_back(heading[1].toLower().remove(QRegularExpression(R"([^\w -])")).replace(' ', '-'));
      EXPECT_TRUE(anchors.contains(link[2])) << page << ": " << qPrintable(link[0]);
    }
  }
}

TEST(Manual, NamesEveryCommandAndFlag) {
  const auto flagsIn = [](const QString& text) {
    std::set<std::string> flags;
    for (const QStringList& flag : matchesIn(text, R"(--\w[\w-]*)")) flags.insert(flag[0].toStdString());
    return flags;
  };
  QString manual;
  for (const fs::path& page : manualPages()) manual += textOfPage(page);
  const QString reference = textOfPage(sourceTree() / "docs/command-line.md");
  const TempFolder folder;
  QString help = runInShell("rlens --help", folder).output;
  const QList<QStringList> commands = matchesIn(help, R"(^  (\w+)  )");
  ASSERT_FALSE(commands.isEmpty()) << qPrintable(help);
  for (const QStringList& command : commands) {
    EXPECT_TRUE(reference.contains("\n| `" + command[1] + ' ')) << qPrintable(command[1]);
    help += runInShell("rlens " + command[1] + " --help", folder).output;
  }
  const std::set<std::string> named = flagsIn(manual);
  const std::set<std::string> offered = flagsIn(help);
  ASSERT_THAT(offered, Contains("--where"));
  for (const std::string& flag : offered) EXPECT_TRUE(named.contains(flag)) << flag;
}

TEST(Manual, NamesEveryFieldOfAFilter) {
  const QString page = textOfPage(sourceTree() / "docs/filters.md");
  for (const std::string& field : kFieldNames.all())
    EXPECT_TRUE(page.contains(QRegularExpression(QString("`%1[`(]").arg(field.c_str())))) << field;
}

}  // namespace
}  // namespace rl::test
