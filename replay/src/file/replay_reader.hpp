#pragma once

#include <optional>

#include "file/payloads.hpp"

namespace instep::detail {

/// Reads a replay's entries in order, without the game's code.
class ReplayReader {
public:
    enum class Entry : std::uint8_t { record, keyframe, end, cut, damaged, stopped };

    struct Keyframe {
        IndexEntry place;
        std::uint64_t hash = 0;
        /// Valid until the reader moves on.
        ByteView snapshot;
        std::uint64_t chunk_bytes = 0;
    };

    /// A place between two entries.
    struct Cursor {
        /// The chunk that holds the next entry, and how far into its payload that lies.
        std::uint64_t offset = 0;
        std::size_t position = 0;
        std::uint32_t tick = 0;
        /// The recorded hash of `tick`.
        std::uint32_t hash = 0;
        StreamCoder coder;
    };

    /// Reads the header and the first keyframe, which is then the present entry.
    static Result<ReplayReader> open(const Source& source, ProgressCallback progress = {});

    /// Moves on. From `end`, `cut` and `damaged` it moves no further. `stopped` means that the progress
    /// callback returned false.
    Entry next();

    /// Makes an indexed keyframe the present entry. If it is not sound, it gives false and stays in its
    /// place.
    bool jump(const IndexEntry& entry);

    [[nodiscard]] const Cursor& cursor() const { return cursor_; }
    void restore(const Cursor& cursor);

    /// The ending, found from the back of the file, if it is sound.
    std::optional<Ending> find_ending();

    void set_progress(ProgressCallback progress) { progress_ = std::move(progress); }

    /// Once the ending has been read, its metadata is merged in.
    [[nodiscard]] const FileHeader& header() const { return header_; }
    [[nodiscard]] std::uint32_t tick() const { return cursor_.tick; }
    [[nodiscard]] std::uint32_t hash() const { return cursor_.hash; }
    [[nodiscard]] const Record& record() const { return record_; }
    [[nodiscard]] const Keyframe& keyframe() const { return keyframe_; }
    [[nodiscard]] const Damage& damage() const { return damage_; }
    [[nodiscard]] std::uint64_t size() const { return chunks_.size(); }

    /// The error for `damaged` or `stopped`.
    [[nodiscard]] Error error(Entry entry) const;

    /// Checks that a program can play this replay: the same game and content, and no field of the state
    /// moved.
    [[nodiscard]] Status check_game(const Identity& local, const Simulation& game) const;

    /// Loads the present keyframe.
    Status load_keyframe(Simulation& state) const;

private:
    ReplayReader(ChunkReader chunks, FileHeader header);

    Entry next_record();
    Entry take_keyframe(std::uint32_t expected_tick);
    Entry take_ending();
    Entry damaged(const std::string& problem);
    void merge_metadata(const Ending& ending);

    ChunkReader chunks_;
    FileHeader header_;
    std::string state_layout_;
    ProgressCallback progress_;
    Cursor cursor_;
    /// The chunk reader holds the cursor's chunk, which is one of records.
    bool in_records_ = false;
    Record record_;
    Keyframe keyframe_;
    Damage damage_;
};

}  // namespace instep::detail
