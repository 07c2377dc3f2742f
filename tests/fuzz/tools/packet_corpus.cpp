// Writes the corpus of fuzz_packet from the traffic of real matches. Each file puts one real message, entry,
// note or packet back at the moment at which it was sent, so that mutations start from what the parsers
// accept.

#include <cstdio>
#include <map>

#include <instep/replay/file.hpp>

#include "net/fuzzing.hpp"

namespace instep::test {
namespace {

using Corpus = std::map<std::string, Bytes>;

std::string message_name(std::uint8_t variant, net::StreamId stream, std::uint8_t type) {
    std::string name = "message-" + std::to_string(type);
    if (variant == 6 && stream == net::StreamId::side) {
        name += "-large";
    } else if (variant >= 8 && stream == net::StreamId::main) {
        name.append("-room").append(std::to_string(variant));
    }
    return name;
}

/// Keeps the first of each kind that a match under these options sends.
void record_match(std::uint8_t variant, Corpus& corpus) {
    survives_tampering(Bytes{variant}, [&](ProxiedMatch& match, int frame) {
        for (const bool to_client : {false, true}) {
            const auto keep = [=, &corpus](const std::string& kind, Layer layer, unsigned mode,
                                           const Bytes& bytes) {
                Bytes script =
                    to_bytes(std::pair(std::array<std::uint8_t, 4>{variant, static_cast<std::uint8_t>(frame),
                                                                   step_code(layer, mode, to_client), 0},
                                       static_cast<std::uint16_t>(bytes.size())));
                script.insert(script.end(), bytes.begin(), bytes.end());
                corpus.try_emplace(std::string(to_client ? "down-" : "up-").append(kind), std::move(script));
            };
            constexpr unsigned replace = 3;
            ProxyEnd& end = to_client ? match.to_client : match.to_host;
            end.transport.observe = [=](const Bytes& payload) {
                keep("packet-" + std::to_string(payload[0]), Layer::payload, replace, payload);
            };
            end.observe_note = [=](const Bytes& note) {
                keep("note-" + std::to_string(note.size()), Layer::note, replace, note);
            };
            end.observe_frame = [=](net::StreamId stream, net::FrameKind kind, const Bytes& bytes) {
                const bool is_entry = kind == net::FrameKind::entry;
                const std::string name = is_entry ? "entry-" + std::to_string(bytes.size())
                                                  : message_name(variant, stream, bytes[0]);
                keep(name, Layer::extra_frame,
                     (stream == net::StreamId::main ? 0U : 2U) + (is_entry ? 1U : 0U), bytes);
                keep(name + "-in-place", Layer::frame, replace, bytes);
            };
        }
    });
}

}  // namespace
}  // namespace instep::test

int main(int argc, char** argv) {
    if (argc != 2) {
        std::fputs("usage: instep_packet_corpus FOLDER\n", stderr);
        return 2;
    }
    instep::test::Corpus corpus;
    for (const std::uint8_t variant : instep::Bytes{1, 6, 9, 25}) {
        instep::test::record_match(variant, corpus);
    }
    for (const auto& [name, script] : corpus) {
        const std::filesystem::path path = std::filesystem::path(argv[1]) / name;
        if (const instep::Status written = instep::write_file(path, script, instep::IfExists::overwrite);
            !written) {
            std::fprintf(stderr, "%s\n", written.error().message.c_str());
            return 1;
        }
    }
    std::printf("%zu files\n", corpus.size());
}
