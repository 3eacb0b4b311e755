#include "ui/document/audit_runner.h"

namespace rl::ui {

bool AuditRunner::follows(const AuditRequest& request) const {
  return request.source == request_.source && request.settings == request_.settings &&
         request.dismissals == request_.dismissals;
}

void AuditRunner::follow(AuditRequest request) {
  if (follows(request)) return;
  request_ = std::move(request);
  labelsDone_ = false;
  run(AuditDepth::Labels);
}

void AuditRunner::reset() {
  worker_.abandon();
  ++runs_;
  auditor_ = std::make_shared<Auditor>();
  request_ = {};
  findings_ = nullptr;
  labelsDone_ = stopped_ = false;
  Q_EMIT changed();
}

void AuditRunner::resume() {
  stopped_ = false;
  if (request_.source && !worker_.busy()) run(labelsDone_ ? AuditDepth::Images : AuditDepth::Labels);
  Q_EMIT changed();
}

void AuditRunner::run(AuditDepth depth) {
  request_.depth = depth;
  const auto grew = [this, run = ++runs_](const FindingsPtr& soFar) {
    QMetaObject::invokeMethod(
        this,
        [this, run, soFar] {
          if (run != runs_) return;
          findings_ = soFar;
          Q_EMIT changed();
        },
        Qt::QueuedConnection);
  };
  worker_.runInstead(
      [auditor = auditor_, request = request_, grew](Job& job) { return auditor->run(request, job, grew); },
      [this](const Result<FindingsPtr>& findings) {
        stopped_ = stopped_ || !findings;
        if (findings) {
          findings_ = *findings;
          labelsDone_ = true;
          if (!isFinished() && !stopped_) run(AuditDepth::Images);
        } else {
          Q_EMIT interrupted(findings.error());
        }
        Q_EMIT changed();
      });
}

}  // namespace rl::ui
