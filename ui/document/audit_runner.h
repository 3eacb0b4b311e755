#pragma once

#include <QObject>

#include "core/audit/auditor.h"
#include "ui/document/worker.h"

namespace rl::ui {

/// Keeps the audit up to date in the background: labels first, and then the images. An edit interrupts it, and it goes
/// on from where it was.
class AuditRunner : public QObject {
  Q_OBJECT

 public:
  /// The request's depth is ignored. Does nothing if this is what it follows already.
  void follow(AuditRequest request);
  void reset();
  /// After the user has stopped it.
  void resume();

  /// Null until the first arrive. They may lag behind the edits.
  const FindingsPtr& findings() const { return findings_; }
  /// Whether all that needs no decoding has been found for this request.
  bool hasCaughtUpWith(const AuditRequest& request) const { return labelsDone_ && follows(request); }
  bool isFinished() const { return labelsDone_ && findings_->finished == AuditDepth::Images; }
  bool isStopped() const { return stopped_; }

  Worker& worker() { return worker_; }

 Q_SIGNALS:
  void changed();
  void interrupted(const rl::Error& error);

 private:
  bool follows(const AuditRequest& request) const;
  void run(AuditDepth depth);

  std::shared_ptr<Auditor> auditor_ = std::make_shared<Auditor>();  // touched only on worker_
  AuditRequest request_;
  FindingsPtr findings_;
  bool labelsDone_ = false;
  bool stopped_ = false;
  std::uint64_t runs_ = 0;
  Worker worker_{Worker::Priority::Background};
};

}  // namespace rl::ui
