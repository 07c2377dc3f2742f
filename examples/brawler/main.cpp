#include "brawler.hpp"

#include <instep/app/cli.hpp>

// brawler demo --rollback 8
// brawler host --rollback 8 --profile Ann --save duel.iss     brawler join ADDRESS --profile Bob
// brawler host --rollback 8 --resume duel.iss                 brawler join ADDRESS --profile Bob
int main(int argc, char** argv) {
    return instep::run_cli<brawler::Game>(argc, argv, {.views = {.unique_tags = true}});
}
