#include "bqemu/server/jobs.h"

#include <algorithm>

#include "bqemu/formats/rest_json.h"
#include "bqemu/server/limits.h"

namespace bqemu::server {
namespace {

size_t BytesHeld(const Column& column) {
  const Type& type = column.type();
  size_t bytes = column.size() * CellWidth(type);
  for (size_t row = 0; HasTextCells(type) && row < column.size(); ++row)
    bytes += column.GetText(row).size();
  for (size_t i = 0; i < type.fields().size(); ++i) bytes += BytesHeld(column.Field(i));
  for (size_t row = 0; type.is_array() && row < column.size(); ++row)
    bytes += BytesHeld(column.ElementsAt(row));
  return bytes;
}

size_t BytesHeld(const Job& job, const JobOutcome& outcome) {
  size_t bytes = job.configuration.size();
  if (!outcome.result || !outcome.result->has_rows()) return bytes;
  for (const Batch& batch : outcome.result->row_set()->batches) {
    for (const Column& column : batch.columns) bytes += BytesHeld(column);
  }
  return bytes;
}

}  // namespace

int64_t NowMillis() {
  return std::chrono::duration_cast<std::chrono::milliseconds>(
             std::chrono::system_clock::now().time_since_epoch())
      .count();
}

void Job::Finish(JobOutcome outcome) {
  outcome.ended = NowMillis();
  {
    const std::lock_guard lock(mutex_);
    outcome_ = std::move(outcome);
  }
  finished_.notify_all();
}

const JobOutcome* Job::Wait(std::chrono::milliseconds longest) const {
  std::unique_lock lock(mutex_);
  return finished_.wait_for(lock, longest, [&] { return outcome_.has_value(); }) ? &*outcome_
                                                                                 : nullptr;
}

void Job::AddChild(JobPtr child) {
  const std::lock_guard lock(mutex_);
  children_.push_back(std::move(child));
  if (children_.size() > kMaxChildJobs) children_.pop_front();
}

std::vector<JobPtr> Job::children() const {
  const std::lock_guard lock(mutex_);
  return {children_.rbegin(), children_.rend()};
}

void JobList::Add(const JobPtr& job) {
  const std::lock_guard lock(mutex_);
  if (!jobs_.try_emplace({job->project, job->id}, Entry{job, added_++}).second)
    FailAs(Reason::kDuplicate, "Already Exists: Job %s:%s.%s", job->project, job->location,
           job->id);
  if (is_cancelled_) job->cancellation.Request();
}

void JobList::Finish(const JobPtr& job, JobOutcome outcome) {
  Done done{{job->project, job->id}, 0, 1, BytesHeld(*job, outcome)};
  for (const JobPtr& child : job->children()) {
    ++done.jobs;
    done.bytes += BytesHeld(*child, *child->Wait());
  }
  job->Finish(std::move(outcome));
  std::vector<JobPtr> dropped;  // Freed after the lock is.
  const std::lock_guard lock(mutex_);
  const auto own = jobs_.find(done.key);
  if (own == jobs_.end()) return;
  done.order = own->second.order;
  kept_jobs_ += done.jobs;
  kept_bytes_ += done.bytes;
  done_.push_back(std::move(done));
  for (; done_.size() > 1 && (kept_jobs_ > kMaxKeptJobs || kept_bytes_ > kMaxKeptBytes);
       done_.pop_front()) {
    const Done& oldest = done_.front();
    kept_jobs_ -= oldest.jobs;
    kept_bytes_ -= oldest.bytes;
    const auto entry = jobs_.find(oldest.key);
    if (entry != jobs_.end() && entry->second.order == oldest.order)
      dropped.push_back(std::move(jobs_.extract(entry).mapped().job));
  }
}

JobPtr JobList::Get(const std::string& project, const std::string& id) const {
  const std::lock_guard lock(mutex_);
  if (const auto found = jobs_.find({project, id}); found != jobs_.end()) return found->second.job;
  if (const auto parent = jobs_.find({project, id.substr(0, id.rfind(kChildMark))});
      parent != jobs_.end()) {
    for (const JobPtr& child : parent->second.job->children()) {
      if (child->id == id) return child;
    }
  }
  FailAs(Reason::kNotFound, "Not found: Job %s:%s; bqemu keeps the last %d jobs", project, id,
         kMaxKeptJobs);
}

void JobList::Remove(const std::string& project, const std::string& id) {
  if (Get(project, id)->Wait() == nullptr)
    FailAs(Reason::kInvalid, "Job %s:%s is still running", project, id);
  const std::lock_guard lock(mutex_);
  jobs_.erase({project, id});
}

std::vector<JobPtr> JobList::Of(const std::string& project) const {
  std::vector<const Entry*> entries;
  const std::lock_guard lock(mutex_);
  for (const auto& [key, entry] : jobs_) {
    if (key.first == project) entries.push_back(&entry);
  }
  std::ranges::sort(entries, std::greater(), &Entry::order);
  std::vector<JobPtr> jobs;
  jobs.reserve(entries.size());
  for (const Entry* entry : entries) jobs.push_back(entry->job);
  return jobs;
}

void JobList::CancelAll() {
  const std::lock_guard lock(mutex_);
  is_cancelled_ = true;
  for (const auto& [key, entry] : jobs_) entry.job->cancellation.Request();
}

}  // namespace bqemu::server
