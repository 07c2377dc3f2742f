// Catch2 v2 has no library of its own, so its main function is compiled here.
#define CATCH_CONFIG_MAIN
#include <catch2/catch.hpp>
