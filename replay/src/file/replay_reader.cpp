#include "file/replay_reader.hpp"

#include <instep/replay/hash.hpp>
#include <instep/replay/text.hpp>

#include "model/field_order.hpp"

namespace instep::detail {

ReplayReader::ReplayReader(ChunkReader chunks, FileHeader header)
    : chunks_(std::move(chunks)),
      header_(std::move(header)),
      cursor_{.tick = header_.tick,
              .coder = StreamCoder(header_.settings.seats, header_.identity.input_bytes)} {}

Result<ReplayReader> ReplayReader::open(const Source& source, ProgressCallback progress) {
    auto chunks = open_as(source, FileKind::replay);
    if (!chunks) {
        return chunks.error();
    }
    std::string state_layout;
    auto header = read_header(*chunks, &state_layout);
    if (!header) {
        return header.error();
    }
    if (const Status status = expect_chunk(*chunks, chunks->next_offset(), ChunkType::keyframe); !status) {
        return status.error();
    }
    ReplayReader reader(std::move(*chunks), std::move(*header));
    if (reader.take_keyframe(reader.tick()) != Entry::keyframe) {
        return Error{reader.damage().message};
    }
    reader.state_layout_ = std::move(state_layout);
    reader.progress_ = std::move(progress);
    return reader;
}

ReplayReader::Entry ReplayReader::next() {
    while (!in_records_ || cursor_.position == chunks_.payload().size()) {
        if (in_records_) {
            cursor_.offset = chunks_.next_offset();
            cursor_.position = 0;
            in_records_ = false;
        }
        if (progress_ && !progress_({cursor_.offset, chunks_.size(), cursor_.tick})) {
            return Entry::stopped;
        }
        const ChunkReader::Outcome outcome = chunks_.read(cursor_.offset);
        if (outcome != ChunkReader::Outcome::chunk) {
            return outcome == ChunkReader::Outcome::cut ? Entry::cut : damaged(chunks_.problem());
        }
        if (chunks_.type() == ChunkType::keyframe) {
            return take_keyframe(cursor_.tick);
        }
        if (chunks_.type() == ChunkType::end) {
            return take_ending();
        }
        if (chunks_.type() != ChunkType::records || cursor_.position > chunks_.payload().size()) {
            return damaged("a chunk of type " + std::to_string(static_cast<int>(chunks_.type())) +
                           " is out of place");
        }
        in_records_ = true;
    }
    return next_record();
}

ReplayReader::Entry ReplayReader::next_record() {
    constexpr std::size_t hash_size = sizeof(cursor_.hash);
    const ByteView bytes = chunks_.payload().subspan(cursor_.position);
    const StreamCoder::Decoded decoded = cursor_.coder.decode(bytes, record_);
    if (decoded.outcome == StreamCoder::Outcome::malformed) {
        return damaged(decoded.problem);
    }
    if (decoded.outcome == StreamCoder::Outcome::incomplete ||
        (record_.is_tick && bytes.size() - decoded.size < hash_size)) {
        return damaged("a record runs past the end of its chunk");
    }
    if (record_.is_tick && cursor_.tick == UINT32_MAX) {
        return damaged("the tick number passes its limit");
    }
    cursor_.position += decoded.size;
    if (record_.is_tick) {
        cursor_.hash = Reader(bytes.subspan(decoded.size)).word<std::uint32_t>();
        cursor_.position += hash_size;
        ++cursor_.tick;
    }
    return Entry::record;
}

ReplayReader::Entry ReplayReader::take_keyframe(std::uint32_t expected_tick) {
    Keyframe keyframe{.place = {.offset = chunks_.offset()},
                      .chunk_bytes = chunks_.next_offset() - chunks_.offset()};
    Reader reader(chunks_.payload());
    reader("tick", keyframe.place.tick);
    reader("replaces", keyframe.place.replaces);
    reader("hash", keyframe.hash);
    keyframe.snapshot = reader.raw(reader.count(max_snapshot_bytes));
    if (!reader.ok()) {
        return damaged("a keyframe is malformed: " + reader.message());
    }
    if (keyframe.place.tick != expected_tick) {
        return damaged("a keyframe is of tick " + std::to_string(keyframe.place.tick) + ", not " +
                       std::to_string(expected_tick));
    }
    keyframe_ = keyframe;
    cursor_.offset = chunks_.next_offset();
    cursor_.position = 0;
    cursor_.tick = keyframe.place.tick;
    cursor_.hash = short_hash(keyframe.hash);
    cursor_.coder.reset();
    return Entry::keyframe;
}

ReplayReader::Entry ReplayReader::take_ending() {
    const Result<Ending> ending = parse_ending(chunks_);
    if (!ending) {
        return damaged(ending.error().message);
    }
    if (ending->last_tick != cursor_.tick) {
        return damaged("the ending gives the last tick as " + std::to_string(ending->last_tick));
    }
    merge_metadata(*ending);
    return Entry::end;
}

bool ReplayReader::jump(const IndexEntry& entry) {
    in_records_ = false;
    return chunks_.read(entry.offset) == ChunkReader::Outcome::chunk &&
           chunks_.type() == ChunkType::keyframe && take_keyframe(entry.tick) == Entry::keyframe;
}

void ReplayReader::restore(const Cursor& cursor) {
    cursor_ = cursor;
    in_records_ = false;
}

std::optional<Ending> ReplayReader::find_ending() {
    in_records_ = false;
    const std::uint64_t offset = chunks_.end_chunk_offset();
    if (offset == 0 || !expect_chunk(chunks_, offset, ChunkType::end)) {
        return std::nullopt;
    }
    Result<Ending> ending = parse_ending(chunks_);
    if (!ending || ending->last_tick < header_.tick) {
        return std::nullopt;
    }
    merge_metadata(*ending);
    return std::move(*ending);
}

void ReplayReader::merge_metadata(const Ending& ending) {
    for (const auto& [key, value] : ending.metadata) {
        header_.metadata[key] = value;
    }
}

ReplayReader::Entry ReplayReader::damaged(const std::string& problem) {
    damage_.offset = chunks_.offset();
    damage_.message = chunks_.name() + " is damaged at byte " + std::to_string(damage_.offset) +
                      ", after tick " + std::to_string(cursor_.tick) + ": " + problem;
    return Entry::damaged;
}

Error ReplayReader::error(Entry entry) const {
    if (entry == Entry::stopped) {
        return {"reading " + chunks_.name() + " was stopped at tick " + std::to_string(cursor_.tick)};
    }
    return {damage_.message};
}

Status ReplayReader::check_game(const Identity& local, const Simulation& game) const {
    if (Status status = check_file_game(chunks_.name(), header_.identity, local); !status) {
        return status;
    }
    if (const auto moved = find_moved_field(state_layout_, SimulationAccess::state_layout(game))) {
        return Error{chunks_.name() +
                     " does not suit this program: the game's fields have changed since it " +
                     "was recorded: " + printable(*moved) + " has moved"};
    }
    return {};
}

Status ReplayReader::load_keyframe(Simulation& state) const {
    Status status = state.load(keyframe_.snapshot);
    if (!status) {
        return Error{chunks_.name() + ": the state of tick " + std::to_string(keyframe_.place.tick) +
                     ", at byte " + std::to_string(keyframe_.place.offset) +
                     ", does not load: " + printable(status.error().message, 1000)};
    }
    return status;
}

}  // namespace instep::detail
