#include "protocol/handshake.hpp"

#include <instep/core/fields.hpp>

namespace instep::net {
namespace {

// The bytes 0, 'I', 'S', 'T'. The first is even, which no sealed packet's is.
constexpr std::uint32_t handshake_magic = 0x54534900;

}  // namespace

Bytes encode_handshake(const HandshakePacket& packet) {
    Bytes bytes;
    VectorSink sink(bytes);
    Writer writer(sink);
    writer.word(handshake_magic);
    writer.word(packet.version);
    writer.value(packet.body);
    writer.flush();
    return bytes;
}

std::optional<HandshakePacket> decode_handshake(ByteView bytes) {
    Reader reader(bytes);
    if (reader.word<std::uint32_t>() != handshake_magic) {
        return std::nullopt;
    }
    HandshakePacket packet{.version = reader.word<std::uint16_t>()};
    if (packet.version == protocol_version) {
        reader.value(packet.body);
        reader.expect_end();
    }
    return reader.ok() ? std::optional(packet) : std::nullopt;
}

}  // namespace instep::net
