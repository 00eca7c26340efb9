#pragma once

#include <map>
#include <memory>
#include <string>

#include "bqemu/base/cancellation.h"

namespace bqemu::server {

struct Request {
  std::string method;
  std::string target;                                       // The path and the query, as sent.
  std::map<std::string, std::string, std::less<>> headers;  // By name in lower case.
  std::string body;

  // Ends any wait for a job, and cancels that job.
  const Cancellation* cancellation = nullptr;
};

struct Response {
  int status = 200;
  std::string body;  // JSON, or empty.
  std::map<std::string, std::string> headers;
  std::shared_ptr<const void> garbage;  // To be freed after it is sent, as that may take a while.
};

}  // namespace bqemu::server
