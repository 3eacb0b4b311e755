#include "core/report/report.h"

#include <QFile>

#include "core/audit/findings.h"
#include "core/edit/fixes/fix.h"
#include "core/image/codec.h"
#include "core/query/charts.h"
#include "core/report/render.h"

namespace rl {
namespace {

constexpr std::size_t kFindingsListed = 20;
constexpr std::size_t kMostChecksOpened = 4;  // with more, the list is better taken in at a glance
constexpr std::size_t kRecordsPictured = 24;
constexpr std::size_t kClassesListed = 40;
constexpr int kPictureSide = 480;
constexpr std::size_t kLongestName = 60;

/// A mark of writing direction in a name would turn the rest of the sentence round, so it is spelt out.
std::string escaped(std::string_view text) {
  QString html;
  for (const QChar each : QString::fromUtf8(text.data(), std::ssize(text)).toHtmlEscaped()) {
    const char16_t code = each.unicode();
    const bool turnsText = (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    html += turnsText ? "\\u" + QString::number(code, 16) : QString(each);
  }
  return html.toStdString();
}

std::string markOf(Severity severity) {
  constexpr EnumNames<Severity, 3> kMarks{{"●", "▲", "◆"}};
  return fmt::format(R"(<span class="{0}" title="{0}">{1}</span>)", kSeverityNames[severity], kMarks[severity]);
}

double shareOf(std::uint64_t count, std::uint64_t most) {
  return most == 0 ? 0 : static_cast<double>(count) / static_cast<double>(most);
}

class ReportWriter {
 public:
  ReportWriter(const Findings& findings, const RecordSet* only, std::string_view filter, const Statistics& statistics,
               const ClassColours& colours, const Notes& notes)
      : findings_(findings),
        dataset_(findings.source->dataset()),
        only_(only),
        filter_(filter),
        tallies_(findings.tally(only)),
        outline_(findings.outlineOf(only)),
        statistics_(statistics),
        colours_(colours),
        notes_(notes) {}

  Result<std::string> write(Job& job) {
    QFile style(":/report/report.css");
    const std::string css = style.open(QFile::ReadOnly) ? style.readAll().toStdString() : "";
    const bool oneFile = dataset_.shards.size() == 1 && dataset_.inputFolders.empty();
    const std::string name = escaped(displayPath(oneFile ? dataset_.shards.front().name : dataset_.root.filename()));
    add(R"(<!DOCTYPE html><html lang="en"><head><meta charset="utf-8">)"
        R"(<meta name="viewport" content="width=device-width, initial-scale=1">)"
        R"(<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">)"
        "<title>Audit of {0}</title><style>{1}</style></head><body><h1>Audit of {0}</h1>",
        name, css);
    addTotals();
    addCauses();
    addFindings();
    RL_TRY(addPictures(job));
    RL_TRY(addNotedRecords());
    addCharts();
    add("</body></html>");
    return std::move(html_);
  }

 private:
  template <typename... Args>
  void add(fmt::format_string<Args...> format, Args&&... args) {
    html_ += fmt::format(format, std::forward<Args>(args)...) + '\n';
  }

  void addOmissions() {
    if (only_) {
      add("<p><b>Only {} of {}</b>, where <code>{}</code>. Findings about files and classes are of the whole "
          "dataset.</p>",
          formatCount(only_->size()), countOf(dataset_.index.size(), "record"), escaped(printable(filter_, 400)));
    }
    std::vector<std::string> off;
    for (const CheckInfo& each : allChecks()) {
      if (findings_.rules->settings.off[each.check]) off.emplace_back(each.name);
    }
    if (!off.empty()) add("<p><b>Not checked:</b> <code>{}</code></p>", join(off, ", "));
  }

  void addTotals() {
    std::vector<std::string> facts{countOf(dataset_.shards.size(), "file"),
                                   fmt::format("checked for {}", kProfileNames[findings_.rules->profile])};
    if (findings_.finished != AuditDepth::Images) facts.emplace_back("images not decoded");
    if (statistics_.edited + statistics_.dropped > 0) facts.emplace_back("with edits that are not in the files");
    std::uint64_t dismissed = 0;
    for (const CheckTally& tally : tallies_) dismissed += tally.dismissed;
    if (dismissed > 0) facts.push_back(countOf(dismissed, "finding") + " dismissed");
    add(R"(<p class="muted">{} · RecordLens {}</p>)", join(facts, " · "), RECORDLENS_VERSION);
    addOmissions();
    add(R"(<div class="totals">)");
    const auto total = [&](std::uint64_t count, std::string_view one, std::string_view many, std::string_view look) {
      add(R"(<div class="card"><b class="{}">{}</b><span class="muted">{}</span></div>)", count > 0 ? look : "",
          formatCount(count), count == 1 ? one : many);
    };
    total(countOf(tallies_, Severity::Error), "error", "errors", "error");
    total(countOf(tallies_, Severity::Warning), "warning", "warnings", "warning");
    total(countOf(tallies_, Severity::Note), "note", "notes", "note");
    total(statistics_.records, "record", "records", "");
    total(statistics_.boxes, "box", "boxes", "");
    total(statistics_.classes.size(), "class", "classes", "");
    add("</div>");
  }

  /// A message starts with the path of its file, or of the folder that the file speaks for. The way there is the
  /// sender's business, and says nothing to the reader.
  std::string withoutFolder(const GeneralFinding& finding) const {
    const Location& file = finding.file;
    const bool namesFile = finding.message.starts_with(displayPath(file));
    const std::string path = displayPath(namesFile ? file : file.parent());
    if (path.empty() || !finding.message.starts_with(path)) return finding.message;
    return displayPath(namesFile ? dataset_.sidecarName(file) : file.parent().filename()) +
           finding.message.substr(path.size());
  }

  /// "train.tfrecord, record 3"
  std::string placeOf(RecordId record) const {
    const std::string number = formatCount(record.value);
    if (dataset_.shards.size() == 1) return "Record " + number;
    return fmt::format("{}, record {}", escaped(displayPath(dataset_.shards[dataset_.index.place(record).shard].name)),
                       number);
  }

  void addFixes(const CheckInfo& info) {
    std::vector<std::string> flags;
    for (const Fix fix : fixesOffered(info.check, findings_.survey->norms))
      flags.push_back(fmt::format("<code>--fix {}={}</code>", info.name, infoOf(fix).name));
    if (!flags.empty()) add(R"(<p class="muted">To mend, export with {}</p>)", join(flags, " or "));
  }

  void addCauses() {
    if (!outline_.causes.empty()) add("<h2>Causes</h2>");
    for (const Outline::Entry& entry : outline_.causes) {
      const Cause& cause = *entry.cause;
      const CheckInfo& info = infoOf(cause.check);
      add(R"(<div class="card cause"><h3>{} {} <code>{}</code></h3><p>Cause: <b>{}</b>.</p><p>Evidence: {}.</p>)",
          markOf(info.severity), info.title, info.name, escaped(cause.message), escaped(cause.evidence));
      add("<p>Look for a line like this in the script that wrote the records:</p><pre>{}</pre>", escaped(cause.line));
      const std::string symptoms = entry.describeSymptoms();
      add(R"(<p class="muted">It affects {}{}.{}</p></div>)", countOf(cause.records.size(), "record"),
          symptoms.empty() ? "" : ", and explains " + symptoms,
          cause.fix() ? fmt::format(" To undo it, export with <code>--fix {}</code>", *cause.fix()) : "");
    }
  }

  void addFindings() {
    const Tallies& tallies = outline_.rest;
    add(R"(<h2>{}</h2>)", outline_.causes.empty() ? "Findings" : "Other findings");
    const auto samples = sampleFindings(findings_, only_, kFindingsListed);
    const std::vector<Check> checks = checksFound(tallies);
    if (checks.empty()) add("<p>Nothing {}was found.</p>", outline_.causes.empty() ? "" : "else ");
    for (const Check check : checks) {
      const CheckInfo& info = infoOf(check);
      const Severity severity = severityOf(check, tallies);
      add("<details{}><summary>{}<b>{}</b><code>{}</code><b>{}</b></summary><ul>",
          severity == Severity::Error && checks.size() <= kMostChecksOpened ? " open" : "", markOf(severity),
          info.title, info.name, formatCount(tallies[check].findings));
      std::uint64_t listed = samples[check].size();
      for (const GeneralFinding& each : findings_.survey->general) {
        if (each.check == check && !findings_.isDismissed(each) && listed++ < kFindingsListed)
          add("<li>{}</li>", escaped(withoutFolder(each)));
      }
      for (const auto& [finding, message] : samples[check])
        add(R"(<li><span class="muted">{}:</span> {}</li>)", placeOf(finding.record), escaped(message));
      if (tallies[check].findings > kFindingsListed)
        add(R"(<li class="muted">and {} more</li>)", formatCount(tallies[check].findings - kFindingsListed));
      add("</ul>");
      addFixes(info);
      add("</details>");
    }
  }

  Result<> addPictures(Job& job) {
    constexpr std::size_t kFindingsInCaption = 4;
    const RecordSource& source = *findings_.source;
    const std::vector<RecordId> worst =
        worstRecords(findings_, only_, source.schema()->layouts.any(&Layout::hasImages) ? kRecordsPictured : 0);
    if (worst.empty()) return {};
    add(R"(<h2>The worst records</h2><div class="pictures">)");
    job.beginStage("Drawing", worst.size());
    const auto reader = source.reader();
    FindingWriter writer(findings_, source);
    for (const RecordId id : worst) {
      if (job.stopRequested()) return cancelled();
      const Record& record = reader->read(id, Payloads::Check);
      RL_ASSIGN(const std::string jpeg,
                encodeImage(drawRecord(source, record, kPictureSide, colours_, {}).image, ImageFormat::Jpeg, 80));
      add(R"(<figure><img alt="Record {0}" src="data:image/jpeg;base64,{1}"><figcaption><b>Record {0}</b> <code>{2}</code>)",
          formatCount(id.value), QByteArray::fromStdString(jpeg).toBase64().toStdString(),
          escaped(printable(filenameOf(record.example, source.layoutOf(record)), kLongestName)));
      std::vector<WordedFinding> found = writer.write(record);
      std::erase_if(found, [&](const WordedFinding& each) { return findings_.isDismissed(each.finding); });
      for (const auto& [finding, message] : std::span(found).first(std::min(found.size(), kFindingsInCaption)))
        add(R"(<p class="finding">{}<span>{}</span></p>)", markOf(finding.severity()), escaped(message));
      if (found.size() > kFindingsInCaption)
        add(R"(<p class="muted">and {} more</p>)", found.size() - kFindingsInCaption);
      add("</figcaption></figure>");
      job.advance(1);
    }
    add("</div>");
    return {};
  }

  Result<> addNotedRecords() {
    constexpr std::size_t kMostListed = 1000;
    std::set<std::pair<RecordId, std::optional<std::uint32_t>>> owners;
    std::map<std::optional<std::uint32_t>, RecordSet> byObject;
    for (const auto& [note, records] : notes_) byObject[note.object].insert(only_ ? records.within(*only_) : records);
    std::uint64_t total = 0;
    for (const auto& [object, records] : byObject) {
      total += records.size();
      const std::vector<RecordId> ids = records.toVector();
      for (const RecordId id : std::span(ids).first(std::min(ids.size(), kMostListed))) owners.emplace(id, object);
    }
    if (owners.empty()) return {};
    add(R"(<h2>Tags and notes</h2><table class="notes"><tr><th>Record</th><th>Filename</th><th>Box</th><th>Tags</th>)"
        "<th>Note</th></tr>");
    const RecordSource& source = *findings_.source;
    const auto reader = source.reader();
    while (owners.size() > kMostListed) owners.erase(std::prev(owners.end()));
    for (const auto& [id, object] : owners) {
      const Record& record = reader->read(id, Payloads::Trust);
      const Remarks remarks = remarksOn(notes_, id, object);
      add("<tr><td>{}</td><td>{}</td><td>{}</td><td>{}</td><td>{}</td></tr>", formatCount(id.value),
          escaped(printable(filenameOf(record.example, source.layoutOf(record)), kLongestName)),
          object ? std::to_string(*object) : "", escaped(printable(join(remarks.tags, ", "), 1000)),
          escaped(printable(remarks.text, 4000)));
    }
    add("</table>");
    if (total > kMostListed) add(R"(<p class="muted">and {} more</p>)", formatCount(total - kMostListed));
    return reader->status();
  }

  void addCharts() {
    const std::vector<Chart> charts = histograms(statistics_);
    if (charts.empty() && statistics_.classes.empty()) return;
    add(R"(<h2>Statistics</h2><div class="charts">)");
    for (const Chart& chart : charts) {
      if (chart.bars.empty()) continue;
      const std::uint64_t most = std::ranges::max(chart.bars, {}, &Bar::count).count;
      add(R"(<div class="card"><h3>{}</h3><div class="columns">)", chart.title);
      // A card has room for about 70 characters along its axis.
      const bool crowded =
          std::ranges::any_of(chart.bars, [&](const Bar& bar) { return bar.label.size() * chart.bars.size() > 70; });
      for (const Bar& bar : chart.bars) {
        const bool labelled = !crowded || (&bar - chart.bars.data()) % 2 == 0;
        add(R"(<div title="{}: {} {}">{}<i style="height:{:.0f}px"></i>{}</div>)", bar.meaning, formatCount(bar.count),
            chart.unit, bar.count == most || (most < 1000 && bar.count > 0) ? formatCount(bar.count) : "",
            std::ceil(shareOf(bar.count, most) * 130), labelled ? bar.label : "&nbsp;");
      }
      add("</div></div>");
    }
    if (const Chart heat = heatMap(statistics_); !heat.bars.empty()) {
      const std::uint64_t most = std::ranges::max(heat.bars, {}, &Bar::count).count;
      add(R"(<div class="card"><h3>{}</h3><div class="heat">)", heat.title);
      for (const Bar& cell : heat.bars)
        add(R"(<i title="{}" style="opacity:{:.2f}"></i>)", formatCount(cell.count),
            0.06 + 0.94 * shareOf(cell.count, most));
      add("</div></div>");
    }
    addClasses();
    add("</div>");
  }

  void addClasses() {
    const ClassBalance balance = classBalance(statistics_);
    if (balance.classes.empty()) return;
    add(R"(<div class="card wide"><h3>Classes</h3><table><tr><th></th>)");
    for (const std::string& split : balance.splits) add("<th>{}</th>", escaped(printable(split)));
    add("<th></th></tr>");
    for (const ClassBars& each : std::span(balance.classes).first(std::min(balance.classes.size(), kClassesListed))) {
      const QString title = displayTitle({each.counts.id, each.counts.name});
      add("<tr><td>{}</td>", escaped(title.toStdString()));
      for (const Bar& bar : each.bySplit) add("<td>{}</td>", formatCount(bar.count));
      add(R"(<td><i style="width:{:.1f}%;background:{}"></i></td></tr>)",
          shareOf(each.counts.uses(), balance.classes.front().counts.uses()) * 100,
          colours_[title].name().toStdString());
    }
    add("</table>");
    if (balance.classes.size() > kClassesListed)
      add(R"(<p class="muted">and {} rarer</p>)", formatCount(balance.classes.size() - kClassesListed));
    add("</div>");
  }

  const Findings& findings_;
  const Dataset& dataset_;
  const RecordSet* only_;
  std::string_view filter_;
  Tallies tallies_;
  Outline outline_;
  const Statistics& statistics_;
  const ClassColours& colours_;
  const Notes& notes_;  // with the objects' numbers
  std::string html_;
};

}  // namespace

Result<> writeAuditReport(const Location& path, const Findings& findings, const RecordSet* only,
                          std::string_view filter, ClassColours colours, const Notes& notes, Job& job) {
  RL_ASSIGN(const Notes numbered, numberObjects(notes, *findings.source));
  RL_TRY(findings.source->dataset().checkNotSource(path));
  RL_ASSIGN(const Statistics statistics, scanStatistics(*findings.source, only, findings.catalog().get(), job));
  statistics.addColoursTo(colours);
  RL_ASSIGN(const std::string html, ReportWriter(findings, only, filter, statistics, colours, numbered).write(job));
  RL_TRY(findings.source->dataset().checkUnchanged());
  return replaceFile(path, html);
}

}  // namespace rl
