#include <instep/replay/recorder.hpp>

#include <algorithm>

#include <instep/replay/hash.hpp>

#include "file/context_chunk.hpp"
#include "file/payloads.hpp"

namespace instep {
namespace {

/// Records are written once this many bytes wait, however few ticks they are.
constexpr std::size_t max_waiting_bytes = std::size_t{1} << 16;
/// Keyframes take at most this many times the bytes of the rest of the file.
constexpr std::uint64_t keyframe_share = 2;
/// A short match has too few record bytes to pay for a last keyframe under that share. Verification needs it
/// to name the fields of a mismatch, so it is allowed while all keyframes fit this many bytes.
constexpr std::uint64_t last_keyframe_allowance = std::uint64_t{1} << 20;
/// What a keyframe takes besides its snapshot, at most.
constexpr std::uint64_t keyframe_overhead = 32;
constexpr std::uint32_t normal_speed = 100;

}  // namespace

class Recorder::Implementation {
public:
    Implementation(std::unique_ptr<Output> output, const RecorderOptions& options, std::size_t input_bytes)
        : output_(std::move(output)),
          coder_(options.settings.seats, input_bytes),
          tick_rate_(options.settings.tick_rate),
          keyframe_ticks_(std::uint64_t{options.keyframe_seconds} * options.settings.tick_rate),
          tick_(options.first_tick) {}

    Implementation(const Implementation&) = delete;
    Implementation& operator=(const Implementation&) = delete;
    ~Implementation() { flush(); }

    Status start(const FileHeader& header, const Simulation& state, bool embed_context) {
        keep_first_error(detail::add_header(chunks_, header, detail::SimulationAccess::state_layout(state)));
        if (const auto context = embed_context ? detail::capture_context(state) : std::nullopt) {
            keep_first_error(detail::add_context(chunks_, *context));
        }
        state.save(snapshot_);
        add_keyframe(state.hash(), false);
        return flush();
    }

    Status append(const Record& record, const Simulation& state, std::uint64_t hash) {
        if (!is_open()) {
            return closed_status();
        }
        const bool overflows = record.is_tick && tick_ == UINT32_MAX;
        const Status coded =
            overflows ? Error{"the tick number is at its limit"} : coder_.encode(record, records_);
        if (!coded) {
            flush();
            return keep_first_error(
                Error{"cannot record after tick " + std::to_string(tick_) + ": " + coded.error().message});
        }
        for (const StreamEvent& event : record.events) {
            speed_ = event.kind == StreamEvent::Kind::speed ? std::min(event.value, normal_speed) : speed_;
        }
        if (!record.is_tick) {
            return flush();
        }
        for (int shift = 0; shift < 32; shift += 8) {
            records_.push_back(static_cast<std::uint8_t>(short_hash(hash) >> shift));
        }
        ++tick_;
        if (++waiting_ticks_ < tick_rate_ * speed_ / normal_speed / 2 &&
            records_.size() < max_waiting_bytes) {
            return {};
        }
        close_records();
        // The size of the last snapshot stands in for this one's, to spare saving a state that has no room.
        if (keyframe_ticks_ != 0 && tick_ - keyframe_tick_ >= keyframe_ticks_ && has_room(2, 0)) {
            state.save(snapshot_);
            if (has_room(2, 0)) {
                add_keyframe(hash, false);
            }
        }
        return flush();
    }

    Status replace_state(const Simulation& replacement, const Simulation* discarded) {
        if (!is_open()) {
            return closed_status();
        }
        close_records();
        if (discarded != nullptr && !has_keyframe_of_tick()) {
            discarded->save(snapshot_);
            add_keyframe(discarded->hash(), false);
        }
        replacement.save(snapshot_);
        add_keyframe(replacement.hash(), true);
        return flush();
    }

    Status flush() {
        if (!is_open()) {
            return status_;
        }
        close_records();
        if (status_ && !chunks_.pending().empty() && keep_first_error(output_->write(chunks_.pending()))) {
            chunks_.clear();
            bytes_written_ = chunks_.offset();
        }
        return status_;
    }

    Status finish(const Simulation* last_state, const Metadata& metadata) {
        if (!is_open() || !flush()) {
            return status_;
        }
        // Refused before anything changes, so that the caller can finish without it.
        if (Status status = detail::check_metadata(metadata); !status) {
            return status;
        }
        if (last_state != nullptr && keyframe_ticks_ != 0 && !has_keyframe_of_tick()) {
            last_state->save(snapshot_);
            if (has_room(1, last_keyframe_allowance)) {
                add_keyframe(last_state->hash(), false);
            }
        }
        keep_first_error(detail::add_ending(chunks_, {tick_, metadata, index_.entries()}));
        flush();
        output_.reset();
        return status_;
    }

    [[nodiscard]] std::uint32_t tick() const { return tick_; }
    [[nodiscard]] std::uint64_t bytes_written() const { return bytes_written_; }
    [[nodiscard]] const Status& status() const { return status_; }

private:
    [[nodiscard]] bool is_open() const { return status_ && output_; }
    [[nodiscard]] Status closed_status() const {
        return status_ ? Error{"the recording is finished"} : status_;
    }
    [[nodiscard]] bool has_keyframe_of_tick() const { return keyframe_tick_ == tick_; }

    const Status& keep_first_error(Status status) {
        if (status_ && !status) {
            status_ = std::move(status);
        }
        return status_;
    }

    /// Whether this many keyframes of the snapshot's size fit. Asking for two keeps room for the last one.
    [[nodiscard]] bool has_room(std::uint64_t keyframes, std::uint64_t allowance) const {
        const std::uint64_t budget =
            std::max(keyframe_share * (chunks_.offset() - keyframe_bytes_), allowance);
        return snapshot_.size() <= max_snapshot_bytes &&
               keyframe_bytes_ + keyframes * (snapshot_.size() + keyframe_overhead) <= budget;
    }

    void close_records() {
        if (!records_.empty()) {
            keep_first_error(
                chunks_.add(detail::ChunkType::records, [&](Writer& writer) { writer.raw(records_); }));
        }
        records_.clear();
        waiting_ticks_ = 0;
    }

    void add_keyframe(std::uint64_t hash, bool replaces) {
        if (!keep_first_error(detail::check_snapshot_size(snapshot_.size()))) {
            return;
        }
        const std::uint64_t offset = chunks_.offset();
        keep_first_error(chunks_.add(detail::ChunkType::keyframe, [&](Writer& writer) {
            writer.value(tick_);
            writer.value(replaces);
            writer.value(hash);
            writer.value(snapshot_);
        }));
        index_.add({tick_, replaces, offset});
        keyframe_bytes_ += chunks_.offset() - offset;
        keyframe_tick_ = tick_;
        coder_.reset();
    }

    std::unique_ptr<Output> output_;
    detail::ChunkWriter chunks_{FileKind::replay};
    StreamCoder coder_;
    detail::KeyframeIndex index_;
    Status status_;
    std::uint32_t tick_rate_;
    /// In percent, counting a match that runs fast as one at normal speed.
    std::uint32_t speed_ = normal_speed;
    std::uint64_t keyframe_ticks_;
    std::uint32_t tick_;
    std::uint32_t waiting_ticks_ = 0;
    std::uint32_t keyframe_tick_ = 0;
    std::uint64_t keyframe_bytes_ = 0;
    std::uint64_t bytes_written_ = 0;
    Bytes records_;
    Bytes snapshot_;
};

Result<Recorder> Recorder::start(std::unique_ptr<Output> output, const Simulation& state,
                                 const RecorderOptions& options) {
    if (!output) {
        return Error{"a recording needs an output"};
    }
    const FileHeader header{.identity = state.identity(),
                            .settings = options.settings,
                            .tick = options.first_tick,
                            .build = build_description(),
                            .metadata = options.metadata};
    auto implementation =
        std::make_unique<Implementation>(std::move(output), options, header.identity.input_bytes);
    if (const Status status = implementation->start(header, state, options.embed_context); !status) {
        return status.error();
    }
    return Recorder(std::move(implementation));
}

Recorder::Recorder(std::unique_ptr<Implementation> implementation)
    : implementation_(std::move(implementation)) {}
Recorder::Recorder(Recorder&& other) noexcept = default;
Recorder& Recorder::operator=(Recorder&& other) noexcept = default;
Recorder::~Recorder() = default;

Status Recorder::append(const Record& record, const Simulation& state, std::uint64_t hash) {
    return implementation_->append(record, state, hash);
}

Status Recorder::append(const Record& record, const Simulation& state) {
    return implementation_->append(record, state, record.is_tick ? state.hash() : 0);
}

Status Recorder::replace_state(const Simulation& replacement, const Simulation* discarded) {
    return implementation_->replace_state(replacement, discarded);
}

Status Recorder::flush() {
    return implementation_->flush();
}

Status Recorder::finish(const Simulation* last_state, const Metadata& metadata) {
    return implementation_->finish(last_state, metadata);
}

std::uint32_t Recorder::tick() const {
    return implementation_->tick();
}

std::uint64_t Recorder::bytes_written() const {
    return implementation_->bytes_written();
}

const Status& Recorder::status() const {
    return implementation_->status();
}

}  // namespace instep
