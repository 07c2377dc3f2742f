#pragma once

#include <instep/core/fields.hpp>
#include <instep/replay/simulation.hpp>

namespace instep::net {

/// The bytes of a state or a file within a message. It may be as large as a snapshot, which a list may not.
struct Blob {
    Bytes bytes;
};

}  // namespace instep::net

template <>
struct instep::Codec<instep::net::Blob> {
    static void write(Writer& writer, const net::Blob& blob) { writer.value(blob.bytes); }
    static void read(Reader& reader, net::Blob& blob) {
        const ByteView bytes = reader.raw(reader.count(max_snapshot_bytes));
        blob.bytes.assign(bytes.begin(), bytes.end());
    }
    static void describe(Describer& describer, Label label, const net::Blob& blob) {
        describer(label, blob.bytes);
    }
};
