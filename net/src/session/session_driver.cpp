#include "session/session_driver.hpp"

#include "client/client.hpp"
#include "host/host.hpp"
#include "session/setup.hpp"

namespace instep::net {

SessionDriver::SessionDriver(std::unique_ptr<Transport> transport, std::unique_ptr<Simulation> game,
                             LocalOptions options)
    : state_(std::move(transport), std::move(game), std::move(options)) {
    if (auto& on_confirmed = state_.peer.options.on_confirmed) {
        on_confirmed = [this, call = on_confirmed](const Record& record, std::uint32_t tick,
                                                   std::uint64_t hash) {
            callbacks_.run([&] { call(record, tick, hash); });
        };
    }
    if (auto& on_simulated = state_.peer.options.on_simulated) {
        on_simulated = [this, call = on_simulated](const Simulation& previous, const Simulation& current,
                                                   std::uint32_t tick) {
            callbacks_.run([&] { call(previous, current, tick); });
        };
    }
}

void SessionDriver::guard(std::function<Status(const PeerInfo&)>& approve) {
    if (approve) {
        approve = [this, call = approve](const PeerInfo& newcomer) {
            Status answer = Error{"the host could not decide whether to let this peer in"};
            callbacks_.run([&] { answer = call(newcomer); });
            return answer;
        };
    }
}

Status SessionDriver::become_host(HostOptions options, const std::vector<Bytes>& profiles) {
    const Token salt = options.password.empty() ? Token{} : random_token();
    const Result<Key> password = stretch_password(options.password, salt);
    if (!password) {
        return password.error();
    }
    guard(options.approve);
    role_ = std::make_unique<Host>(state_, std::move(options), profiles, PasswordKey{salt, *password});
    return {};
}

Status SessionDriver::become_client(JoinOptions options, std::vector<Bytes> profiles) {
    const Result<std::optional<Token>> ticket = parse_ticket(options.ticket);
    if (!ticket) {
        return ticket.error();
    }
    guard(options.approve);
    role_ = std::make_unique<Client>(state_, std::move(options), std::move(profiles), *ticket);
    return {};
}

// Returns true if a client has become the host, or the reverse.
bool SessionDriver::change_role() {
    if (Client* client = role_->as_client(); client != nullptr && client->inheritance()) {
        role_ = std::make_unique<Host>(state_, std::move(*client->inheritance()));
        return true;
    }
    if (const Host* host = role_->as_host(); host != nullptr && host->is_deposed()) {
        role_ = std::make_unique<Client>(state_, host->legacy());
        return true;
    }
    return false;
}

void SessionDriver::watch_room() {
    const RoomLink* room = state_.room();
    if (room == nullptr || has_announced_room_ || state_.ending) {
        return;
    }
    if (const RoomStatus& status = room->status(); status.failure) {
        state_.end(*status.failure, status.failure_text);
    } else if (!status.code.empty()) {
        has_announced_room_ = true;
        state_.peer.events.push_back(
            {.kind = SessionEvent::Kind::room, .peer = state_.peer.id, .text = status.code});
    }
}

void SessionDriver::run_role(Time elapsed, const SessionBase::InputSource& source) {
    const SessionBase::InputSource guarded = [this, &source](int seat, std::uint32_t tick,
                                                             std::span<std::uint8_t> input) {
        if (source && !callbacks_.run([&] { source(seat, tick, input); })) {
            std::copy(state_.peer.default_input.begin(), state_.peer.default_input.end(), input.begin());
        }
    };
    // What else can throw, such as a transport or an allocation, stops the update at an unknown point.
    const auto update_role = [&] {
        role_->update(elapsed, guarded);
        if (change_role()) {
            role_->update(Time::zero(), guarded);
        }
        watch_room();
    };
    if (!callbacks_.run(update_role)) {
        failed_ = true;
        state_.end(CloseReason::quit, "an exception cut an update short, so the session cannot go on");
    }
}

std::span<const SessionEvent> SessionDriver::update(Time now, const SessionBase::InputSource& source) {
    if (is_in_callback()) {
        return {};
    }
    const Time before = state_.now;
    if (!clock_offset_ || now + *clock_offset_ < before) {
        clock_offset_ = before - now;
    }
    state_.now = now + *clock_offset_;
    if (!state_.ending) {
        run_role(state_.now - before, source);
    }
    // Before the events are handed out, so that the next update has them.
    callbacks_.rethrow();
    delivered_.clear();
    delivered_.swap(state_.peer.events);
    return delivered_;
}

Status SessionDriver::status() const {
    const std::optional<Goodbye>& ending = state_.ending;
    if (!ending || (is_orderly(ending->reason) && !failed_)) {
        return {};
    }
    return Error{ending->text};
}

}  // namespace instep::net
