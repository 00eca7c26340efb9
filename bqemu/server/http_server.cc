#include "bqemu/server/http_server.h"

#include <list>
#include <mutex>
#include <thread>
#include <tuple>
#include <utility>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/empty_body.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <poll.h>
#include <sys/socket.h>

#include "bqemu/base/error.h"
#include "bqemu/base/text.h"
#include "bqemu/server/errors.h"
#include "bqemu/server/limits.h"

namespace bqemu::server {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using asio::ip::tcp;
using ErrorCode = boost::system::error_code;

// A socket whose blocking reads and writes give up after kMaxIdle.
class TimedStream {
 public:
  explicit TimedStream(tcp::socket& socket) : socket_(socket) {}

  // Beast asks for these four names.
  template <typename Buffers>
  size_t read_some(const Buffers& buffers, ErrorCode& failure) {
    return Await(POLLIN, failure) ? socket_.read_some(buffers, failure) : 0;
  }
  template <typename Buffers>
  size_t write_some(const Buffers& buffers, ErrorCode& failure) {
    size_t written = socket_.write_some(buffers, failure);
    while (failure == asio::error::would_block && Await(POLLOUT, failure))
      written = socket_.write_some(buffers, failure);
    return written;
  }
  template <typename Buffers>
  size_t read_some(const Buffers& buffers);
  template <typename Buffers>
  size_t write_some(const Buffers& buffers);

 private:
  bool Await(int16_t event, ErrorCode& failure) {
    pollfd wanted{socket_.native_handle(), event};
    int ready = 0;
    while ((ready = poll(&wanted, 1,
                         static_cast<int>(std::chrono::milliseconds(kMaxIdle).count()))) < 0 &&
           errno == EINTR) {
    }
    if (ready <= 0) failure = asio::error::timed_out;
    return ready > 0;
  }

  tcp::socket& socket_;
};

// A page can reach a local port by its own scripts, or under a name of its own that it points here.
void RefuseWebPages(const Request& request, bool is_local) {
  const auto header = [&](const char* name) {
    return request.headers.contains(name) ? request.headers.at(name) : "";
  };
  const std::string host = header("host");
  const std::string name = host.starts_with('[') ? host.substr(1, host.find(']') - 1)
                                                 : AsciiLower(host.substr(0, host.find(':')));
  ErrorCode is_no_address;
  asio::ip::make_address(name, is_no_address);
  if (is_local && is_no_address && name != "localhost" && !name.empty())
    throw HttpError(
        403, "accessDenied",
        "Access Denied: the Host " + host + " is not this machine; use localhost or 127.0.0.1");
  const std::string site = header("sec-fetch-site");
  if ((request.headers.contains("origin") && header("origin") != "http://" + host) ||
      site == "cross-site" || site == "same-site")
    throw HttpError(403, "accessDenied", "Access Denied: requests from web pages are refused");
}

class Connection {
 public:
  Connection(tcp::socket& socket, Service& service, bool is_local, const HttpServer::Log& log)
      : socket_(socket), stream_(socket), service_(service), is_local_(is_local), log_(log) {
    std::ignore = socket.non_blocking(true, failure_);
    std::ignore = socket.set_option(tcp::no_delay(true), failure_);
  }

  void Serve() {
    try {
      while (ServeOne()) {
      }
    } catch (const HttpError& error) {
      Refuse(error);
    } catch (const std::exception& error) {
      Refuse(HttpError(400, "resourcesExceeded", error.what()));
    }
  }

  void Refuse(const HttpError& error) {
    Send(ErrorResponse(error), false);
    // Closing with input unread would reset the connection, and the client would not see why.
    std::ignore = socket_.shutdown(tcp::socket::shutdown_send, failure_);
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(2);
    pollfd input{socket_.native_handle(), POLLIN};
    for (std::vector<char> ignored(size_t{1} << 16);
         !failure_ && std::chrono::steady_clock::now() < deadline && poll(&input, 1, 100) > 0;)
      socket_.read_some(asio::buffer(ignored), failure_);
  }

 private:
  // False if the client has gone.
  bool Succeeded(size_t limit) const {
    if (failure_ == http::error::body_limit) throw BodyTooLarge(limit);
    if (failure_ == http::error::header_limit)
      throw HttpError(431, "invalid",
                      "The request's headers are larger than " + FormatBytes(kMaxHeaderBytes));
    const bool is_malformed =
        failure_.category() == make_error_code(http::error::bad_method).category() &&
        failure_ != http::error::end_of_stream && failure_ != http::error::partial_message;
    if (is_malformed)
      throw HttpError(400, "invalid", "This is not valid HTTP: " + failure_.message());
    return !failure_;
  }

  bool ServeOne() {
    http::request_parser<http::string_body> parser;
    parser.header_limit(kMaxHeaderBytes);
    parser.body_limit(kMaxUploadBytes);
    http::read_header(stream_, buffer_, parser, failure_);
    if (!Succeeded(kMaxUploadBytes)) return false;
    auto& message = parser.get();
    Request request{std::string(message.method_string()), std::string(message.target())};
    for (const auto& field : message)
      request.headers[AsciiLower(std::string(field.name_string()))] = std::string(field.value());
    line_ = request.method + " " + request.target;
    RefuseWebPages(request, is_local_);
    const size_t limit = BodyLimit(request.target);
    if (parser.content_length().value_or(0) > limit) throw BodyTooLarge(limit);
    parser.body_limit(limit);
    if (message[http::field::expect] == "100-continue")
      http::write(stream_, http::response<http::empty_body>(http::status::continue_, 11), failure_);
    // Beast reads as much at a time as the buffer has room for.
    if (!parser.is_done()) buffer_.reserve(size_t{1} << 16);
    http::read(stream_, buffer_, parser, failure_);
    if (!Succeeded(limit)) return false;
    request.body = std::move(message.body());
    Send(service_.Handle(std::move(request)), message.keep_alive());
    return !failure_ && message.keep_alive();
  }

  void Send(Response response, bool keeps_alive) {
    if (log_) log_(line_, response);
    http::response<http::string_body> message;
    message.result(response.status);
    if (!response.body.empty())
      message.set(http::field::content_type, "application/json; charset=UTF-8");
    for (const auto& [name, value] : response.headers) message.set(name, value);
    if (!line_.starts_with("HEAD ")) message.body() = std::move(response.body);
    message.keep_alive(keeps_alive);
    if (response.status != 204) message.prepare_payload();
    http::write(stream_, message, failure_);
  }

  tcp::socket& socket_;
  TimedStream stream_;
  Service& service_;
  bool is_local_;
  const HttpServer::Log& log_;
  boost::beast::flat_buffer buffer_;
  ErrorCode failure_;
  std::string line_;
};

}  // namespace

class HttpServer::Impl {
 public:
  Impl(Service& service, const std::string& host, uint16_t port, Log log)
      : service_(service), log_(std::move(log)) {
    try {
      acceptor_ = tcp::acceptor(
          context_, {asio::ip::make_address(host == "localhost" ? "127.0.0.1" : host), port});
    } catch (const boost::system::system_error& error) {
      FailAs(Reason::kInvalid, "cannot listen at the address %s, port %d: %s", host, port,
             error.code().message());
    }
    endpoint_ = acceptor_.local_endpoint();
    listener_ = std::thread([this] { Listen(); });
  }

  ~Impl() {
    is_stopping_ = true;
    ::shutdown(acceptor_.native_handle(), SHUT_RDWR);
    listener_.join();
    service_.CancelJobs();
    for (Client& client : clients_) ::shutdown(client.socket.native_handle(), SHUT_RDWR);
    for (Client& client : clients_) client.thread.join();
  }

  const tcp::endpoint& endpoint() const { return endpoint_; }

 private:
  struct Client {
    explicit Client(tcp::socket accepted) : socket(std::move(accepted)) {}

    tcp::socket socket;
    std::thread thread;
    std::atomic<bool> is_done = false;
  };

  void Listen() {
    while (!is_stopping_) {
      ErrorCode failure;
      tcp::socket socket = acceptor_.accept(failure);
      clients_.remove_if(
          [](Client& client) { return client.is_done && (client.thread.join(), true); });
      if (failure) {
        // Such as being out of descriptors, which others must first give back.
        std::this_thread::sleep_for(std::chrono::milliseconds(is_stopping_ ? 0 : 10));
      } else if (clients_.size() >= kMaxConnections) {
        Connection(socket, service_, true, log_)
            .Refuse({429, "quotaExceeded",
                     absl::StrFormat("More than %d connections are open", kMaxConnections)});
      } else {
        Client& client = clients_.emplace_back(std::move(socket));
        client.thread = std::thread([this, &client] {
          Connection(client.socket, service_, endpoint_.address().is_loopback(), log_).Serve();
          ::shutdown(client.socket.native_handle(), SHUT_RDWR);
          client.is_done = true;
        });
      }
    }
  }

  Service& service_;
  const Log log_;
  asio::io_context context_;
  tcp::acceptor acceptor_{context_};
  tcp::endpoint endpoint_;
  std::atomic<bool> is_stopping_ = false;
  std::list<Client> clients_;  // The listener's alone, until it has ended.
  std::thread listener_;
};

HttpServer::HttpServer(Service& service, const std::string& host, uint16_t port, Log log)
    : impl_(std::make_unique<Impl>(service, host, port, std::move(log))) {}

HttpServer::~HttpServer() = default;

std::string HttpServer::url() const {
  const asio::ip::address address = impl_->endpoint().address();
  return absl::StrFormat("http://%s:%d",
                         address.is_v6() ? "[" + address.to_string() + "]" : address.to_string(),
                         impl_->endpoint().port());
}

}  // namespace bqemu::server
