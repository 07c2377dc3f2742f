// Checks each folder of frozen scenes or saves that is named.
#include <cstdio>

#include "observe.hpp"

int main(int argc, char** argv) {
    int failures = argc > 1 ? 0 : 1;
    for (int i = 1; i < argc; ++i) {
        const bool has_saves = std::string_view(argv[i]).ends_with("saves");
        const instep::Status status =
            frozen::check_folder(argv[i], has_saves ? frozen::observe_save : frozen::observe_scene);
        std::printf("%s: %s\n", argv[i], status ? "as released" : status.error().message.c_str());
        failures += status ? 0 : 1;
    }
    return failures == 0 ? 0 : 1;
}
