#pragma once
#include <instep/core/detail/push_macros.hpp>

// Portable bytes: the writer and the reader. Include fields.hpp to use them on values of any type.

#include <array>
#include <atomic>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace instep {

/// Owned bytes.
using Bytes = std::vector<std::uint8_t>;
/// Borrowed bytes.
using ByteView = std::span<const std::uint8_t>;

/// The most elements that a loaded string, list or map may have.
inline constexpr std::size_t max_list_size = std::size_t{1} << 26;
/// The deepest that lists and maps may nest in a loaded value.
inline constexpr int max_list_nesting = 64;
/// The most memory, in bytes, that the lists of one loaded value may take.
inline constexpr std::size_t max_loaded_bytes = std::size_t{1} << 30;

/// How a type is written, read and described. Defined, and explained, in fields.hpp.
template <class T>
struct Codec;

class Writer;

/// Something callable as `content(Writer&)`, borrowed for the length of a call.
class BlockContent {
public:
    template <std::invocable<Writer&> Callable>
    BlockContent(const Callable& callable)
        : callable_(&callable),
          call_([](const void* target, Writer& writer) { (*static_cast<const Callable*>(target))(writer); }) {
    }

    /// Writes the content.
    void write_to(Writer& writer) const { call_(callable_, writer); }

private:
    const void* callable_;
    void (*call_)(const void*, Writer&);
};

/// Where a writer's bytes go. How they are split among calls carries no meaning.
class Sink {
public:
    /// The hash of a block's content.
    using DigestFunction = std::uint64_t (*)(BlockContent);

    Sink() = default;
    Sink(const Sink&) = delete;
    Sink& operator=(const Sink&) = delete;
    virtual ~Sink() = default;

    /// Takes the next bytes.
    virtual void append(ByteView bytes) = 0;
    /// Null for a sink that keeps bytes; a sink that hashes them says how a block is hashed.
    [[nodiscard]] virtual DigestFunction digest_function() const { return nullptr; }
};

/// A sink that adds to the end of a vector.
class VectorSink final : public Sink {
public:
    explicit VectorSink(Bytes& target) : target_(&target) {}
    void append(ByteView bytes) override;

private:
    Bytes* target_;
};

/// The cached hash of a block of state that does not change. Threads may share one. A copy starts empty,
/// so keep the block and its digest behind a `shared_ptr`: a session copies the state on every tick.
class BlockDigest {
public:
    BlockDigest() = default;
    BlockDigest(const BlockDigest& /*other*/) noexcept {}
    BlockDigest& operator=(const BlockDigest& other) noexcept {
        if (this != &other) {
            reset();
        }
        return *this;
    }
    ~BlockDigest() = default;

    /// Forgets the hash. Call it whenever the block's content changes.
    void reset() noexcept { value_.store(0, std::memory_order_relaxed); }

private:
    friend class Writer;

    // Zero means unknown. Threads that race compute the same value, so no ordering is needed.
    mutable std::atomic<std::uint64_t> value_{0};
};

/// Turns values into little-endian, layout-free bytes, for a snapshot or for a hash. It allocates nothing.
/// Bytes reach the sink on `flush` and on destruction.
class Writer {
public:
    explicit Writer(Sink& sink);
    Writer(const Writer&) = delete;
    Writer& operator=(const Writer&) = delete;
    ~Writer() { flush(); }

    /// Writes a value of any type that `fields` accepts.
    template <class T>
    void value(const T& item) {
        Codec<T>::write(*this, item);
        if constexpr (requires { Codec<T>::rules(item); }) {
            note_rules(Codec<T>::rules(item));
        }
    }

    /// The same, in the form that a `fields` function calls.
    template <class T>
    void operator()(std::string_view /*name*/, const T& item) {
        value(item);
    }

    /// Writes the elements without a count; in one piece if memory already has the portable layout.
    template <class T, std::size_t Extent>
    void elements(std::span<T, Extent> items);

    /// Writes a count and the elements, as for a vector.
    template <class T, std::size_t Extent>
    void list(std::span<T, Extent> items) {
        count(items.size());
        elements(items);
    }

    /// Writes an unsigned integer in its full width.
    template <std::unsigned_integral T>
    void word(T number) {
        if (used_ > buffer_bytes - sizeof(T)) [[unlikely]] {
            flush();
        }
        const std::size_t at = used_;
        if constexpr (std::endian::native == std::endian::little) {
            std::memcpy(buffer_.data() + at, &number, sizeof(T));
        } else {
            for (std::size_t i = 0; i < sizeof(T); ++i) {
                buffer_[at + i] = static_cast<std::uint8_t>(number >> (8 * i));
            }
        }
        used_ = at + sizeof(T);
    }

    /// Writes a number in 1 to 10 bytes, 7 bits each, lowest first (LEB128).
    void count(std::uint64_t number) {
        for (; number >= 0x80; number >>= 7) {
            word(static_cast<std::uint8_t>(number | 0x80));
        }
        word(static_cast<std::uint8_t>(number));
    }

    /// Writes bytes as they are.
    void raw(const void* data, std::size_t size) {
        if (size > buffer_bytes - used_) [[unlikely]] {
            spill(data, size);
        } else if (size != 0) {
            const std::size_t at = used_;
            std::memcpy(buffer_.data() + at, data, size);
            used_ = at + size;
        }
    }
    void raw(ByteView bytes) { raw(bytes.data(), bytes.size()); }

    /// Writes a block that seldom changes. A snapshot gets the content, with nothing around it. A hash gets
    /// the content's own 64-bit hash, which `cache` keeps until it is reset or copied. Blocks may nest.
    void block(const BlockDigest& cache, BlockContent content) {
        const std::uint64_t known = hashing() ? cache.value_.load(std::memory_order_relaxed) : 0;
        if (known != 0) {
            word(known);
        } else {
            write_block(cache, content);
        }
    }

    /// True if the bytes go into a hash.
    [[nodiscard]] bool hashing() const { return digest_ != nullptr; }

    /// The highest rules number that a codec reported among the values written outside blocks, or 0.
    [[nodiscard]] std::uint32_t rules() const { return rules_; }

    /// How many bytes have been written. For a hash, a block counts only if its digest had to be computed.
    [[nodiscard]] std::size_t bytes_written() const { return handed_over_ + used_; }

    /// Hands all that was written to the sink.
    void flush();

private:
    static constexpr std::size_t buffer_bytes = 4096;

    void note_rules(std::uint32_t number) { rules_ = number > rules_ ? number : rules_; }
    void spill(const void* data, std::size_t size);
    void write_block(const BlockDigest& cache, BlockContent content);

    Sink* sink_;
    Sink::DigestFunction digest_;
    std::size_t used_ = 0;
    std::size_t handed_over_ = 0;
    std::uint32_t rules_ = 0;
    std::array<std::uint8_t, buffer_bytes> buffer_;
};

/// Reads what a writer wrote, from bytes that are not trusted. The first failure sticks: from then on
/// numbers and counts read as zero and nothing is left, so it is enough to ask `ok` before acting on values.
class Reader {
public:
    /// The bytes must outlive the reader.
    explicit Reader(ByteView bytes) : bytes_(bytes) {}

    /// Reads into a value of any type that `fields` accepts.
    template <class T>
    void value(T& item) {
        Codec<T>::read(*this, item);
    }

    /// Reads and returns a value.
    template <class T>
    [[nodiscard]] T read() {
        T item{};
        value(item);
        return item;
    }

    /// Reads a named value, as a `fields` function does. A failure's message gains the name.
    template <class T>
    void operator()(std::string_view name, T& item) {
        if (ok()) [[likely]] {
            value(item);
            if (!ok()) [[unlikely]] {
                blame(name);
            }
        }
    }

    /// Reads what `Writer::elements` wrote.
    template <class T, std::size_t Extent>
    void elements(std::span<T, Extent> items);

    /// Reads what `Writer::list` wrote into a vector, refusing more than `limit` elements.
    template <class List>
    void list(List& items, std::size_t limit = max_list_size);

    /// Reads what `Writer::word` wrote.
    template <std::unsigned_integral T>
    [[nodiscard]] T word() {
        if (remaining() < sizeof(T)) [[unlikely]] {
            fail_short(sizeof(T));
            return 0;
        }
        T number = 0;
        if constexpr (std::endian::native == std::endian::little) {
            std::memcpy(&number, bytes_.data() + at_, sizeof(T));
        } else {
            for (std::size_t i = 0; i < sizeof(T); ++i) {
                number = static_cast<T>(number | static_cast<T>(T{bytes_[at_ + i]} << (8 * i)));
            }
        }
        at_ += sizeof(T);
        return number;
    }

    /// Reads any number that `Writer::count` wrote, failing if it is above `limit`.
    [[nodiscard]] std::uint64_t number(std::uint64_t limit = UINT64_MAX);

    /// Reads a count of elements. It fails if the count is above `limit`, or if the bytes left cannot hold
    /// that many elements of `least_bytes_each`, so the result is safe to size an allocation with.
    [[nodiscard]] std::size_t count(std::size_t limit = max_list_size, std::size_t least_bytes_each = 1);

    /// Borrows the next `size` bytes; none on failure.
    [[nodiscard]] ByteView raw(std::size_t size);

    /// Books memory for a list that is about to be read, against `max_loaded_bytes` and
    /// `max_list_nesting`. If it returns true, call `leave_list` after the elements.
    [[nodiscard]] bool enter_list(std::size_t size, std::size_t memory_each);
    void leave_list() { --nesting_; }

    /// Fails, unless it already has. Say what is wrong, with the value and its limit.
    void fail(std::string_view message);
    /// Fails if any bytes are left.
    void expect_end();
    /// Adds an enclosing field or list index to the path in the failure's message.
    void blame(std::string_view name);
    void blame(std::size_t index);

    /// True until something fails.
    [[nodiscard]] bool ok() const { return ok_; }
    /// The first failure, after the path of the field in which it lies; empty if there is none.
    [[nodiscard]] std::string message() const;
    /// True if the failure is that the bytes ended too soon.
    [[nodiscard]] bool ran_out() const { return ran_out_; }
    /// Bytes read so far, and bytes left.
    [[nodiscard]] std::size_t position() const { return at_; }
    [[nodiscard]] std::size_t remaining() const { return bytes_.size() - at_; }

private:
    void fail_short(std::uint64_t wanted);

    ByteView bytes_;
    std::size_t at_ = 0;
    std::size_t memory_left_ = max_loaded_bytes;
    int nesting_ = 0;
    bool ok_ = true;
    bool ran_out_ = false;
    std::string problem_;
    std::string path_;
};

}  // namespace instep

#include <instep/core/detail/pop_macros.hpp>
