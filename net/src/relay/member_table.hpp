#pragma once

#include <map>
#include <unordered_map>

#include "relay/wire.hpp"

namespace instep::net::relay {

/// Unknown codes that one address may try in a second, and at once.
inline constexpr double max_guesses_per_second = 1;
inline constexpr double max_guess_burst = 32;
/// Pages and searches for an open room that one address may ask for in a second, and at once.
inline constexpr double max_searches_per_second = 40;
inline constexpr double max_search_burst = 256;
/// Requests of any kind that one member may make in a second, and at once.
inline constexpr double max_requests_per_second = 50;
inline constexpr double max_request_burst = 200;
/// An address may make as many links, and open as many rooms, in this time as it may hold, and twice that
/// many at once.
inline constexpr Time turnover_time = 16s;
/// A member that is silent for this long is forgotten: in a room, and outside one.
inline constexpr Time max_member_silence = 20s;
inline constexpr Time max_visitor_silence = 5s;

/// What one IPv4 address or IPv6 /64 holds and may still do. Only an address that has answered gets one.
struct Account {
    explicit Account(const RelayOptions& options);

    std::uint32_t members = 0;
    std::uint32_t rooms = 0;
    TokenBucket bytes;
    TokenBucket links;
    TokenBucket openings;
    TokenBucket guesses{max_guesses_per_second, max_guess_burst};
    TokenBucket searches{max_searches_per_second, max_search_burst};
};

struct Room;

/// A machine with a link to the relay.
struct Member {
    MemberId id = nobody;
    Key public_key{};
    /// Of two links with one key, the later has the higher.
    std::uint64_t serial = 0;
    Registered registration;
    std::pair<Endpoint, std::uint64_t> registered_by;

    /// It has answered from here.
    Endpoint address;
    Account* account = nullptr;
    PacketCipher cipher;
    Time registered_at{};
    Time heard_at{};
    Time path_checked_at = long_ago;
    std::uint64_t newest_packet = 0;
    std::uint64_t newest_heartbeat = 0;
    TokenBucket requests{max_requests_per_second, max_request_burst};

    Room* room = nullptr;
    bool hidden = false;
    /// It has shown the room's secret.
    bool trusted = false;
    /// The epoch whose host was told of it.
    std::uint32_t introduced_in = 0;
    /// Asking for this code again is no new guess.
    std::optional<Code> last_guess;
};

/// The relay's links: who has proved which address, and the ciphers. It knows nothing of rooms.
class MemberTable {
public:
    /// It only sends on the socket.
    MemberTable(DatagramSocket& socket, const RelayOptions& options, RelayStats& stats);

    /// Answers with no more bytes than came, and keeps nothing until a cookie comes back.
    void greet(const Datagram& datagram, Time now);

    /// The sender of a sealed datagram, whose content is then in `body`; null if it does not open.
    struct Opened {
        Member* member = nullptr;
        std::uint64_t number = 0;
    };
    Opened open(const Datagram& datagram, Bytes& body, Time now);

    /// Moves a link to the address from which its check came back. False if it stays.
    bool move(Member& member, const Endpoint& to, const PathCheck& check, Time now);

    void send(Member& member, ByteView body) { send_to(member.address, member, body); }
    void answer(Member& member, const Answer& answer) { send(member, encode_answer(answer)); }
    void refuse(Member& member, const Refusal& refusal);
    void answer_all(const Answer& answer);

    [[nodiscard]] std::uint64_t pseudonym(const Member& member, Code code) const;

    /// Those whose silence has lasted too long.
    [[nodiscard]] std::vector<Member*> silent(Time now);
    /// The member must be in no room.
    void remove(Member& member);
    void forget_idle_accounts(Time now);

private:
    [[nodiscard]] std::uint64_t keyed_hash(std::uint8_t purpose, const Endpoint& endpoint, std::uint64_t a,
                                           std::uint64_t b) const;
    [[nodiscard]] std::uint64_t cookie(const Endpoint& endpoint, std::uint64_t nonce, Time now) const;
    [[nodiscard]] bool is_cookie(std::uint64_t value, const Endpoint& from, std::uint64_t nonce,
                                 Time now) const;
    Account* account_of(const Endpoint& address);
    std::variant<Registered, Refusal> add(const Endpoint& from, std::uint64_t nonce, const Key& key,
                                          Time now);
    void check_path(Member& member, const Datagram& datagram, Time now);
    void send_to(const Endpoint& to, Member& member, ByteView body);

    DatagramSocket* socket_;
    RelayOptions options_;
    RelayStats* stats_;
    KeyPair keys_ = make_key_pair();
    Token hash_key_ = random_token();
    // The relay draws the links' ids at random, so nobody can make them collide.
    std::unordered_map<std::uint32_t, Member> members_;
    std::map<std::pair<Endpoint, std::uint64_t>, Registered> registrations_;
    std::map<Endpoint, Account> accounts_;
    std::uint64_t last_serial_ = 0;
    Bytes datagram_;
};

}  // namespace instep::net::relay
