#include "bqemu/server/jobs.h"

#include <algorithm>
#include <atomic>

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

uint64_t Job::NextOrder() {
  static std::atomic<uint64_t> count;
  return count++;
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
  const auto is_done = [&] { return outcome_.has_value(); };
  if (longest.count() > 0) finished_.wait_for(lock, longest, is_done);
  return is_done() ? &*outcome_ : nullptr;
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

bool JobList::Add(const JobPtr& job) {
  const std::lock_guard lock(mutex_);
  if (is_cancelled_) job->cancellation.Request();
  return jobs_.try_emplace({job->project, job->id}, job).second;
}

void JobList::Finish(const JobPtr& job, JobOutcome outcome) {
  Done done{{job->project, job->id}, job->order, 1, BytesHeld(*job, outcome)};
  for (const JobPtr& child : job->children()) {
    ++done.jobs;
    done.bytes += BytesHeld(*child, *child->Wait());
  }
  job->Finish(std::move(outcome));
  std::vector<JobPtr> dropped;  // Freed after the lock is.
  const std::lock_guard lock(mutex_);
  if (!jobs_.contains(done.key)) return;
  kept_jobs_ += done.jobs;
  kept_bytes_ += done.bytes;
  done_.push_back(std::move(done));
  for (; done_.size() > 1 && (kept_jobs_ > kMaxKeptJobs || kept_bytes_ > kMaxKeptBytes);
       done_.pop_front()) {
    const Done& oldest = done_.front();
    kept_jobs_ -= oldest.jobs;
    kept_bytes_ -= oldest.bytes;
    const auto entry = jobs_.find(oldest.key);
    if (entry != jobs_.end() && entry->second->order == oldest.order)
      dropped.push_back(std::move(jobs_.extract(entry).mapped()));
  }
}

JobPtr JobList::Find(const std::string& project, const std::string& id) const {
  const std::lock_guard lock(mutex_);
  const auto found = jobs_.find({project, id});
  return found != jobs_.end() ? found->second : nullptr;
}

JobPtr JobList::Get(const std::string& project, const std::string& id) const {
  if (JobPtr job = Find(project, id)) return job;
  // A child's id is "script_PARENT_NUMBER".
  const size_t start = id.find('_') + 1;
  if (const JobPtr parent = Find(project, id.substr(start, id.rfind('_') - start))) {
    for (const JobPtr& child : parent->children()) {
      if (child->id == id) return child;
    }
  }
  FailAs(Reason::kNotFound, "Not found: Job %s:%s; bqemu keeps the last %d jobs", project, id,
         kMaxKeptJobs);
}

void JobList::Remove(const std::string& project, const std::string& id) {
  const JobPtr job = Get(project, id);
  if (!job->parent_id.empty())
    FailAs(Reason::kInvalid, "Job %s:%s is deleted only with its parent", project, id);
  if (job->Wait() == nullptr) FailAs(Reason::kInvalid, "Job %s:%s is still running", project, id);
  const std::lock_guard lock(mutex_);
  jobs_.erase({project, id});
}

std::vector<JobPtr> JobList::Of(const std::string& project) const {
  std::vector<JobPtr> jobs;
  const std::lock_guard lock(mutex_);
  for (const auto& [key, job] : jobs_) {
    if (key.first == project) jobs.push_back(job);
  }
  return jobs;
}

std::vector<JobPtr> JobList::CancelAll() {
  std::vector<JobPtr> running;
  const std::lock_guard lock(mutex_);
  is_cancelled_ = true;
  for (const auto& [key, job] : jobs_) {
    if (job->Wait() == nullptr) running.emplace_back(job)->cancellation.Request();
  }
  return running;
}

}  // namespace bqemu::server
