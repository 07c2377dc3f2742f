#pragma once

#include <algorithm>

#include "net/proxy.hpp"

namespace instep::test {

/// Sets the bytes from `position` on, growing or cutting the target as `mode` says.
inline void splice(Bytes& target, std::size_t position, unsigned mode, const Bytes& bytes) {
    position %= target.size() + 1;
    const auto place = target.begin() + static_cast<std::ptrdiff_t>(position);
    if (mode == 0) {
        std::copy_n(bytes.begin(), std::min(bytes.size(), target.size() - position), place);
    } else if (mode == 1) {
        target.insert(place, bytes.begin(), bytes.end());
    } else {
        target.resize(mode == 2 ? position : 0);
        target.insert(target.end(), bytes.begin(), bytes.end());
    }
}

/// What a step of a script tampers with.
enum class Layer : std::uint8_t { payload, note, datagram, extra_frame, frame };

/// The first byte of a step. `mode` is that of `splice` or, for an extra frame, its stream and kind.
inline std::uint8_t step_code(Layer layer, unsigned mode, bool to_client) {
    return static_cast<std::uint8_t>(static_cast<unsigned>(layer) << 3U | mode << 1U | (to_client ? 1U : 0U));
}

/// Does one step of a script: its code, a position, a length of two bytes, and the bytes.
inline void tamper(ProxiedMatch& match, Reader& script) {
    const unsigned code = script.word<std::uint8_t>();
    const std::size_t position = script.word<std::uint8_t>();
    const std::size_t length = script.word<std::uint16_t>();
    const ByteView view = script.raw(std::min(length, script.remaining()));
    const Bytes bytes(view.begin(), view.end());
    ProxyEnd& end = (code & 1U) != 0 ? match.to_client : match.to_host;
    const unsigned mode = code >> 1U & 3U;
    const auto edit = [=](Bytes& target) { splice(target, position, mode, bytes); };
    const auto layer = static_cast<Layer>((code >> 3U) % 6);
    if (layer == Layer::payload) {
        end.transport.edit = edit;
    } else if (layer == Layer::note) {
        end.edit_note = edit;
    } else if (layer == Layer::datagram) {
        end.transport.send(end.id, ByteView(bytes).first(std::min(bytes.size(), max_packet_bytes)));
    } else if (layer == Layer::extra_frame && end.connection) {
        end.connection->send(mode < 2 ? net::StreamId::main : net::StreamId::side,
                             mode % 2 == 0 ? net::FrameKind::message : net::FrameKind::entry, bytes);
    } else {
        end.edit_frame = edit;
    }
}

/// The host leaves the room to a player that has missed its last ticks, or to the one behind the proxy.
inline void migrate(ProxiedMatch& match, int frame, bool to_honest) {
    if (frame == 17 && to_honest) {
        match.cut_off_honest();
    } else if (frame == 22) {
        match.host.leave();
    } else if (frame == 28) {
        match.change_host();
    }
}

/// Plays a session that uses every message, while `input` tampers with one client's traffic behind the seal.
/// Returns false if that did the other client any harm. A script is a byte that picks the options, and then
/// steps, each after a byte that counts the frames to wait. `before_frame` sees the match and the number of
/// each frame.
inline bool survives_tampering(ByteView input,
                               const std::function<void(ProxiedMatch&, int)>& before_frame = {}) {
    Reader script(input);
    const unsigned variant = script.word<std::uint8_t>();
    const HostOptions options{.match = {.seats = 3, .last_tick = 30},
                              .rollback = (variant & 1U) != 0 ? 4U : 0U,
                              .repeat_late_inputs = (variant & 2U) != 0,
                              .players_may_pause = true,
                              .timeout = min_timeout,
                              .report_snapshot_bytes = (variant & 4U) != 0 ? 0 : max_snapshot_bytes};
    const auto glitch = [](Tally& game, std::uint32_t tick) { game.glitch += tick == 6 ? 1 : 0; };
    const bool in_room = (variant & 8U) != 0;
    const bool stays_honest = (variant & 16U) == 0;
    const Successor successor = stays_honest ? Successor::honest : Successor::proxied;
    ProxiedMatch match(options, {.game_options = {.after_tick = glitch}},
                       in_room ? successor : Successor::none);
    std::size_t wait = script.word<std::uint8_t>();
    for (int frame = 0; frame < 128; ++frame) {
        if (before_frame) {
            before_frame(match, frame);
        }
        for (; wait == 0 && script.remaining() != 0; wait = script.word<std::uint8_t>() % 32) {
            tamper(match, script);
        }
        wait -= std::min<std::size_t>(wait, 1);
        const int seat = match.proxied.local_seats().empty() ? 0 : match.proxied.local_seats().front();
        if (frame % 8 == 0) {
            match.proxied.submit(seat, {1, {2, 3}});
            match.proxied.send_message("hello");
            match.proxied.set_ready(frame % 16 == 0);
            match.proxied.set_profile(seat, {"name"});
            match.host.send_message("welcome");
            match.host.set_input_delay(seat, 3);
            static_cast<void>(frame == 32 ? match.proxied.pause() : match.host.resume());
            static_cast<void>(frame > 64 ? match.host.start() : match.host.set_speed(110));
        }
        if (in_room) {
            migrate(match, frame, stays_honest);
        }
        if (frame == 112) {
            match.proxied.close();
        }
        match.run(1);
    }
    // A new host sees the other's desyncs, and a tampered one may do as it likes.
    if (in_room) {
        return match.host.status() && (!stays_honest || !match.honest.close_reason());
    }
    const bool desynced =
        std::any_of(match.honest_events.begin(), match.honest_events.end(),
                    [](const SessionEvent& event) { return event.kind == SessionEvent::Kind::desync; });
    return !desynced && !match.host.close_reason() && !match.honest.close_reason();
}

}  // namespace instep::test
