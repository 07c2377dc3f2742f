#include "jobs/workers.hpp"

#include <optional>

namespace instep::physics {
namespace {

constexpr int half_bits = 16;

std::uint32_t first_of(std::uint32_t chunks) {
    return chunks & ((1U << half_bits) - 1);
}

bool has_chunk(std::uint32_t chunks) {
    return first_of(chunks) < chunks >> half_bits;
}

/// An owner takes from the front and a thief from the back, so that each works on neighbouring chunks.
std::optional<std::uint32_t> take_chunk(std::atomic<std::uint32_t>& share, bool is_owner) {
    for (std::uint32_t chunks = share.load(std::memory_order_relaxed); has_chunk(chunks);) {
        if (share.compare_exchange_weak(chunks, is_owner ? chunks + 1 : chunks - (1U << half_bits),
                                        std::memory_order_acquire, std::memory_order_relaxed)) {
            return is_owner ? first_of(chunks) : (chunks >> half_bits) - 1;
        }
    }
    return std::nullopt;
}

}  // namespace

void Workers::use(JobSystem* jobs) {
    jobs_ = jobs;
    threads_ = jobs == nullptr ? 1 : std::clamp<std::uint32_t>(jobs->thread_count(), 1, limits::max_threads);
    if (threads_ > 1 && shares_.size() < threads_) {
        shares_ = std::vector<Share>(threads_);
    }
}

/// A share's loop is read only by one who holds a chunk of it, and the loop cannot end before that is done.
std::uint32_t Workers::work(std::uint32_t worker) {
    const auto threads = static_cast<std::uint32_t>(shares_.size());
    std::uint32_t done = 0;
    for (std::uint32_t turn = 0; turn < threads; ++turn) {
        Share& share = shares_[worker + turn < threads ? worker + turn : worker + turn - threads];
        while (const std::optional<std::uint32_t> chunk = take_chunk(share.chunks, turn == 0)) {
            const Loop& loop = share.loop;
            const auto start = [&](std::uint64_t index) {
                return static_cast<std::uint32_t>(index * loop.count / loop.chunks);
            };
            loop.call(loop.body, *chunk, {start(*chunk), start(*chunk + 1)});
            ++done;
        }
    }
    return done;
}

void Workers::run_loop(const Loop& loop) {
    const std::uint32_t sharers = std::min(threads_, loop.chunks);
    for (std::uint32_t worker = sharers; worker-- > 0;) {
        const std::uint32_t first = worker * loop.chunks / sharers;
        const std::uint32_t end = (worker + 1) * loop.chunks / sharers;
        shares_[worker].loop = loop;
        shares_[worker].chunks.store(first | end << half_bits, std::memory_order_release);
    }
    if (team_ == nullptr) {
        jobs_->run(sharers, [this](std::uint32_t worker) { work(worker); });
        return;
    }
    const std::uint32_t others = loop.chunks - work(team_->leader.load(std::memory_order_relaxed));
    for (SpinWait wait; team_->done.load(std::memory_order_acquire) != others;) {
        wait.pause();
    }
    team_->done.store(0, std::memory_order_relaxed);
}

/// Whichever job begins first leads, and can do all the work alone. So no schedule leaves a job waiting for
/// one that has not begun.
void Workers::run_together(const std::function<void()>& lead) {
    Team team;
    team_ = &team;
    jobs_->run(threads_, [this, &lead](std::uint32_t worker) {
        if (std::uint32_t leader = nobody; team_->leader.compare_exchange_strong(leader, worker)) {
            lead();
            team_->dismissed.store(true, std::memory_order_release);
        } else {
            stand_by(worker);
        }
    });
    team_ = nullptr;
}

void Workers::stand_by(std::uint32_t worker) {
    Team& team = *team_;
    const Share& share = shares_[worker];
    for (SpinWait wait; !team.dismissed.load(std::memory_order_acquire);) {
        if (has_chunk(share.chunks.load(std::memory_order_relaxed))) {
            team.done.fetch_add(work(worker), std::memory_order_release);
            wait = {};
        } else {
            wait.pause();
        }
    }
}

}  // namespace instep::physics
