#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "bqemu/server/service.h"

namespace bqemu::server {

// Serves HTTP/1.1 from its construction to its destruction, with a thread for each connection.
class HttpServer {
 public:
  // Told of each answer: the method and the target, and the response.
  using Log = std::function<void(const std::string& request, const Response& response)>;

  // Port 0 takes any that is free. `service` must outlive the server.
  HttpServer(Service& service, const std::string& host, uint16_t port, Log log = nullptr);
  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;
  ~HttpServer();

  // Such as "http://127.0.0.1:9050".
  std::string url() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace bqemu::server
