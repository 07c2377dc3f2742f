// Tampers with the packets, notes and messages of a live session, in both directions and behind the seal.

#include <cstdlib>

#include "net/fuzzing.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    if (!instep::test::survives_tampering({data, size})) {
        std::abort();
    }
    return 0;
}
