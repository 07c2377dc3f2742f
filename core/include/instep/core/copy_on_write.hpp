#pragma once
#include <instep/core/detail/push_macros.hpp>

#include <instep/core/fields.hpp>

#include <atomic>
#include <concepts>
#include <memory>
#include <utility>

namespace instep {

/// Holds a large part of the state that seldom changes. Copies share it, and its hash is kept, until one of
/// them edits it. Each copy may be used on a thread of its own. Its bytes are those of the value.
template <class T>
class CopyOnWrite {
public:
    CopyOnWrite() = default;
    explicit CopyOnWrite(T value) : block_(std::make_shared<Block>(std::move(value))) {}
    /// A move is a copy, so that it always has a value.
    CopyOnWrite(const CopyOnWrite&) = default;
    CopyOnWrite& operator=(const CopyOnWrite&) = default;
    ~CopyOnWrite() = default;

    /// The value. A reference lasts until the next edit or assignment.
    [[nodiscard]] const T& operator*() const { return block_->value; }
    [[nodiscard]] const T* operator->() const { return &block_->value; }

    /// Calls `change(T&)`, which must not keep the reference. The value is copied first if it is shared.
    template <std::invocable<T&> Change>
    void edit(Change&& change) {
        if (block_.use_count() == 1) {
            // Another thread's copy may only just have let go of it.
            std::atomic_thread_fence(std::memory_order_acquire);
            block_->digest.reset();
        } else {
            block_ = std::make_shared<Block>(block_->value);
        }
        std::forward<Change>(change)(block_->value);
    }

private:
    friend struct Codec<CopyOnWrite>;

    struct Block {
        Block() = default;
        explicit Block(T given) : value(std::move(given)) {}

        T value{};
        BlockDigest digest;
    };

    std::shared_ptr<Block> block_ = std::make_shared<Block>();
};

template <class T>
struct Codec<CopyOnWrite<T>> {
    static void write(Writer& writer, const CopyOnWrite<T>& holder) {
        writer.block(holder.block_->digest, [&](Writer& content) { content.value(*holder); });
    }
    static void read(Reader& reader, CopyOnWrite<T>& holder) {
        // A list counts only the pointer against `max_loaded_bytes`.
        if (reader.enter_list(1, sizeof(T))) {
            holder = {};
            reader.value(holder.block_->value);
            reader.leave_list();
        }
    }
    static void describe(Describer& describer, Label label, const CopyOnWrite<T>& holder) {
        describer(label, *holder);
    }
};

}  // namespace instep

#include <instep/core/detail/pop_macros.hpp>
