// Replaces the program's allocation functions with ones that count.

#include "heap.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <new>

namespace {

std::size_t heap_in_use = 0;
std::size_t heap_peak = 0;
/// Each block begins with its size, padded so that what follows stays aligned.
constexpr std::size_t size_prefix = alignof(std::max_align_t);

}  // namespace

[[gnu::noinline]] void* operator new(std::size_t size) {
    auto* block = static_cast<unsigned char*>(std::malloc(size + size_prefix));
    if (block == nullptr) {
        std::abort();
    }
    std::memcpy(block, &size, sizeof(size));
    heap_in_use += size;
    heap_peak = std::max(heap_peak, heap_in_use);
    return block + size_prefix;
}

void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
    return operator new(size);
}

[[gnu::noinline]] void operator delete(void* memory) noexcept {
    if (memory != nullptr) {
        unsigned char* block = static_cast<unsigned char*>(memory) - size_prefix;
        std::size_t size = 0;
        std::memcpy(&size, block, sizeof(size));
        heap_in_use -= size;
        std::free(block);
    }
}

void operator delete(void* memory, std::size_t /*size*/) noexcept {
    operator delete(memory);
}

std::size_t instep::test::peak_heap_during(const std::function<void()>& job) {
    const std::size_t before = heap_in_use;
    heap_peak = before;
    job();
    return heap_peak - before;
}
