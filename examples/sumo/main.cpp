#include "sumo.hpp"

#include <instep/app/cli.hpp>

int main(int argc, char** argv) {
    return instep::run_cli<Sumo>(argc, argv);
}
