#include "football.hpp"

#include <instep/app/cli.hpp>

int main(int argc, char** argv) {
    return instep::run_cli<football::Game>(argc, argv);
}
