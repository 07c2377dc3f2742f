#pragma once

#include <cstddef>

namespace instep::test {

/// How often this program has asked for memory.
std::size_t heap_allocations();

}  // namespace instep::test
