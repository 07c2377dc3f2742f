#pragma once

#include "common/console.hpp"
#include "fleet/http_client.hpp"

#include <instep/net/session_base.hpp>

#include <chrono>
#include <functional>
#include <optional>
#include <string>

namespace instep::app {

/// Runs a dedicated host as an Agones GameServer, through the REST interface of its sidecar.
class Agones {
public:
    /// Reads the sidecar's port from the environment. The sidecar may start after this process, and has
    /// `sidecar_timeout` for its first answer.
    Agones(Console& console, std::chrono::nanoseconds sidecar_timeout);

    /// Reports on the session, which must have `manual_start`, and starts its match once the server is
    /// allocated and has enough players. It never blocks. Returns false once the server should end.
    bool update(SessionBase& session, std::chrono::nanoseconds now);

    [[nodiscard]] bool allocated() const { return allocated_; }

    /// Puts the code of the host's room into an annotation.
    void set_room(const std::string& code) { unreported_room_ = code; }

    /// Once the session has closed: asks for the server to be deleted, and waits a few seconds at most.
    /// Returns the exit status.
    int shut_down();

private:
    using Time = std::chrono::nanoseconds;
    using Handler = std::function<void(const HttpResponse&)>;

    void exchange(SeatSet players, Time now);
    void start_next_request(SeatSet players, Time now);
    /// The handler sees only a success, unless it `takes_refusals`.
    void start_request(const HttpRequest& request, Handler handler, bool takes_refusals = false);
    void report_seat(int seat, bool taken);
    void see_state(const std::string& state);
    void note_failure(const std::string& cause);

    Console* console_;
    Time sidecar_timeout_;
    std::uint16_t port_ = 0;
    std::unique_ptr<HttpClient> http_;
    /// Set while a request is under way.
    Handler handler_;
    bool takes_refusals_ = false;
    std::string path_;
    bool failing_ = false;

    std::optional<Time> began_;
    Time retry_at_{};
    Time health_due_{};
    Time state_due_{};

    bool ready_ = false;
    bool gave_up_ = false;
    bool allocated_ = false;
    bool started_ = false;
    bool ending_ = false;
    bool list_refused_ = false;
    std::string state_;
    std::string unreported_room_;
    SeatSet reported_players_ = 0;
};

}  // namespace instep::app
