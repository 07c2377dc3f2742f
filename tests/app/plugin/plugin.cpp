#include "plugin.hpp"

namespace {

struct Private : plugin::Counter {};

}  // namespace

void make_plugin_products(plugin::Products& products) {
    using Session = instep::Session<plugin::Counter>;
    products.session = std::make_unique<Session>(Session::offline({.match = {.seats = 1}}).value());
    products.counter = instep::make_simulation(plugin::Counter{.ticks = 42});
    products.stale = instep::make_simulation<plugin::Stale>();
    products.unnamed = instep::make_simulation<Private>();
}
