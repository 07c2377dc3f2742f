#include "relay/wire.hpp"

#include <sodium.h>

#include <instep/core/fields.hpp>

namespace instep::net::relay {
namespace {

// `DatagramKind::greeting`, 'I', 'S', 'R'.
constexpr std::uint32_t greeting_magic = 0x525349C0;

std::uint32_t load_u32(ByteView bytes) {
    return std::uint32_t{bytes[0]} | std::uint32_t{bytes[1]} << 8U | std::uint32_t{bytes[2]} << 16U |
           std::uint32_t{bytes[3]} << 24U;
}

void store_u32(std::span<std::uint8_t> bytes, std::uint32_t number) {
    for (std::size_t i = 0; i < sizeof number; ++i) {
        bytes[i] = static_cast<std::uint8_t>(number >> (8 * i));
    }
}

template <class Message>
Bytes encode_control(const Message& message) {
    Bytes bytes;
    VectorSink sink(bytes);
    Writer writer(sink);
    writer.word(nobody);
    writer.value(message);
    writer.flush();
    return bytes;
}

template <class Message>
std::optional<Message> decode_control(ByteView body) {
    Reader reader(body);
    std::optional<Message> message;
    if (reader.word<MemberId>() == nobody) {
        reader.value(message.emplace());
        reader.expect_end();
    }
    return reader.ok() ? std::move(message) : std::nullopt;
}

}  // namespace

MemberId member_id_of(const Key& public_key) {
    Token hash{};
    crypto_generichash(hash.data(), hash.size(), public_key.data(), public_key.size(), nullptr, 0);
    return std::max(load_u32(hash), MemberId{1});
}

std::uint64_t random_number() {
    std::uint64_t number = 0;
    randombytes_buf(&number, sizeof number);
    return number;
}

Bytes encode_greeting(const Greeting& greeting) {
    Bytes bytes;
    VectorSink sink(bytes);
    Writer writer(sink);
    writer.word(greeting_magic);
    writer.word(greeting.version);
    writer.word(greeting.nonce);
    writer.value(greeting.body);
    writer.flush();
    return bytes;
}

std::optional<Greeting> decode_greeting(ByteView datagram) {
    if (datagram.size() < sizeof greeting_magic || load_u32(datagram) != greeting_magic) {
        return std::nullopt;
    }
    Reader reader(datagram.subspan(sizeof greeting_magic));
    Greeting greeting{.version = reader.word<std::uint16_t>(), .nonce = reader.word<std::uint64_t>()};
    if (greeting.version == relay_protocol_version) {
        reader.value(greeting.body);
        reader.expect_end();
    } else if (reader.number(1) == 1) {
        greeting.body = Refusal{Reason::version};
    }
    return reader.ok() ? std::optional(greeting) : std::nullopt;
}

MemberId member_in(ByteView body) {
    return body.size() >= member_id_bytes ? load_u32(body) : nobody;
}

void set_member(Bytes& body, MemberId member) {
    store_u32(body, member);
}

Bytes encode_request(const Request& request) {
    return encode_control(request);
}

Bytes encode_answer(const Answer& answer) {
    return encode_control(answer);
}

std::optional<Request> decode_request(ByteView body) {
    return decode_control<Request>(body);
}

std::optional<Answer> decode_answer(ByteView body) {
    return decode_control<Answer>(body);
}

std::optional<Envelope> read_envelope(DatagramKind kind, ByteView datagram) {
    if (datagram.size() <= Envelope::overhead || datagram.size() > max_wire_bytes ||
        datagram[0] != static_cast<std::uint8_t>(kind)) {
        return std::nullopt;
    }
    return Envelope{load_u32(datagram.subspan(1)), datagram.subspan(Envelope::header_bytes)};
}

void write_envelope(DatagramKind kind, std::uint32_t id, PacketCipher& cipher, ByteView body,
                    Bytes& datagram) {
    cipher.close(body, datagram);
    datagram.insert(datagram.begin(), Envelope::header_bytes, static_cast<std::uint8_t>(kind));
    store_u32(std::span(datagram).subspan(1), id);
}

std::optional<PacketCipher> agree_link(Side side, const KeyPair& own, const Key& other, const Token& salt) {
    Key padded{};
    std::copy(salt.begin(), salt.end(), padded.begin());
    return PacketCipher::agree(side, own, other, padded);
}

}  // namespace instep::net::relay
