// Replaces the program's allocation functions with ones that count.
#include "physics/allocations.hpp"

#include <atomic>
#include <cstdlib>
#include <new>

namespace {

std::atomic<std::size_t> allocation_count{0};

}  // namespace

[[gnu::noinline]] void* operator new(std::size_t size, std::align_val_t alignment) {
    ++allocation_count;
    void* memory = nullptr;
    if (posix_memalign(&memory, static_cast<std::size_t>(alignment), size) != 0) {
        std::abort();
    }
    return memory;
}

void* operator new(std::size_t size) {
    return operator new (size, std::align_val_t{alignof(std::max_align_t)});
}

void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
    return operator new(size);
}

[[gnu::noinline]] void operator delete(void* memory) noexcept {
    std::free(memory);
}

void operator delete(void* memory, std::size_t /*size*/) noexcept {
    operator delete(memory);
}

void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept {
    operator delete(memory);
}

void operator delete(void* memory, std::size_t /*size*/, std::align_val_t /*alignment*/) noexcept {
    operator delete(memory);
}

std::size_t instep::test::heap_allocations() {
    return allocation_count;
}
