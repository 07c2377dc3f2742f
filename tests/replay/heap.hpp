#pragma once

#include <cstddef>
#include <functional>

namespace instep::test {

/// The most bytes that a job has on the heap at once, beyond those there when it began.
std::size_t peak_heap_during(const std::function<void()>& job);

}  // namespace instep::test
