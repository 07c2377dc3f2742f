#include <instep/replay/player.hpp>

#include <algorithm>

#include <instep/replay/hash.hpp>

#include "file/replay_reader.hpp"
#include "playback/checkpoints.hpp"
#include "playback/replay_game.hpp"

namespace instep {

class ReplayPlayer::Implementation {
    using Entry = detail::ReplayReader::Entry;
    friend class ReplayPlayer;

public:
    Implementation(detail::ReplayReader reader, detail::ReplayGame game, PlayerOptions options)
        : reader_(std::move(reader)),
          options_(std::move(options)),
          state_(std::move(game.simulation)),
          used_embedded_context_(game.used_embedded_context),
          changed_assets_(std::move(game.changed_assets)),
          checkpoints_(options_.checkpoint_bytes) {}

    Status start() {
        if (Status status = reader_.load_keyframe(*state_); !status) {
            return status;
        }
        check_hash();
        const detail::ReplayReader::Cursor beginning = reader_.cursor();
        first_keyframe_ = reader_.keyframe().place;
        Status status;
        if (auto ending = reader_.find_ending()) {
            index_ = std::move(ending->index);
            last_tick_ = ending->last_tick;
            complete_ = true;
        } else {
            status = build_index();
        }
        reader_.restore(beginning);
        return status;
    }

    Result<bool> step(bool with_details) {
        notices_.clear();
        effects_.clear();
        for (;;) {
            const Entry entry = reader_.next();
            if (entry == Entry::end || entry == Entry::cut) {
                return false;
            }
            if (entry == Entry::damaged || entry == Entry::stopped) {
                return reader_.error(entry);
            }
            if (entry == Entry::keyframe) {
                if (const Status status = take_replacement(); !status) {
                    return status.error();
                }
            } else if (reader_.record().is_tick) {
                break;
            } else if (with_details && notices_.size() < max_record_events) {
                notices_.insert(notices_.end(), reader_.record().events.begin(),
                                reader_.record().events.end());
            }
        }
        if (with_details) {
            record_ = reader_.record();
        }
        state_->tick(reader_.tick(), reader_.record(), with_details ? &effects_ : nullptr);
        check_hash();
        checkpoints_.offer(reader_.cursor(), *state_);
        return true;
    }

    Status seek(std::uint32_t tick) {
        const std::uint32_t target = std::clamp(tick, reader_.header().tick, last_tick_);
        record_ = {};
        notices_.clear();
        effects_.clear();
        if (Status status = restore_nearest(target); !status) {
            return status;
        }
        reader_.set_progress(options_.progress);
        Result<bool> stepped = true;
        while (reader_.tick() < target && stepped && *stepped) {
            stepped = step(false);
        }
        reader_.set_progress({});
        return stepped ? Status() : stepped.error();
    }

private:
    /// A file without its ending has no index, so it is read through once.
    Status build_index() {
        detail::KeyframeIndex index;
        reader_.set_progress(options_.progress);
        Entry entry = reader_.next();
        for (; entry == Entry::record || entry == Entry::keyframe; entry = reader_.next()) {
            if (entry == Entry::keyframe) {
                index.add(reader_.keyframe().place);
            }
        }
        reader_.set_progress({});
        index_ = index.entries();
        last_tick_ = reader_.tick();
        return entry == Entry::stopped ? reader_.error(entry) : Status();
    }

    void check_hash() {
        if (options_.check_hashes && short_hash(state_->hash()) != reader_.hash()) {
            first_mismatch_ = std::min(first_mismatch_.value_or(UINT32_MAX), reader_.tick());
        }
    }

    Status take_replacement() {
        if (!reader_.keyframe().place.replaces) {
            return {};
        }
        Status status = reader_.load_keyframe(*state_);
        if (!status) {
            // Stays before the keyframe, so that the next step fails alike.
            detail::ReplayReader::Cursor cursor = reader_.cursor();
            cursor.offset = reader_.keyframe().place.offset;
            reader_.restore(cursor);
        }
        return status;
    }

    Status go_to_keyframe(const detail::IndexEntry& entry) {
        const detail::ReplayReader::Cursor before = reader_.cursor();
        Status status = reader_.jump(entry) ? reader_.load_keyframe(*state_)
                                            : Error{"the file changed while it was open"};
        if (!status) {
            reader_.restore(before);
        }
        return status;
    }

    /// Moves to the latest known state at or before the target: the present one, a checkpoint or a keyframe.
    Status restore_nearest(std::uint32_t target) {
        const std::int64_t present = reader_.tick() <= target ? std::int64_t{reader_.tick()} : -1;
        const auto* checkpoint = checkpoints_.latest_at(target);
        const std::int64_t in_memory =
            std::max(present, checkpoint != nullptr ? std::int64_t{checkpoint->cursor.tick} : -1);
        // Damage spoils few keyframes, so a file in which many fail is not worth searching.
        int attempts_left = 8;
        for (auto entry = index_.rbegin(); entry != index_.rend() && attempts_left > 0; ++entry) {
            // A replacing keyframe takes effect after its tick has been shown. So that a seek shows what
            // stepping would, one on the target tick itself is not used.
            const bool early_enough = entry->tick < target || (entry->tick == target && !entry->replaces);
            if (early_enough && entry->tick > in_memory && entry->tick > first_keyframe_.tick) {
                if (go_to_keyframe(*entry)) {
                    return {};
                }
                --attempts_left;
            }
        }
        if (in_memory < 0) {
            return go_to_keyframe(first_keyframe_);
        }
        if (checkpoint != nullptr && in_memory > present) {
            state_->assign(*checkpoint->state);
            reader_.restore(checkpoint->cursor);
        }
        return {};
    }

    detail::ReplayReader reader_;
    PlayerOptions options_;
    std::unique_ptr<Simulation> state_;
    bool used_embedded_context_;
    std::vector<std::string> changed_assets_;
    detail::Checkpoints checkpoints_;
    detail::IndexEntry first_keyframe_;
    std::vector<detail::IndexEntry> index_;
    std::uint32_t last_tick_ = 0;
    bool complete_ = false;
    Status status_;
    std::optional<std::uint32_t> first_mismatch_;
    Record record_;
    std::vector<StreamEvent> notices_;
    std::vector<EmittedEffect> effects_;
};

Result<ReplayPlayer> ReplayPlayer::open(const Source& source, const Simulation& game, PlayerOptions options) {
    auto reader = detail::ReplayReader::open(source);
    if (!reader) {
        return reader.error();
    }
    auto played = detail::game_for_replay(source, *reader, game, options.use_embedded_context);
    if (!played) {
        return played.error();
    }
    auto implementation =
        std::make_unique<Implementation>(std::move(*reader), std::move(*played), std::move(options));
    if (const Status status = implementation->start(); !status) {
        return status.error();
    }
    return ReplayPlayer(std::move(implementation));
}

ReplayPlayer::ReplayPlayer(std::unique_ptr<Implementation> implementation)
    : implementation_(std::move(implementation)) {}
ReplayPlayer::ReplayPlayer(ReplayPlayer&& other) noexcept = default;
ReplayPlayer& ReplayPlayer::operator=(ReplayPlayer&& other) noexcept = default;
ReplayPlayer::~ReplayPlayer() = default;

bool ReplayPlayer::advance() {
    const Result<bool> moved = implementation_->step(true);
    implementation_->status_ = moved.ok() ? Status() : moved.error();
    return moved.ok() && *moved;
}

const Status& ReplayPlayer::status() const {
    return implementation_->status_;
}

Status ReplayPlayer::seek(std::uint32_t tick) {
    implementation_->status_ = implementation_->seek(tick);
    return implementation_->status_;
}

const FileHeader& ReplayPlayer::header() const {
    return implementation_->reader_.header();
}

std::uint32_t ReplayPlayer::first_tick() const {
    return header().tick;
}

std::uint32_t ReplayPlayer::last_tick() const {
    return implementation_->last_tick_;
}

bool ReplayPlayer::complete() const {
    return implementation_->complete_;
}

std::uint32_t ReplayPlayer::tick() const {
    return implementation_->reader_.tick();
}

const Simulation& ReplayPlayer::state() const {
    return *implementation_->state_;
}

const Record& ReplayPlayer::record() const {
    return implementation_->record_;
}

std::span<const StreamEvent> ReplayPlayer::notices() const {
    return implementation_->notices_;
}

std::span<const EmittedEffect> ReplayPlayer::effects() const {
    return implementation_->effects_;
}

std::optional<std::uint32_t> ReplayPlayer::first_mismatch() const {
    return implementation_->first_mismatch_;
}

bool ReplayPlayer::used_embedded_context() const {
    return implementation_->used_embedded_context_;
}

const std::vector<std::string>& ReplayPlayer::changed_assets() const {
    return implementation_->changed_assets_;
}

}  // namespace instep
