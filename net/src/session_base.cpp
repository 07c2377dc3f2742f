#include <instep/net/session_base.hpp>

#include <algorithm>

#include "client/client.hpp"
#include "host/host.hpp"
#include "protocol/checks.hpp"
#include "setup.hpp"

namespace instep {
namespace {

using net::check_range;

// What every call that changes the session needs. Callbacks run in the middle of an update.
Status check_open(const net::Role& role, bool callback_may = false) {
    if (role.ending() || role.is_closing()) {
        return Error{"the session is closed"};
    }
    if (role.is_updating() && !callback_may) {
        return Error{"this cannot be done from a callback; do it after the update"};
    }
    return {};
}

Status check_host(net::Role& role) {
    return role.as_host() != nullptr ? check_open(role) : Error{"only the host can do this"};
}

Status check_playing(const net::Role& role) {
    return role.phase() == SessionPhase::playing ? check_open(role) : Error{"no match is running"};
}

Status check_seat(const net::Role& role, int seat) {
    return check_range("the seat", seat, 0, role.peer().config.settings.seats - 1);
}

// Which of this machine's players has the seat.
Result<std::size_t> find_player(const net::Role& role, int seat) {
    const std::vector<int> seats = role.local_seats();
    const auto found = std::find(seats.begin(), seats.end(), seat);
    if (found == seats.end()) {
        return Error{"seat " + std::to_string(seat) + " is not this peer's"};
    }
    return static_cast<std::size_t>(found - seats.begin());
}

}  // namespace

Result<SessionBase> SessionBase::host(std::unique_ptr<Transport> transport,
                                      std::unique_ptr<Simulation> simulation, HostOptions options,
                                      std::vector<Bytes> profiles) {
    if (const Status status = net::first_failure({net::check_options(options), net::start_cryptography()});
        !status) {
        return status.error();
    }
    if (const Status status = net::complete_profiles(simulation.get(), options.local_players, profiles);
        !status) {
        return status.error();
    }
    const net::Token salt = options.password.empty() ? net::Token{} : net::random_token();
    const Result<net::Key> password = net::stretch_password(options.password, salt);
    if (!password) {
        return password.error();
    }
    return SessionBase(std::make_unique<net::Host>(std::move(transport), std::move(simulation),
                                                   std::move(options), profiles, *password, salt));
}

Result<SessionBase> SessionBase::join(std::unique_ptr<Transport> transport,
                                      std::unique_ptr<Simulation> simulation, JoinOptions options,
                                      std::vector<Bytes> profiles) {
    if (!transport) {
        return Error{"joining needs a transport"};
    }
    if (const Status status = net::first_failure({net::check_options(options), net::start_cryptography()});
        !status) {
        return status.error();
    }
    if (const Status status = net::complete_profiles(simulation.get(), options.local_players, profiles);
        !status) {
        return status.error();
    }
    const Result<std::optional<net::Token>> ticket = net::parse_ticket(options.ticket);
    if (!ticket) {
        return ticket.error();
    }
    return SessionBase(std::make_unique<net::Client>(std::move(transport), std::move(simulation),
                                                     std::move(options), std::move(profiles), *ticket));
}

SessionBase::SessionBase(std::unique_ptr<net::Role> role) : role_(std::move(role)) {}
SessionBase::SessionBase(SessionBase&& other) noexcept = default;
SessionBase& SessionBase::operator=(SessionBase&& other) noexcept = default;
SessionBase::~SessionBase() = default;

std::span<const SessionEvent> SessionBase::update(std::chrono::nanoseconds now, const InputSource& source) {
    return role_->update(now, source);
}

const Simulation& SessionBase::current_simulation() const {
    const net::Playback* match = role_->playback();
    return match != nullptr ? match->timeline().state(tick()) : *role_->peer().game;
}

const Simulation& SessionBase::previous_simulation() const {
    const net::Playback* match = role_->playback();
    if (match == nullptr || tick() == match->timeline().oldest()) {
        return current_simulation();
    }
    return match->timeline().state(tick() - 1);
}

const Simulation& SessionBase::confirmed_simulation() const {
    return role_->playback() != nullptr ? role_->playback()->confirmed_state() : *role_->peer().game;
}

Fixed SessionBase::fraction() const {
    const double fraction = role_->playback() != nullptr ? role_->playback()->fraction() : 1;
    return Fixed::from_raw(static_cast<std::int32_t>(fraction * Fixed(1).raw()));
}

std::uint32_t SessionBase::tick() const {
    return role_->playback() != nullptr ? role_->playback()->timeline().current() : 0;
}

std::uint32_t SessionBase::confirmed_tick() const {
    return role_->playback() != nullptr ? role_->playback()->confirmed() : 0;
}

std::uint64_t SessionBase::confirmed_hash() const {
    return role_->playback() != nullptr ? role_->playback()->confirmed_hash().state
                                        : role_->peer().game->hash();
}

SessionPhase SessionBase::phase() const {
    return role_->phase();
}

const MatchSettings& SessionBase::settings() const {
    return role_->peer().config.settings;
}

std::uint32_t SessionBase::rollback() const {
    return role_->peer().config.rollback;
}

bool SessionBase::paused() const {
    return role_->playback() != nullptr && role_->playback()->paused();
}

std::uint32_t SessionBase::speed() const {
    return role_->playback() != nullptr ? role_->playback()->speed() : 100;
}

SeatSet SessionBase::waiting_for() const {
    return role_->waiting_for();
}

bool SessionBase::is_host() const {
    return role_->as_host() != nullptr;
}

PeerId SessionBase::local_peer() const {
    return role_->peer().id;
}

std::vector<int> SessionBase::local_seats() const {
    return role_->local_seats();
}

std::span<const PeerInfo> SessionBase::peers() const {
    return role_->peer().peers;
}

std::string SessionBase::ticket() const {
    const std::optional<net::Token> token = role_->ticket();
    return token ? net::ticket_text(*token) : std::string();
}

PeerStats SessionBase::stats() const {
    return *role_->stats(local_peer());
}

std::optional<PeerStats> SessionBase::stats(PeerId peer) const {
    return role_->stats(peer);
}

Status SessionBase::set_ready(bool ready) {
    const Status status = check_open(*role_);
    return status ? role_->set_ready(ready) : status;
}

Status SessionBase::set_profile_bytes(int seat, ByteView profile) {
    const Result<std::size_t> player = find_player(*role_, seat);
    const bool in_lobby = phase() == SessionPhase::lobby || phase() == SessionPhase::finished;
    const Status status =
        net::first_failure({check_open(*role_), player ? Status() : player.error(),
                            in_lobby ? Status() : Error{"a profile can only change between matches"},
                            net::check_profile(*role_->peer().game, profile)});
    return status ? role_->set_profile(*player, profile) : status;
}

Status SessionBase::swap_seats(int first, int second) {
    const Status status =
        net::first_failure({check_host(*role_), check_seat(*role_, first), check_seat(*role_, second)});
    return status ? role_->as_host()->swap_seats(first, second) : status;
}

Status SessionBase::start_simulation(std::unique_ptr<Simulation> start) {
    const Status status = check_host(*role_);
    return status ? role_->as_host()->start(std::move(start)) : status;
}

Status SessionBase::record(const std::filesystem::path& path, IfExists if_exists, Metadata metadata) {
    Result<std::unique_ptr<Output>> output = create_file(path, if_exists);
    return output ? record(std::move(*output), {.metadata = std::move(metadata)}) : output.error();
}

Status SessionBase::record(std::unique_ptr<Output> output, RecorderOptions options) {
    net::Recording& recording = role_->peer().recording;
    Status status =
        net::first_failure({check_open(*role_), output ? Status() : Error{"recording needs an output"},
                            recording.is_busy() ? Error{"this session is already recording"} : Status()});
    if (status) {
        recording.request(std::move(output), std::move(options));
        if (phase() == SessionPhase::playing) {
            recording.begin(confirmed_simulation(), confirmed_tick(), settings(), speed(), paused());
        }
    }
    return status;
}

Status SessionBase::submit_bytes(int seat, ByteView command) {
    const Result<std::size_t> player = find_player(*role_, seat);
    const Status status = net::first_failure({check_open(*role_, true), player ? Status() : player.error(),
                                              net::check_command(*role_->peer().game, command)});
    return status ? role_->submit(*player, seat, command) : status;
}

Status SessionBase::set_input_delay(int seat, std::optional<std::uint32_t> ticks) {
    const Status status =
        net::first_failure({check_open(*role_), check_seat(*role_, seat), net::check_delay(ticks)});
    return status ? role_->set_input_delay(seat, ticks) : status;
}

Status SessionBase::pause() {
    const Status status = check_playing(*role_);
    return status ? role_->set_paused(true) : status;
}

Status SessionBase::resume() {
    const Status status = check_playing(*role_);
    return status ? role_->set_paused(false) : status;
}

Status SessionBase::set_speed(std::uint32_t percent) {
    const Status status =
        net::first_failure({check_host(*role_), check_playing(*role_),
                            check_range("the speed", percent, min_speed_percent, max_speed_percent, "%")});
    return status ? role_->as_host()->set_speed(percent) : status;
}

Status SessionBase::end_match() {
    const Status status = check_host(*role_);
    return status ? role_->as_host()->end_match() : status;
}

Status SessionBase::send_message(ByteView message, std::span<const PeerId> recipients) {
    Status status =
        net::first_failure({check_open(*role_, true), net::check_message(message, recipients.size())});
    for (const PeerId recipient : recipients) {
        if (status && role_->peer().find_peer(recipient) == nullptr) {
            status = Error{"there is no peer " + std::to_string(recipient)};
        }
    }
    return status ? role_->send_message(message, recipients) : status;
}

Status SessionBase::send_message(std::string_view message, std::span<const PeerId> recipients) {
    return send_message(Bytes(message.begin(), message.end()), recipients);
}

Status SessionBase::kick(PeerId peer, std::string_view reason) {
    const Status status = check_host(*role_);
    return status ? role_->as_host()->kick(peer, reason) : status;
}

void SessionBase::close() {
    role_->close();
}

std::optional<CloseReason> SessionBase::close_reason() const {
    return role_->ending() ? std::optional(role_->ending()->reason) : std::nullopt;
}

Status SessionBase::status() const {
    const std::optional<net::Goodbye>& ending = role_->ending();
    if (!ending || ending->reason == CloseReason::quit || ending->reason == CloseReason::host_closed) {
        return {};
    }
    return Error{ending->text};
}

}  // namespace instep
