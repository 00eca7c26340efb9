#include <csignal>
#include <iostream>
#include <mutex>

#include <absl/strings/str_format.h>
#include <semaphore.h>

#include "bqemu/base/utf8.h"
#include "bqemu/cli/commands.h"
#include "bqemu/cli/steps.h"
#include "bqemu/server/http_server.h"
#include "bqemu/types/json_string.h"

namespace bqemu::cli {
namespace {

// Each is a line on standard error.
server::HttpServer::Log LogOf(const ServeFlags& flags) {
  if (flags.log_level == "error" || flags.log_level == "fatal") return nullptr;
  return [&flags, mutex = std::make_shared<std::mutex>()](const std::string& request,
                                                          const server::Response& response) {
    const bool has_failed = response.status >= 400;
    if (!has_failed && flags.log_level == "warn") return;
    std::string quoted;
    AppendJsonString(quoted, request.substr(0, ValidUtf8Prefix(request)));
    const std::lock_guard lock(*mutex);
    std::cerr << (flags.log_format == "json"
                      ? absl::StrFormat(
                            "{\"level\":\"%s\",\"request\":%s,\"status\":%d,\"response\":%s}\n",
                            has_failed ? "warn" : "info", quoted, response.status,
                            has_failed ? response.body : "null")
                      : absl::StrFormat("%d %s %s\n", response.status, quoted,
                                        has_failed ? response.body : ""));
  };
}

// The signal may come to any thread, also to one that another library started, so a handler passes
// it on.
class StopSignals {
 public:
  StopSignals() {
    sem_init(&received_, 0, 0);
    for (const int signal : {SIGINT, SIGTERM})
      std::signal(signal, [](int) { sem_post(&received_); });
  }

  void Wait() {
    while (sem_wait(&received_) != 0) {
    }
  }

 private:
  static inline sem_t received_;
};

}  // namespace

ExitStatus Serve(const CommonFlags& common, const ServeFlags& flags) {
  const std::vector<ReadyStep> steps = PrepareSteps(common);
  auto database = std::make_shared<Database>(common.ToOptions());
  {
    Progress progress;
    SetUp(steps, *database, common, common.ToDefinitions(), progress);
  }
  StopSignals stop;
  server::Service service(std::move(database), common.project);
  const server::HttpServer http(service, flags.host, flags.port, LogOf(flags));
  std::cout << "REST server listening at " << http.url() << '\n' << std::flush;
  stop.Wait();
  return kSuccess;
}

}  // namespace bqemu::cli
