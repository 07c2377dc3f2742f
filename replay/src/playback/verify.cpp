#include <instep/replay/verify.hpp>

#include <utility>

#include <instep/replay/hash.hpp>
#include <instep/replay/text.hpp>

#include "playback/replay_game.hpp"

namespace instep {
namespace {

class Verifier {
    using Entry = detail::ReplayReader::Entry;

public:
    Verifier(detail::ReplayReader& reader, detail::ReplayGame game, const VerifyOptions& options)
        : reader_(&reader),
          state_(std::move(game.simulation)),
          recorded_(state_->clone()),
          expected_start_(options.expected_start),
          listing_{.max_fields = options.max_fields, .game_fields_first = true},
          result_{.used_embedded_context = game.used_embedded_context,
                  .changed_assets = std::move(game.changed_assets)} {}

    Result<Verification> run() {
        if (const Status status = reader_->load_keyframe(*state_); !status) {
            return status.error();
        }
        result_.tick = reader_->tick();
        result_.hash = state_->hash();
        if (result_.hash != reader_->keyframe().hash) {
            note_mismatch(result_.hash);
            return finish(Entry::keyframe);
        }
        result_.rejection = check_start();
        if (result_.rejection) {
            return finish(Entry::keyframe);
        }
        for (;;) {
            const Entry entry = reader_->next();
            if (entry == Entry::record) {
                take_record();
            } else if (entry != Entry::keyframe || !take_keyframe()) {
                return finish(entry);
            }
        }
    }

private:
    [[nodiscard]] std::optional<Rejection> check_start() const {
        if (expected_start_ == nullptr) {
            return std::nullopt;
        }
        if (reader_->tick() != 0) {
            return Rejection{"the replay begins in mid-match, on tick " + std::to_string(reader_->tick())};
        }
        // Bytes are compared, since a cheat could search for a state with the right hash.
        if (state_->save() == expected_start_->save()) {
            return std::nullopt;
        }
        Rejection rejection{"the first state is not the expected one"};
        if (auto fields = diff_states(*state_, *expected_start_, listing_); fields && fields->count != 0) {
            rejection.fields = std::move(*fields);
            rejection.message += "; recorded against expected:\n" + to_string(rejection.fields);
        }
        return rejection;
    }

    void note_mismatch(std::uint64_t simulated) {
        result_.mismatch = Mismatch{reader_->tick(), reader_->hash(), short_hash(simulated)};
    }

    void take_record() {
        if (!reader_->record().is_tick) {
            return;
        }
        state_->tick(reader_->tick(), reader_->record());
        // After a mismatch the simulation goes on only to reach a keyframe.
        if (result_.mismatch) {
            return;
        }
        const std::uint64_t hash = state_->hash();
        if (short_hash(hash) == reader_->hash()) {
            result_.tick = reader_->tick();
            result_.hash = hash;
        } else {
            note_mismatch(hash);
        }
    }

    /// Returns whether to go on.
    bool take_keyframe() {
        const detail::ReplayReader::Keyframe& keyframe = reader_->keyframe();
        if (const Status status = reader_->load_keyframe(*recorded_); !status) {
            if (!result_.mismatch) {
                result_.damage = Damage{keyframe.place.offset, status.error().message};
            }
            return false;
        }
        // Seeking starts from keyframes, so each must load to the state that it stands for.
        const std::uint64_t loaded_hash = recorded_->hash();
        if (!result_.mismatch && loaded_hash != keyframe.hash) {
            note_mismatch(loaded_hash);
        }
        if (keyframe.place.replaces) {
            if (result_.mismatch) {
                return false;
            }
            if (expected_start_ != nullptr) {
                result_.rejection =
                    Rejection{"the state is replaced after tick " + std::to_string(keyframe.place.tick) +
                              ", so what follows does not come from the inputs alone"};
                return false;
            }
            state_.swap(recorded_);
            result_.hash = keyframe.hash;
            ++result_.replacements;
            return true;
        }
        if (!result_.mismatch && result_.hash != keyframe.hash) {
            note_mismatch(result_.hash);
        }
        if (!result_.mismatch) {
            return true;
        }
        if (auto fields = diff_states(*recorded_, *state_, listing_)) {
            result_.mismatch->keyframe_tick = keyframe.place.tick;
            result_.mismatch->fields = std::move(*fields);
        }
        return false;
    }

    Result<Verification> finish(Entry entry) {
        if (entry == Entry::stopped) {
            return reader_->error(entry);
        }
        if (entry == Entry::damaged && !result_.mismatch) {
            result_.damage = reader_->damage();
        }
        result_.complete = entry == Entry::end && !result_.mismatch;
        result_.header = reader_->header();
        return std::move(result_);
    }

    detail::ReplayReader* reader_;
    std::unique_ptr<Simulation> state_;
    std::unique_ptr<Simulation> recorded_;
    const Simulation* expected_start_;
    DiffOptions listing_;
    Verification result_;
};

std::string mismatch_text(const Mismatch& mismatch, const FileHeader& header) {
    const std::string text = "tick " + std::to_string(mismatch.tick) +
                             " differs: the recorded hash ends in " +
                             hash_text(mismatch.recorded_hash).substr(8) + ", the simulated one in " +
                             hash_text(mismatch.simulated_hash).substr(8) + '\n';
    if (mismatch.tick == header.tick && !mismatch.keyframe_tick) {
        return text + "that is the first state: the game's fields have changed, or loading alters them";
    }
    if (!mismatch.keyframe_tick) {
        return text + "no keyframe follows from which to name the fields";
    }
    const std::string keyframe = "at the next keyframe, tick " + std::to_string(*mismatch.keyframe_tick);
    if (mismatch.fields.count == 0) {
        return text + keyframe + ", no field differs any more";
    }
    return text + keyframe + ", recorded against simulated:\n" + to_string(mismatch.fields);
}

std::string outcome_text(const Verification& verification) {
    if (verification.rejection) {
        return verification.rejection->message;
    }
    if (verification.mismatch) {
        return mismatch_text(*verification.mismatch, verification.header);
    }
    std::string text = "ticks " + std::to_string(verification.header.tick) + " to " +
                       std::to_string(verification.tick) + " verified, ending on hash " +
                       hash_text(verification.hash);
    if (verification.replacements != 0) {
        text +=
            "\nthe recording peer desynced; states replaced: " + std::to_string(verification.replacements);
    }
    if (verification.damage) {
        text.append("\n").append(verification.damage->message);
    } else if (!verification.complete) {
        text += "\nthe recording is cut short after that";
    }
    return text;
}

}  // namespace

Result<Verification> verify_replay(const Source& source, const Simulation& game,
                                   const VerifyOptions& options) {
    auto reader = detail::ReplayReader::open(source, options.progress);
    if (!reader) {
        return reader.error();
    }
    auto played = detail::game_for_replay(source, *reader, game, options.use_embedded_context);
    if (!played) {
        return played.error();
    }
    return Verifier(*reader, std::move(*played), options).run();
}

std::string to_string(const Verification& verification) {
    std::string text = outcome_text(verification);
    if (verification.used_embedded_context) {
        text += "\nsimulated with the replay's own context";
        std::string_view separator = ", which differs in ";
        for (const std::string& asset : verification.changed_assets) {
            text.append(std::exchange(separator, ", ")).append(in_quotes(asset));
        }
    }
    return text;
}

}  // namespace instep
