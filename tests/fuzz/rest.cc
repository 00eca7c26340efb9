#include <memory>
#include <sstream>
#include <string>

#include "bqemu/server/service.h"
#include "tests/fuzz/support.h"

// Each line is a request: its method, its path below the project, and its body.
void bqemu::fuzz::Try(std::string_view input) {
  server::Service service(std::make_shared<Database>(NewDatabase()), "bqemu");
  std::istringstream lines{std::string(input)};
  for (server::Request request;
       std::getline(lines >> request.method >> request.target, request.body);) {
    request.target.insert(0, "/projects/bqemu/");
    RejectInternalError(service.Handle(request).body);
  }
}
