#pragma once

#include <atomic>
#include <memory>

namespace instep::physics {

/// Copy on write: the block, to be changed. It is copied first if another pointer shares it, and made if
/// there is none.
template <class Block>
Block& unshare(std::shared_ptr<Block>& block) {
    if (block.use_count() == 1) {
        // Another thread's copy may only just have let go of it.
        std::atomic_thread_fence(std::memory_order_acquire);
    } else {
        block = block ? std::make_shared<Block>(*block) : std::make_shared<Block>();
    }
    return *block;
}

}  // namespace instep::physics
