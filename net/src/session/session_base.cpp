#include <instep/net/session_base.hpp>

#include <algorithm>

#include "host/host.hpp"
#include "protocol/checks.hpp"
#include "protocol/hex.hpp"
#include "session/session_driver.hpp"
#include "session/setup.hpp"

namespace instep {
namespace {

using detail::check_range;
using detail::first_failure;
using net::SessionDriver;

// What every call that changes the session needs. Callbacks run in the middle of an update.
Status check_open(SessionDriver& session, bool callback_may = false) {
    if (session.state().ending || session.state().close_requested) {
        return Error{"the session is closed"};
    }
    if (session.is_in_callback() && !callback_may) {
        return Error{"this cannot be done from a callback; do it after the update"};
    }
    return {};
}

Status check_host(SessionDriver& session) {
    return session.role().as_host() != nullptr ? check_open(session) : Error{"only the host can do this"};
}

Status check_playing(SessionDriver& session) {
    return session.phase() == SessionPhase::playing ? check_open(session) : Error{"no match is running"};
}

Status check_seat(SessionDriver& session, int seat) {
    return check_range("the seat", seat, 0, session.state().peer.config.settings.seats - 1);
}

Status check_can_record(SessionDriver& session) {
    return session.state().peer.recording.is_busy() ? Error{"this session is already recording"}
                                                    : check_open(session);
}

// Which of this machine's players has the seat.
Result<std::size_t> find_player(SessionDriver& session, int seat) {
    const std::vector<int> seats = session.state().local_seats();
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
    if (const Status status =
            net::prepare(net::check_options(options), simulation.get(), options.local_players, profiles);
        !status) {
        return status.error();
    }
    auto driver = std::make_unique<SessionDriver>(std::move(transport), std::move(simulation), options.local);
    if (const Status status = driver->become_host(std::move(options), profiles); !status) {
        return status.error();
    }
    return SessionBase(std::move(driver));
}

Result<SessionBase> SessionBase::join(std::unique_ptr<Transport> transport,
                                      std::unique_ptr<Simulation> simulation, JoinOptions options,
                                      std::vector<Bytes> profiles) {
    const Status checked = transport ? net::check_options(options) : Error{"joining needs a transport"};
    if (const Status status = net::prepare(checked, simulation.get(), options.local_players, profiles);
        !status) {
        return status.error();
    }
    auto driver = std::make_unique<SessionDriver>(std::move(transport), std::move(simulation), options.local);
    if (const Status status = driver->become_client(std::move(options), std::move(profiles)); !status) {
        return status.error();
    }
    return SessionBase(std::move(driver));
}

SessionBase::SessionBase(std::unique_ptr<SessionDriver> driver) : driver_(std::move(driver)) {}
SessionBase::SessionBase(SessionBase&& other) noexcept = default;
SessionBase& SessionBase::operator=(SessionBase&& other) noexcept = default;
SessionBase::~SessionBase() = default;

std::span<const SessionEvent> SessionBase::update(std::chrono::nanoseconds now, const InputSource& source) {
    return driver_->update(now, source);
}

const Simulation& SessionBase::current_simulation() const {
    const net::Playback* match = driver_->state().playback.get();
    return match != nullptr ? match->timeline().state(tick()) : *driver_->state().peer.game;
}

const Simulation& SessionBase::previous_simulation() const {
    const net::Playback* match = driver_->state().playback.get();
    if (match == nullptr || tick() == match->timeline().oldest()) {
        return current_simulation();
    }
    return match->timeline().state(tick() - 1);
}

const Simulation& SessionBase::confirmed_simulation() const {
    const net::Playback* match = driver_->state().playback.get();
    return match != nullptr ? match->confirmed_state() : *driver_->state().peer.game;
}

Fixed SessionBase::fraction() const {
    const net::Playback* match = driver_->state().playback.get();
    const double fraction = match != nullptr ? match->fraction() : 1;
    return Fixed::from_raw(static_cast<std::int32_t>(fraction * Fixed(1).raw()));
}

std::uint32_t SessionBase::tick() const {
    const net::Playback* match = driver_->state().playback.get();
    return match != nullptr ? match->timeline().current() : 0;
}

std::uint32_t SessionBase::confirmed_tick() const {
    const net::Playback* match = driver_->state().playback.get();
    return match != nullptr ? match->confirmed() : 0;
}

std::uint64_t SessionBase::confirmed_hash() const {
    const net::Playback* match = driver_->state().playback.get();
    return match != nullptr ? match->confirmed_hash().state : driver_->state().peer.game->hash();
}

SessionPhase SessionBase::phase() const {
    return driver_->phase();
}

const MatchSettings& SessionBase::settings() const {
    return driver_->state().peer.config.settings;
}

std::uint32_t SessionBase::rollback() const {
    return driver_->state().peer.config.rollback;
}

bool SessionBase::paused() const {
    const net::Playback* match = driver_->state().playback.get();
    return match != nullptr && match->paused();
}

std::uint32_t SessionBase::speed() const {
    const net::Playback* match = driver_->state().playback.get();
    return match != nullptr ? match->speed() : 100;
}

SeatSet SessionBase::waiting_for() const {
    return driver_->role().waiting_for();
}

bool SessionBase::is_host() const {
    return driver_->role().as_host() != nullptr;
}

PeerId SessionBase::current_host() const {
    return driver_->state().peer.host;
}

PeerId SessionBase::local_peer() const {
    return driver_->state().peer.id;
}

std::vector<int> SessionBase::local_seats() const {
    return driver_->state().local_seats();
}

std::span<const PeerInfo> SessionBase::peers() const {
    return driver_->state().peer.peers;
}

std::string SessionBase::ticket() const {
    const std::optional<net::Token> token = driver_->role().ticket();
    return token ? net::to_hex(*token) : std::string();
}

PeerStats SessionBase::stats() const {
    return *driver_->role().stats(local_peer());
}

std::optional<PeerStats> SessionBase::stats(PeerId peer) const {
    return driver_->role().stats(peer);
}

Status SessionBase::set_ready(bool ready) {
    const Status status = check_open(*driver_);
    return status ? driver_->role().set_ready(ready) : status;
}

Status SessionBase::set_profile_bytes(int seat, ByteView profile) {
    const Result<std::size_t> player = find_player(*driver_, seat);
    const bool in_lobby = phase() == SessionPhase::lobby || phase() == SessionPhase::finished;
    const Status status =
        first_failure({check_open(*driver_), player ? Status() : player.error(),
                       in_lobby ? Status() : Error{"a profile can only change between matches"},
                       net::check_profile(*driver_->state().peer.game, profile)});
    return status ? driver_->role().set_profile(*player, profile) : status;
}

Status SessionBase::swap_seats(int first, int second) {
    const Status status =
        first_failure({check_host(*driver_), check_seat(*driver_, first), check_seat(*driver_, second)});
    return status ? driver_->role().as_host()->swap_seats(first, second) : status;
}

Status SessionBase::start_simulation(std::unique_ptr<Simulation> start) {
    const Status status = check_host(*driver_);
    return status ? driver_->role().as_host()->start(std::move(start)) : status;
}

bool detail::has_enough_players(const SessionBase& session) {
    const net::Host* host = session.driver_->role().as_host();
    return host != nullptr && host->has_enough_players();
}

Status SessionBase::record(const std::filesystem::path& path, IfExists if_exists, Metadata metadata) {
    // First, so that a refused call leaves the file as it was.
    if (Status status = check_can_record(*driver_); !status) {
        return status;
    }
    Result<std::unique_ptr<Output>> output = create_file(path, if_exists);
    return output ? record(std::move(*output), {.metadata = std::move(metadata)}) : output.error();
}

Status SessionBase::record(std::unique_ptr<Output> output, RecorderOptions options) {
    net::Recording& recording = driver_->state().peer.recording;
    Status status = output ? check_can_record(*driver_) : Error{"recording needs an output"};
    if (status) {
        recording.request(std::move(output), std::move(options));
        if (phase() == SessionPhase::playing) {
            recording.begin(confirmed_simulation(), confirmed_tick(), settings(), speed(), paused());
        }
    }
    return status;
}

Result<Bytes> SessionBase::save_match(Metadata metadata) const {
    const Status status = check_host(*driver_);
    return status ? driver_->role().as_host()->save_match(std::move(metadata)) : status.error();
}

Status SessionBase::load_match(const Source& save, std::string_view ticket) {
    const Result<std::optional<net::Token>> token = net::parse_ticket(ticket);
    const Status status = first_failure({check_host(*driver_), token ? Status() : token.error()});
    return status ? driver_->role().as_host()->load_match(save, *token) : status;
}

Result<Bytes> SessionBase::clip() const {
    const net::Playback* match = driver_->state().playback.get();
    return match != nullptr ? match->clip().encode() : Error{"no match has begun"};
}

Status SessionBase::submit_bytes(int seat, ByteView command) {
    const Result<std::size_t> player = find_player(*driver_, seat);
    const Status status = first_failure({check_open(*driver_, true), player ? Status() : player.error(),
                                         net::check_command(*driver_->state().peer.game, command)});
    return status ? driver_->role().submit(*player, seat, command) : status;
}

Status SessionBase::set_input_delay(int seat, std::optional<std::uint32_t> ticks) {
    if (Status status =
            first_failure({check_open(*driver_), check_seat(*driver_, seat), net::check_delay(ticks)});
        !status) {
        return status;
    }
    const Result<std::size_t> player = find_player(*driver_, seat);
    if (!player) {
        return driver_->role().set_remote_delay(seat, ticks);
    }
    driver_->state().players.set_player_delay(*player, ticks);
    return {};
}

Status SessionBase::pause() {
    const Status status = check_playing(*driver_);
    return status ? driver_->role().set_paused(true) : status;
}

Status SessionBase::resume() {
    const Status status = check_playing(*driver_);
    return status ? driver_->role().set_paused(false) : status;
}

Status SessionBase::set_speed(std::uint32_t percent) {
    const Status status =
        first_failure({check_host(*driver_), check_playing(*driver_),
                       check_range("the speed", percent, min_speed_percent, max_speed_percent, "%")});
    return status ? driver_->role().as_host()->set_speed(percent) : status;
}

Status SessionBase::end_match() {
    const Status status = check_host(*driver_);
    return status ? driver_->role().as_host()->end_match() : status;
}

Status SessionBase::send_message(ByteView message, std::span<const PeerId> recipients) {
    Status status =
        first_failure({check_open(*driver_, true), net::check_message(message, recipients.size())});
    for (const PeerId recipient : recipients) {
        if (status && driver_->state().peer.find_peer(recipient) == nullptr) {
            status = Error{"there is no peer " + std::to_string(recipient)};
        }
    }
    return status ? driver_->role().send_message(message, recipients) : status;
}

Status SessionBase::send_message(std::string_view message, std::span<const PeerId> recipients) {
    return send_message(Bytes(message.begin(), message.end()), recipients);
}

Status SessionBase::kick(PeerId peer, std::string_view reason) {
    const Status status = check_host(*driver_);
    return status ? driver_->role().as_host()->kick(peer, reason) : status;
}

void SessionBase::close() {
    driver_->state().close_requested = true;
}

void SessionBase::leave() {
    net::SessionState& state = driver_->state();
    state.hand_over_requested = state.hand_over_requested || !state.close_requested;
    close();
}

std::optional<CloseReason> SessionBase::close_reason() const {
    const std::optional<net::Goodbye>& ending = driver_->state().ending;
    return ending ? std::optional(ending->reason) : std::nullopt;
}

Status SessionBase::status() const {
    return driver_->status();
}

}  // namespace instep
