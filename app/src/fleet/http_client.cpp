#include "fleet/http_client.hpp"

#ifdef INSTEP_HAS_CURL

#include <curl/curl.h>

namespace instep::app {
namespace {

class CurlClient final : public HttpClient {
public:
    explicit CurlClient(std::uint16_t port) : origin_("http://127.0.0.1:" + std::to_string(port)) {}

    ~CurlClient() override {
        curl_multi_remove_handle(multi_, easy_);
        curl_easy_cleanup(easy_);
        curl_multi_cleanup(multi_);
        curl_slist_free_all(headers_);
        curl_global_cleanup();
    }

    [[nodiscard]] bool is_usable() const {
        return easy_ != nullptr && multi_ != nullptr && headers_ != nullptr;
    }

    void start(const HttpRequest& request) override {
        body_.clear();
        curl_easy_reset(easy_);
        curl_easy_setopt(easy_, CURLOPT_URL, (origin_ + request.path).c_str());
        curl_easy_setopt(easy_, CURLOPT_CUSTOMREQUEST, request.method.c_str());
        if (!request.body.empty()) {
            curl_easy_setopt(easy_, CURLOPT_HTTPHEADER, headers_);
            curl_easy_setopt(easy_, CURLOPT_COPYPOSTFIELDS, request.body.c_str());
        }
        // A cluster often sets http_proxy, which is no way to this machine's own port.
        curl_easy_setopt(easy_, CURLOPT_PROXY, "");
        curl_easy_setopt(easy_, CURLOPT_NOSIGNAL, 1L);
        curl_easy_setopt(easy_, CURLOPT_TIMEOUT_MS, static_cast<long>(http_timeout.count()));
        curl_easy_setopt(easy_, CURLOPT_WRITEFUNCTION, &append);
        curl_easy_setopt(easy_, CURLOPT_WRITEDATA, &body_);
        curl_multi_add_handle(multi_, easy_);
    }

    std::optional<Result<HttpResponse>> poll() override {
        int count = 0;
        curl_multi_perform(multi_, &count);
        const CURLMsg* message = curl_multi_info_read(multi_, &count);
        if (message == nullptr) {
            return std::nullopt;
        }
        const CURLcode outcome = message->data.result;
        curl_multi_remove_handle(multi_, easy_);
        if (outcome == CURLE_WRITE_ERROR) {
            return Error{"the answer has more than " + std::to_string(max_http_body_bytes) + " bytes"};
        }
        if (outcome != CURLE_OK) {
            return Error{curl_easy_strerror(outcome)};
        }
        HttpResponse response{.body = body_};
        curl_easy_getinfo(easy_, CURLINFO_RESPONSE_CODE, &response.status);
        return response;
    }

private:
    static std::size_t append(char* data, std::size_t /*one*/, std::size_t size, void* target) noexcept {
        std::string& body = *static_cast<std::string*>(target);
        if (size > max_http_body_bytes - body.size()) {
            return 0;
        }
        body.append(data, size);
        return size;
    }

    std::string origin_;
    std::string body_;
    CURL* easy_ = curl_easy_init();
    CURLM* multi_ = curl_multi_init();
    curl_slist* headers_ = curl_slist_append(nullptr, "Content-Type: application/json");
};

}  // namespace

Result<std::unique_ptr<HttpClient>> open_http_client(std::uint16_t port) {
    if (curl_global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK) {
        if (auto client = std::make_unique<CurlClient>(port); client->is_usable()) {
            return std::unique_ptr<HttpClient>(std::move(client));
        }
    }
    return Error{"cannot start libcurl"};
}

}  // namespace instep::app

#else

namespace instep::app {

Result<std::unique_ptr<HttpClient>> open_http_client(std::uint16_t /*port*/) {
    return Error{"--agones needs libcurl, and this program was built without it"};
}

}  // namespace instep::app

#endif
