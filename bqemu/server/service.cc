#include "bqemu/server/service.h"

#include <algorithm>
#include <utility>

#include "bqemu/formats/gzip.h"
#include "bqemu/server/errors.h"
#include "bqemu/server/limits.h"
#include "bqemu/server/routes.h"

namespace bqemu::server {
namespace {

void Decompress(Request& request) {
  const auto encoding = request.headers.find("content-encoding");
  const size_t limit = BodyLimit(request.target);
  if (encoding != request.headers.end() && encoding->second != "identity" &&
      !request.body.empty()) {
    if (encoding->second != "gzip")
      throw HttpError(415, "invalid", "The only Content-Encoding is gzip");
    try {
      request.body = Gunzip(request.body, limit, "The request's body");
    } catch (const Error& error) {
      if (error.reason() != Reason::kResourcesExceeded) throw;
      throw HttpError(413, "invalid", error.message());
    }
  }
  if (request.body.size() > limit) throw BodyTooLarge(limit);
}

}  // namespace

Service::Service(std::shared_ptr<Database> database, std::string project)
    : database_(std::move(database)),
      project_(std::move(project)),
      start_(database_->Fork()),
      threads_(std::make_unique<JobThreads>()),
      world_(std::make_shared<World>(database_, project_, *threads_)) {}

Service::~Service() {
  CancelJobs();
  threads_.reset();
}

std::shared_ptr<World> Service::CurrentWorld() {
  const std::lock_guard lock(mutex_);
  return world_;
}

void Service::CancelJobs() { CurrentWorld()->jobs.CancelAll(); }

Response Service::Reset() {
  const std::lock_guard lock(mutex_);
  // A job must not commit after the reset.
  for (const JobPtr& job : world_->jobs.CancelAll()) job->Wait(std::chrono::minutes(1));
  auto old = std::make_shared<std::pair<std::shared_ptr<World>, Database>>(
      std::exchange(world_, std::make_shared<World>(database_, project_, *threads_)),
      database_->Fork());
  database_->Restore(start_);
  return {.body = "{}", .garbage = std::move(old)};
}

Response Service::Handle(Request request) {
  try {
    if (const auto method = request.headers.find("x-http-method-override");
        method != request.headers.end() && request.method == "POST")
      request.method = method->second;
    Decompress(request);
    if (request.method == "POST" && request.target == "/bqemu/reset") return Reset();
    return Dispatch(CurrentWorld(), request);
  } catch (const HttpError& error) {
    return ErrorResponse(error);
  } catch (...) {
    return ErrorResponse(HttpError(CurrentExceptionAsStatus()));
  }
}

}  // namespace bqemu::server
