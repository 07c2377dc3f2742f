#include "fleet/agones.hpp"

#include <instep/replay/text.hpp>

#include <fmt/format.h>

#include <bit>
#include <charconv>
#include <cstdlib>
#include <thread>

namespace instep::app {
namespace {

constexpr std::chrono::milliseconds health_interval{1000};
constexpr std::chrono::milliseconds allocation_poll_interval{200};
constexpr std::chrono::milliseconds sidecar_retry_interval{250};
constexpr long http_ok = 200;

std::uint16_t sidecar_port() {
    const char* variable = std::getenv("AGONES_SDK_HTTP_PORT");
    if (variable == nullptr) {
        throw CommandError{"--agones needs the sidecar's port in AGONES_SDK_HTTP_PORT, which Agones sets"};
    }
    const std::string_view text = variable;
    std::uint16_t port = 0;
    const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), port);
    if (error != std::errc() || stop != text.data() + text.size() || port == 0) {
        throw CommandError{"AGONES_SDK_HTTP_PORT is " + in_quotes(text) +
                           "; it must be a port from 1 to 65535"};
    }
    return port;
}

SeatSet connected_players(const SessionBase& session) {
    SeatSet seats = 0;
    for (const PeerInfo& peer : session.peers()) {
        for (const SeatInfo& seat : peer.seats) {
            seats |= peer.connected ? seat_bit(seat.seat) : 0;
        }
    }
    return seats;
}

std::string refusal_text(const HttpResponse& response) {
    return fmt::format("status {}: {}", response.status,
                       printable(json_string_at(response.body, "/message").value_or(response.body)));
}

}  // namespace

Agones::Agones(Console& console, std::chrono::nanoseconds sidecar_timeout)
    : console_(&console),
      sidecar_timeout_(sidecar_timeout),
      port_(sidecar_port()),
      http_(value_or_throw(open_http_client(port_))) {}

bool Agones::update(SessionBase& session, Time now) {
    exchange(connected_players(session), now);
    const Time began = began_.value_or(now);
    began_ = began;
    if (ending_) {
        return false;
    }
    if (!ready_ && now - began > sidecar_timeout_) {
        console_->warn(fmt::format("the Agones sidecar on port {} did not accept this server within {} s",
                                   port_, std::chrono::duration<double>(sidecar_timeout_).count()));
        gave_up_ = ending_ = true;
    } else if (allocated_ && !started_ && detail::has_enough_players(session)) {
        started_ = true;
        if (const Status begun = session.start_simulation(nullptr); !begun) {
            console_->warn(begun.error().message);
            gave_up_ = ending_ = true;
        }
    }
    return !ending_;
}

void Agones::exchange(SeatSet players, Time now) {
    if (!handler_ && now >= retry_at_) {
        start_next_request(players, now);
    }
    const std::optional<Result<HttpResponse>> outcome = handler_ ? http_->poll() : std::nullopt;
    if (!outcome) {
        return;
    }
    const Handler handler = std::exchange(handler_, nullptr);
    if (!*outcome) {
        note_failure(outcome->error().message);
    } else if (const HttpResponse& response = **outcome; response.status == http_ok || takes_refusals_) {
        failing_ = false;
        handler(response);
    } else {
        note_failure(refusal_text(response));
    }
    if (failing_) {
        retry_at_ = now + sidecar_retry_interval;
    }
}

// What has failed is still due, and so is sent again.
void Agones::start_next_request(SeatSet players, Time now) {
    if (!ready_) {
        start_request({"POST", "/ready", "{}"}, [this](const HttpResponse&) { ready_ = true; });
    } else if (now >= health_due_) {
        health_due_ = now + health_interval;
        start_request({"POST", "/health", "{}"}, [](const HttpResponse&) {});
    } else if (now >= state_due_) {
        state_due_ = now + (allocated_ ? health_interval : allocation_poll_interval);
        start_request({"GET", "/gameserver"}, [this](const HttpResponse& response) {
            see_state(json_string_at(response.body, "/status/state").value_or(state_));
        });
    } else if (const SeatSet changed = players ^ reported_players_; changed != 0) {
        const int seat = std::countr_zero(changed);
        report_seat(seat, (players & seat_bit(seat)) != 0);
    } else if (!unreported_room_.empty()) {
        start_request({"PUT", "/metadata/annotation",
                       Json::object({{"key", "room"}, {"value", unreported_room_}}).text()},
                      [this](const HttpResponse&) { unreported_room_.clear(); });
    }
}

void Agones::start_request(const HttpRequest& request, Handler handler, bool takes_refusals) {
    http_->start(request);
    path_ = request.path;
    takes_refusals_ = takes_refusals;
    handler_ = std::move(handler);
}

// One value at a time, since the sidecar lets an update of the whole list replace one that it has yet to
// apply.
void Agones::report_seat(int seat, bool taken) {
    start_request(
        {"POST", taken ? "/v1beta1/lists/players:addValue" : "/v1beta1/lists/players:removeValue",
         Json::object({{"value", fmt::format("seat-{}", seat)}}).text()},
        [this, seat](const HttpResponse& response) {
            // A refusal is final: the list is missing or full, or is already as it should be.
            reported_players_ ^= seat_bit(seat);
            if (response.status != http_ok && !std::exchange(list_refused_, true)) {
                console_->warn("Agones did not change its list of players: " + refusal_text(response));
            }
        },
        /*takes_refusals=*/true);
}

void Agones::see_state(const std::string& state) {
    if (std::exchange(state_, state) != state) {
        console_->print(Json::object({{"event", "agones"}, {"state", state}}), "Agones: " + printable(state));
    }
    allocated_ = allocated_ || state == "Allocated";
    ending_ = ending_ || state == "Shutdown";
}

void Agones::note_failure(const std::string& cause) {
    if (!std::exchange(failing_, true)) {
        console_->warn(fmt::format("the Agones sidecar on port {} failed {}: {}", port_, path_, cause));
    }
}

int Agones::shut_down() {
    const auto await = [this] {
        for (;; std::this_thread::sleep_for(std::chrono::milliseconds(1))) {
            if (std::optional<Result<HttpResponse>> outcome = http_->poll()) {
                return std::move(*outcome);
            }
        }
    };
    if (handler_) {
        const Result<HttpResponse> last = await();
        ready_ = ready_ || (last && last->status == http_ok);
    }
    if (ready_) {
        http_->start({"POST", "/shutdown", "{}"});
        const Result<HttpResponse> response = await();
        if (!response || response->status != http_ok) {
            console_->warn("the Agones sidecar was not told of the shutdown: " +
                           (response ? refusal_text(*response) : response.error().message));
            return exit_network;
        }
        see_state("Shutdown");
    }
    return gave_up_ ? exit_network : exit_ok;
}

}  // namespace instep::app
