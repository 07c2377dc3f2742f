#pragma once

#include "base/lists.hpp"
#include "jobs/spin_wait.hpp"

#include <instep/core/job_system.hpp>

#include <algorithm>
#include <atomic>
#include <span>
#include <utility>
#include <vector>

// Parallel loops. A loop is cut into chunks of neighbouring items. Each worker has a share of the chunks, the
// same in every loop of that length, so that it finds its items in its cache. Once done, it steals from
// others.
//
// Results must not depend on how a loop is cut, or on who runs a chunk when. So a chunk writes only what
// belongs to its own items, and reads nothing that another chunk writes. What it would add to a list goes
// into a part of its own, and the stage then commits the parts in order.
namespace instep::physics {

/// The output of one chunk.
template <class Content>
struct alignas(false_sharing_range) Part : Content {};

/// The threads of one world's steps. Its loops do not nest.
class Workers {
public:
    /// Cuts even the shortest loop. It is for tests, whose worlds are small.
    bool cut_finely = false;

    /// Null for the calling thread alone.
    void use(JobSystem* jobs);

    /// Calls `body(range)` for chunks that cover `count` items. `grain` is the fewest items that are worth a
    /// chunk: about two microseconds of work inside `together`, and ten outside.
    template <class Body>
    void for_each(std::size_t count, std::size_t grain, const Body& body) {
        run(count, chunks_for(count, grain), [&](std::uint32_t /*chunk*/, Range range) { body(range); });
    }

    /// The same with `body(range, part)`. Returns the parts, in the order of their chunks. A part still has
    /// what an earlier loop left in it.
    template <class Content, class Body>
    std::span<Part<Content>> for_each(std::size_t count, std::size_t grain, std::vector<Part<Content>>& parts,
                                      const Body& body) {
        const std::uint32_t chunks = chunks_for(count, grain);
        parts.resize(std::max<std::size_t>(parts.size(), chunks));
        run(count, chunks, [&](std::uint32_t chunk, Range range) { body(range, parts[chunk]); });
        return {parts.data(), chunks};
    }

    /// Calls `lead()` on some thread, while the others stand by for its loops. Each loop then costs a
    /// fraction of a microsecond and no call of the job system. Unless `count` items are worth two chunks, it
    /// just calls it.
    template <class Lead>
    void together(std::size_t count, std::size_t grain, const Lead& lead) {
        if (chunks_for(count, grain) > 1) {
            run_together(std::cref(lead));
        } else {
            const std::uint32_t threads = std::exchange(threads_, 1);
            lead();
            threads_ = threads;
        }
    }

private:
    /// More chunks balance the load better, but each costs an atomic operation.
    static constexpr std::uint32_t chunks_per_thread = 8;

    struct Loop {
        void (*call)(const void* body, std::uint32_t chunk, Range range);
        const void* body;
        std::uint32_t count;
        std::uint32_t chunks;
    };

    /// A worker's chunks that nobody has taken: the first in the low half, and the end in the high one. The
    /// loop lies beside them, so that one cache line brings both.
    struct alignas(false_sharing_range) Share {
        std::atomic<std::uint32_t> chunks = 0;
        Loop loop{};
    };

    [[nodiscard]] std::uint32_t chunks_for(std::size_t count, std::size_t grain) const {
        if (threads_ == 1) {
            return count > 0 ? 1 : 0;
        }
        const std::size_t worth = cut_finely ? count : (count + grain / 2) / grain;
        const auto chunks = static_cast<std::uint32_t>(std::min<std::size_t>(
            std::max<std::size_t>(worth, count > 0 ? 1 : 0), threads_ * chunks_per_thread));
        return chunks < threads_ ? chunks : chunks - chunks % threads_;
    }

    template <class Body>
    void run(std::size_t count, std::uint32_t chunks, const Body& body) {
        const auto call = [](const void* erased, std::uint32_t chunk, Range range) {
            (*static_cast<const Body*>(erased))(chunk, range);
        };
        const Loop loop{call, &body, static_cast<std::uint32_t>(count), chunks};
        if (chunks > 1) {
            run_loop(loop);
        } else if (chunks == 1) {
            call(&body, 0, {0, loop.count});
        }
    }

    void run_loop(const Loop& loop);
    void run_together(const std::function<void()>& lead);
    void stand_by(std::uint32_t worker);
    /// Runs chunks until none is left to take, and returns how many.
    std::uint32_t work(std::uint32_t worker);

    JobSystem* jobs_ = nullptr;
    std::uint32_t threads_ = 1;
    std::vector<Share> shares_;

    /// Inside `together`: the worker that leads, and whether it has done.
    static constexpr std::uint32_t nobody = ~0U;
    struct Team {
        alignas(false_sharing_range) std::atomic<std::uint32_t> leader = nobody;
        std::atomic<bool> dismissed = false;
        /// How many chunks of the present loop the others have done.
        alignas(false_sharing_range) std::atomic<std::uint32_t> done = 0;
    };
    Team* team_ = nullptr;
};

}  // namespace instep::physics
