#pragma once

#include <instep/core/result.hpp>

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

namespace instep::app {

/// A request fails if its answer takes longer, or is larger.
inline constexpr std::chrono::milliseconds http_timeout{2000};
inline constexpr std::size_t max_http_body_bytes = std::size_t{1} << 20U;

struct HttpRequest {
    std::string method;
    std::string path;
    /// JSON, or empty for none.
    std::string body;
};

struct HttpResponse {
    long status = 0;
    std::string body;
};

/// Makes one request at a time to a port of 127.0.0.1, and never blocks.
class HttpClient {
public:
    HttpClient() = default;
    HttpClient(const HttpClient&) = delete;
    HttpClient& operator=(const HttpClient&) = delete;
    virtual ~HttpClient() = default;

    /// Begins a request. The one before must have ended.
    virtual void start(const HttpRequest& request) = 0;
    /// Works on the request, and gives its outcome once it has ended.
    virtual std::optional<Result<HttpResponse>> poll() = 0;
};

/// Fails in a build without libcurl.
Result<std::unique_ptr<HttpClient>> open_http_client(std::uint16_t port);

}  // namespace instep::app
