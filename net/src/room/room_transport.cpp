#include "room/room_transport.hpp"

#include <algorithm>

#include <instep/core/fields.hpp>
#include <instep/replay/hash.hpp>

#include "transport/address.hpp"

namespace instep::net::relay {
namespace {

// A flood must not keep a call from returning.
constexpr int max_datagrams_per_call = 4096;

bool is_later(std::uint16_t number, std::uint16_t than) {
    return static_cast<std::int16_t>(number - than) > 0;
}

}  // namespace

RoomTransport::RoomTransport(std::unique_ptr<DatagramSocket> socket, const RoomOptions& options, Goal goal)
    : socket_(std::move(socket)), hidden_(options.relay_only), goal_(goal) {
    finder_.emplace(*socket_, keys_, options, goal);
}

RoomTransport::~RoomTransport() {
    for (const auto& [id, channel] : channels_) {
        send_frame(channel, FrameType::hang_up);
    }
    if (inside_) {
        inside_->membership.update(now(), false);
        inside_->membership.relay().leave();
    }
}

void RoomTransport::search(Time now) {
    time_.read(now);
    for (int count = 0; count < max_datagrams_per_call && !inside_ && socket_->receive(datagram_); ++count) {
        on_datagram();
    }
    update();
}

// The time between the two clocks' readings is lost, so a lease that spans it would seem too long.
void RoomTransport::change_clock() {
    time_.change_caller();
    if (inside_) {
        inside_->membership.forget_lease(now());
    }
    publish_status();
}

bool RoomTransport::receive(Time now, Arrival& arrival) {
    time_.read(now);
    for (int count = 0; count < max_datagrams_per_call && arrivals_.empty() && socket_->receive(datagram_);
         ++count) {
        on_datagram();
    }
    if (arrivals_.empty()) {
        update();
    }
    if (arrivals_.empty()) {
        return false;
    }
    arrival = std::move(arrivals_.front());
    arrivals_.pop_front();
    return true;
}

void RoomTransport::update() {
    if (finder_) {
        finder_->update(now());
    }
    if (inside_) {
        const bool dialing = follow_host();
        inside_->membership.update(now(), dialing);
    }
    for (auto peer = peers_.begin(); peer != peers_.end();) {
        if (peer->dialed != 0 || peer->accepted != 0) {
            peer->used_at = now();
            peer->route.update(now());
        } else if (now() - peer->used_at > max_member_idleness) {
            peers_by_id_.erase(peer->id);
            peer = peers_.erase(peer);
            continue;
        }
        ++peer;
    }
    publish_status();
}

void RoomTransport::publish_status() {
    if (finder_ && !status_.failure) {
        if (const std::optional<Failure> failure = finder_->failure()) {
            status_.failure = failure->reason;
            status_.failure_text = failure->text;
        }
    }
    if (!inside_) {
        return;
    }
    const Membership& membership = inside_->membership;
    if (status_.code.empty()) {
        status_.code = code_text(membership.code());
    }
    status_.epoch = membership.term().epoch;
    status_.is_host = membership.is_host();
    status_.handed_over = membership.term().handed_over;
    const std::optional<Time> lease = membership.lease_until();
    status_.lease_until = lease ? time_.on_callers_clock(*lease) : Time::min();
    status_.is_relay_silent = inside_->membership.relay().silence(now()) > lease_time;
    status_.reclaims = membership.reclaims();
}

// Points the newest connection at the host of the moment, if it has had no answer yet. True in that case.
bool RoomTransport::follow_host() {
    const auto found = channels_.find(dialing_);
    if (found == channels_.end() || found->second.heard) {
        return false;
    }
    Channel& channel = found->second;
    const MemberId host = inside_->membership.term().host;
    if (channel.peer != nullptr && channel.peer->id != host) {
        std::exchange(channel.peer, nullptr)->dialed = 0;
    }
    if (channel.peer == nullptr && host != self_) {
        channel.peer = add_peer(host);
        if (channel.peer != nullptr) {
            lose(channel.peer->dialed);
            channel.peer->dialed = dialing_;
        }
    }
    return true;
}

RoomTransport::Peer* RoomTransport::find_peer(MemberId id) {
    const auto found = peers_by_id_.find(id);
    return found != peers_by_id_.end() ? found->second : nullptr;
}

RoomTransport::Peer* RoomTransport::add_peer(MemberId id) {
    if (Peer* known = find_peer(id); known != nullptr || id == nobody) {
        return known;
    }
    if (peers_.size() >= max_known_members) {
        const auto idle = std::ranges::find_if(
            peers_, [](const Peer& peer) { return peer.dialed == 0 && peer.accepted == 0; });
        if (idle == peers_.end()) {
            return nullptr;
        }
        peers_by_id_.erase(idle->id);
        peers_.erase(idle);
    }
    peers_.push_back({.id = id, .route = Route(inside_->routes, id), .used_at = now()});
    return peers_by_id_[id] = &peers_.back();
}

const RoomTransport::Peer* RoomTransport::peer_of(ConnectionId connection) const {
    const auto found = channels_.find(connection);
    return found != channels_.end() ? found->second.peer : nullptr;
}

void RoomTransport::on_datagram() {
    if (finder_) {
        if (std::optional<Entry> entry = finder_->receive(datagram_, now())) {
            inside_ = std::make_unique<Inside>(std::move(*entry), *socket_, self_, hidden_, now());
            finder_.reset();
            publish_status();
        }
    } else if (const std::optional<Envelope> envelope =
                   read_envelope(DatagramKind::direct, datagram_.bytes)) {
        Peer* peer = find_peer(envelope->id);
        if (peer != nullptr && peer->route.open(envelope->sealed, datagram_.from, opened_, now())) {
            on_frame(*peer, opened_);
        }
    } else {
        on_delivery(inside_->membership.relay().receive(datagram_, now()));
    }
}

void RoomTransport::on_delivery(const RelayClient::Delivery& delivery) {
    Membership& membership = inside_->membership;
    if (const auto* state = delivery.answer ? std::get_if<RoomState>(&*delivery.answer) : nullptr) {
        membership.on_state(*state, now());
        publish_status();
    } else if (const auto* guest = delivery.answer ? std::get_if<Introduction>(&*delivery.answer) : nullptr) {
        if (Peer* peer = add_peer(guest->member)) {
            peer->introduction = *guest;
        }
    } else if (delivery.frame.empty()) {
        return;
    } else if (Peer* peer = find_peer(delivery.sender); peer == nullptr) {
        identify(delivery.sender);
    } else if (type_of(delivery.frame) == FrameType::offer) {
        peer->route.on_offer(delivery.frame, now());
    } else {
        on_frame(*peer, delivery.frame);
    }
}

// The relay introduces each guest unasked, but only once.
void RoomTransport::identify(MemberId member) {
    if (inside_->membership.is_host() && identifications_.take(now())) {
        inside_->membership.relay().request(Identify{member}, now());
    }
}

void RoomTransport::accept(Peer& peer, std::uint16_t number) {
    if (!peer.introduction) {
        identify(peer.id);
    } else if (inside_->membership.is_host()) {
        lose(peer.accepted);
        peer.accepted = ++last_connection_;
        peer.last_accepted = number;
        channels_[peer.accepted] = {.peer = &peer, .number = number};
    }
}

void RoomTransport::on_frame(Peer& peer, ByteView frame) {
    const FrameType type = type_of(frame);
    if (frame.size() < data_header_bytes || frame.size() > data_header_bytes + max_packet_bytes ||
        (type != FrameType::data && type != FrameType::hang_up)) {
        return;
    }
    const auto number = static_cast<std::uint16_t>(frame[1] | frame[2] << 8U);
    const bool dialed = (frame[0] & from_dialer_flag) == 0;
    const bool is_new = !dialed && (!peer.last_accepted || is_later(number, *peer.last_accepted));
    if (is_new && type == FrameType::data) {
        accept(peer, number);
    }
    const auto found = channels_.find(dialed ? peer.dialed : peer.accepted);
    if (found == channels_.end() || found->second.number != number) {
        // The hang-up was lost.
        if (!is_new && type == FrameType::data) {
            send_frame({.peer = &peer, .number = number, .dialed = dialed}, FrameType::hang_up);
        }
    } else if (type == FrameType::hang_up) {
        lose(found->first);
    } else {
        found->second.heard = true;
        found->second.reliable = (frame[0] & reliable_flag) != 0;
        arrivals_.push_back(
            {.connection = found->first, .bytes = Bytes(frame.begin() + data_header_bytes, frame.end())});
    }
}

Result<ConnectionId> RoomTransport::connect() {
    dialing_ = ++last_connection_;
    channels_[dialing_] = {.number = ++last_number_, .dialed = true};
    if (inside_) {
        follow_host();
    }
    return dialing_;
}

void RoomTransport::send_frame(const Channel& channel, FrameType type, ByteView bytes) {
    if (channel.peer == nullptr) {
        return;
    }
    const unsigned flags =
        (channel.dialed ? from_dialer_flag : 0U) | (socket_->is_reliable() ? reliable_flag : 0U);
    frame_ = {static_cast<std::uint8_t>(static_cast<unsigned>(type) | flags),
              static_cast<std::uint8_t>(channel.number), static_cast<std::uint8_t>(channel.number >> 8U)};
    frame_.insert(frame_.end(), bytes.begin(), bytes.end());
    channel.peer->route.send(frame_, now());
}

void RoomTransport::send(ConnectionId connection, ByteView bytes) {
    const auto found = channels_.find(connection);
    if (found == channels_.end() || found->second.peer == nullptr || bytes.size() > max_packet_bytes) {
        return;
    }
    // A host seals its packets only to a guest that knows the password, so no other learns its address.
    if (!hidden_ && PacketCipher::is_sealed(bytes)) {
        found->second.peer->route.allow_direct(now());
    }
    send_frame(found->second, FrameType::data, bytes);
}

void RoomTransport::forget(ConnectionId connection) {
    const auto found = channels_.find(connection);
    if (Peer* peer = found->second.peer) {
        (found->second.dialed ? peer->dialed : peer->accepted) = 0;
    }
    channels_.erase(found);
}

void RoomTransport::lose(ConnectionId connection) {
    if (channels_.contains(connection)) {
        forget(connection);
        arrivals_.push_back({.connection = connection, .closed = true});
    }
}

void RoomTransport::close(ConnectionId connection) {
    if (const auto found = channels_.find(connection); found != channels_.end()) {
        send_frame(found->second, FrameType::hang_up);
        forget(connection);
    }
    std::erase_if(arrivals_, [&](const Arrival& arrival) { return arrival.connection == connection; });
}

std::string RoomTransport::address(ConnectionId connection) const {
    const auto found = channels_.find(connection);
    if (found == channels_.end()) {
        return {};
    }
    const Peer* peer = found->second.peer;
    if (found->second.dialed || peer == nullptr || !peer->introduction) {
        return "room " + (inside_ ? status_.code : code_text(goal_.code));
    }
    const Introduction& guest = *peer->introduction;
    return guest.address ? guest.address->text() : "hidden-" + hash_text(guest.pseudonym);
}

std::string RoomTransport::address_key(ConnectionId connection) const {
    const Peer* peer = peer_of(connection);
    if (peer == nullptr || !peer->introduction || !peer->introduction->address) {
        return address(connection);
    }
    return host_text(peer->introduction->address->subscriber());
}

bool RoomTransport::is_direct(ConnectionId connection) const {
    const Peer* peer = peer_of(connection);
    return peer != nullptr && peer->route.is_direct(now());
}

bool RoomTransport::is_reliable(ConnectionId connection) const {
    const auto found = channels_.find(connection);
    return socket_->is_reliable() && found != channels_.end() && found->second.reliable;
}

Bytes RoomTransport::credentials() const {
    if (!inside_) {
        return {};
    }
    const std::optional<Credentials>& held = inside_->membership.credentials();
    return held ? to_bytes(*held) : Bytes{};
}

void RoomTransport::set_credentials(ByteView credentials) {
    if (const Result<Credentials> read = from_bytes<Credentials>(credentials); read && inside_) {
        inside_->membership.set_credentials(*read);
    }
}

void RoomTransport::set_seats(std::uint32_t taken, std::uint32_t all) {
    if (inside_) {
        inside_->membership.set_seats(taken, all);
    }
}

void RoomTransport::set_claiming(bool claiming) {
    if (inside_) {
        inside_->membership.set_claiming(claiming);
    }
}

void RoomTransport::hand_over(ConnectionId successor) {
    if (inside_) {
        const Peer* peer = peer_of(successor);
        inside_->membership.give_up(peer != nullptr ? peer->id : nobody);
        publish_status();
    }
}

void RoomTransport::resign() {
    hand_over(0);
}

void RoomTransport::close_room() {
    if (inside_) {
        inside_->membership.close();
    }
}

}  // namespace instep::net::relay
