#pragma once

#include <optional>
#include <variant>

#include <instep/net/relay.hpp>
#include <instep/net/room.hpp>

#include "relay/room_code.hpp"

// What travels between a relay and its members. docs/relay-protocol.md explains it.

namespace instep::net::relay {

/// Before all times that a relay or a member sees, whose clocks start at 0, yet safe to subtract from them.
inline constexpr Time long_ago = -24h;

/// Names a machine in a room. It is a hash of the machine's public key, so it outlives links and relays.
using MemberId = std::uint32_t;
inline constexpr MemberId nobody = 0;
MemberId member_id_of(const Key& public_key);

std::uint64_t random_number();

/// A datagram's first byte. ENet and the plain UDP transport never send these, so all can share a port.
enum class DatagramKind : std::uint8_t { greeting = 0xC0, link = 0xC1, direct = 0xC2 };

/// No datagram is larger, which lets it cross any IPv6 link whole.
inline constexpr std::size_t max_wire_bytes = 1232;

// Greetings, which are plain and make a link.

enum class Reason : std::uint8_t {
    version,
    too_many_members,
    too_many_rooms,
    too_many_members_of_address,
    too_many_rooms_of_address,
    too_fast,
    unknown_room,
    host_gone,
    room_full,
    code_taken,
    id_taken,
    none_open,
    closing,
    /// The room is unknown, but the relay is so new that its members may yet restore it.
    starting,
};

/// Member: is anybody there? The padding keeps the answer from being larger.
struct Ping {
    std::int64_t stamp = 0;
    std::array<std::uint8_t, 40> padding{};

    static void fields(auto& self, auto& f) {
        f("stamp", self.stamp);
        f("padding", self.padding);
    }
};

/// Relay: no. It is a greeting or a sealed answer.
struct Refusal {
    Reason reason = Reason::version;
    /// The one of `RelayOptions` that was reached, if any.
    std::uint32_t limit = 0;

    static void fields(auto& self, auto& f) {
        f("reason", self.reason);
        f("limit", self.limit);
    }
};

/// Relay: my key, and a cookie that only the owner of your address sees. I remember nothing of this.
struct Pong {
    std::int64_t stamp = 0;
    std::uint64_t cookie = 0;
    Key public_key{};

    static void fields(auto& self, auto& f) {
        f("stamp", self.stamp);
        f("cookie", self.cookie);
        f("public_key", self.public_key);
    }
};

/// Member: my key, and the cookie.
struct Register {
    std::uint64_t cookie = 0;
    Key public_key{};

    static void fields(auto& self, auto& f) {
        f("cookie", self.cookie);
        f("public_key", self.public_key);
    }
};

/// Relay: your link. The salt goes into its keys, so no recorded packet opens on a later link.
struct Registered {
    std::uint32_t link = 0;
    Token salt{};

    static void fields(auto& self, auto& f) {
        f("link", self.link);
        f("salt", self.salt);
    }
};

/// No later version may change the header, or the places of `Ping` and `Refusal`.
struct Greeting {
    std::uint16_t version = relay_protocol_version;
    /// Chosen by the member and repeated by the relay, so that only those who saw a question can answer it.
    std::uint64_t nonce = 0;
    /// Of another version, only which of the first two it is.
    std::variant<Ping, Refusal, Pong, Register, Registered> body;
};

Bytes encode_greeting(const Greeting& greeting);
std::optional<Greeting> decode_greeting(ByteView datagram);

// Requests and answers, which are sealed on a link.

struct WireEndpoint : Endpoint {
    static void fields(auto& self, auto& f) {
        f("address", self.address);
        f("port", self.port);
    }
};

/// All that it takes to open a room, or to restore it as it was.
struct Credentials {
    Token secret{};
    std::string game;
    std::string text;
    bool is_public = false;

    [[nodiscard]] bool is_sound() const {
        return game.size() <= max_room_text_bytes && text.size() <= max_room_text_bytes;
    }

    static void fields(auto& self, auto& f) {
        f("secret", self.secret);
        f("game", self.game);
        f("text", self.text);
        f("is_public", self.is_public);
    }
};

/// One host's time in charge of a room.
struct Term {
    std::uint32_t epoch = 0;
    MemberId host = nobody;
    /// The host before gave the room away.
    bool handed_over = false;

    static void fields(auto& self, auto& f) {
        f("epoch", self.epoch);
        f("host", self.host);
        f("handed_over", self.handed_over);
    }
};

/// Let me into the room of this code.
struct Join {
    Code code = 0;
    bool hidden = false;

    static void fields(auto& self, auto& f) {
        f("code", self.code);
        f("hidden", self.hidden);
    }
};

/// Let me into this room, and make it if you have none: new if the epoch is 0, else as I last knew it.
struct Open {
    Credentials credentials;
    Term term;
    bool hidden = false;

    static void fields(auto& self, auto& f) {
        f("credentials", self.credentials);
        f("term", self.term);
        f("hidden", self.hidden);
    }
};

/// Let me into a public room of the credentials' game that has these seats free, or else open this one.
struct JoinAny {
    Credentials credentials;
    std::uint32_t seats = 0;
    bool may_open = false;
    bool hidden = false;

    static void fields(auto& self, auto& f) {
        f("credentials", self.credentials);
        f("seats", self.seats);
        f("may_open", self.may_open);
        f("hidden", self.hidden);
    }
};

enum class Wish : std::uint8_t { stay, renew, claim, hand_over, close, leave };

/// What a member of a room repeats. A wish holds only for the epoch that it names.
struct Heartbeat {
    std::int64_t stamp = 0;
    Wish wish = Wish::stay;
    std::uint32_t epoch = 0;
    MemberId successor = nobody;
    std::uint32_t seats_taken = 0;
    std::uint32_t seats = 0;
    /// Sent until the relay has seen it.
    std::optional<Token> secret;

    static void fields(auto& self, auto& f) {
        f("stamp", self.stamp);
        f("wish", self.wish);
        f("epoch", self.epoch);
        f("successor", self.successor);
        f("seats_taken", self.seats_taken);
        f("seats", self.seats);
        f("secret", self.secret);
    }
};

/// Host: who is this?
struct Identify {
    MemberId member = nobody;

    static void fields(auto& self, auto& f) { f("member", self.member); }
};

/// A page of a game's public rooms, from a cursor on.
struct List {
    std::string game;
    std::uint64_t cursor = 0;

    static void fields(auto& self, auto& f) {
        f("game", self.game);
        f("cursor", self.cursor);
    }
};

/// The relay sends it to a member's new address, and moves the link when it comes back from there.
struct PathCheck {
    std::uint64_t cookie = 0;

    static void fields(auto& self, auto& f) { f("cookie", self.cookie); }
};

/// The answer to all that concerns a room. It is also sent unasked when the host changes.
struct RoomState {
    Code code = 0;
    /// Differs each time that the room is made.
    std::uint32_t incarnation = 0;
    Term term;
    /// The stamp of the heartbeat from which the receiver's lease counts.
    std::optional<std::int64_t> lease;
    /// The receiver has shown the secret.
    bool trusted = false;
    bool closed = false;
    /// The receiver, as the relay sees it.
    WireEndpoint address;

    static void fields(auto& self, auto& f) {
        f("code", self.code);
        f("incarnation", self.incarnation);
        f("term", self.term);
        f("lease", self.lease);
        f("trusted", self.trusted);
        f("closed", self.closed);
        f("address", self.address);
    }
};

/// Tells a host who a guest is, so that its limits count the guest and not the relay.
struct Introduction {
    MemberId member = nobody;
    /// Left out if either of the two is hidden.
    std::optional<WireEndpoint> address;
    /// The same for all guests of this room behind one address, and of no use in finding that address.
    std::uint64_t pseudonym = 0;

    static void fields(auto& self, auto& f) {
        f("member", self.member);
        f("address", self.address);
        f("pseudonym", self.pseudonym);
    }
};

struct ListedRoom {
    Code code = 0;
    std::uint32_t seats_taken = 0;
    std::uint32_t seats = 0;
    std::string text;

    static void fields(auto& self, auto& f) {
        f("code", self.code);
        f("seats_taken", self.seats_taken);
        f("seats", self.seats);
        f("text", self.text);
    }
};

struct Page {
    static constexpr std::size_t max_rooms = 12;

    std::uint64_t cursor = 0;
    /// The cursor of the next page, or 0 after the last.
    std::uint64_t next = 0;
    std::vector<ListedRoom> rooms;

    static void fields(auto& self, auto& f) {
        f("cursor", self.cursor);
        f("next", self.next);
        f("rooms", self.rooms);
    }
};

using Request = std::variant<Join, Open, JoinAny, Heartbeat, Identify, List, PathCheck>;
using Answer = std::variant<Refusal, RoomState, Introduction, Page, PathCheck>;

/// A link's packet holds a member's id and a frame: the receiver's on the way to the relay, and the sender's
/// on the way from it. After the id `nobody` comes a request or an answer.
inline constexpr std::size_t member_id_bytes = 4;
/// `nobody` too if the body is too short.
MemberId member_in(ByteView body);
void set_member(Bytes& body, MemberId member);

Bytes encode_request(const Request& request);
Bytes encode_answer(const Answer& answer);
std::optional<Request> decode_request(ByteView body);
std::optional<Answer> decode_answer(ByteView body);

// Envelopes: a kind, the id that tells the receiver which cipher to use, and a sealed packet.

struct Envelope {
    static constexpr std::size_t header_bytes = 5;
    static constexpr std::size_t overhead = header_bytes + PacketCipher::overhead;

    std::uint32_t id = 0;
    ByteView sealed;
};

std::optional<Envelope> read_envelope(DatagramKind kind, ByteView datagram);
void write_envelope(DatagramKind kind, std::uint32_t id, PacketCipher& cipher, ByteView body,
                    Bytes& datagram);

std::optional<PacketCipher> agree_link(Side side, const KeyPair& own, const Key& other, const Token& salt);

}  // namespace instep::net::relay
