// Checks the frozen scenes in each folder that is named.
#include <cstdio>

#include "observe.hpp"

int main(int argc, char** argv) {
    int failures = argc > 1 ? 0 : 1;
    for (int i = 1; i < argc; ++i) {
        const instep::Status status = frozen::check_folder(argv[i], frozen::observe_scene);
        std::printf("%s: %s\n", argv[i], status ? "as released" : status.error().message.c_str());
        failures += status ? 0 : 1;
    }
    return failures == 0 ? 0 : 1;
}
