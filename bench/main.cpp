#include <fmt/format.h>
#include <instep/core/world.hpp>

#include <charconv>

#include "report.hpp"

namespace {

std::vector<bench::Contender> all_contenders(std::uint32_t rules) {
    return {
        {"instep", fmt::format("Instep, {}", to_string(instep::best_kernel())), bench::instep_loader(rules)},
        {"portable", "Instep, portable", bench::instep_loader(rules, instep::Kernel::portable)},
#ifdef BENCH_BOX2D3
        {"box2d3", "Box2D " BENCH_BOX2D3, bench::load_box2d3},
#endif
#ifdef BENCH_BOX2D2
        {"box2d2", "Box2D " BENCH_BOX2D2, bench::load_box2d2, true},
#endif
#ifdef BENCH_CHIPMUNK
        {"chipmunk", "Chipmunk " BENCH_CHIPMUNK, bench::load_chipmunk, true},
#endif
    };
}

bench::Plan everything() {
    return {.parts = bench::part_names(),
            .scenes = bench::all_scenes(),
            .contenders = all_contenders(instep::newest_rules)};
}

// The whole word as a number from 1, or 0.
int count_in(std::string_view word) {
    int count = 0;
    const auto [end, error] = std::from_chars(word.begin(), word.end(), count);
    return error == std::errc{} && end == word.end() ? std::max(count, 0) : 0;
}

std::string name_of(const std::string& part) {
    return part;
}

std::string name_of(const auto& item) {
    return item.name;
}

std::string list_names(const auto& items) {
    std::string names;
    for (const auto& item : items) {
        names.append(" ").append(name_of(item));
    }
    return names;
}

void print_usage(std::FILE* out, const bench::Plan& all) {
    fmt::print(out,
               "usage: instep_bench [NAME...] [--repeats N] [--rules N] [--chart FILE.svg]\n\n"
               "Names narrow the run; of each kind that is not named, all are run.\n"
               "Instep is timed under its newest rules, unless --rules names others.\n"
               "  parts:  {}\n  scenes: {}\n  engines:{}\n\n"
               "For example: instep_bench step drum instep box2d3 --repeats 1\n",
               list_names(all.parts), list_names(all.scenes), list_names(all.contenders));
}

// If any of the items are named, keeps only those, and strikes their names off.
template <class Item>
void narrow(std::vector<Item>& items, std::vector<std::string>& names) {
    std::vector<Item> named;
    for (const Item& item : items) {
        if (std::erase(names, name_of(item)) != 0) {
            named.push_back(item);
        }
    }
    if (!named.empty()) {
        items = std::move(named);
    }
}

int refuse(const std::string& problem) {
    fmt::print(stderr, "instep_bench: {}\n", problem);
    print_usage(stderr, everything());
    return 2;
}

}  // namespace

int main(int argc, char** argv) {
    bench::Plan plan = everything();
    std::vector<std::string> names;
    for (int i = 1; i < argc; ++i) {
        const std::string_view word = argv[i];
        if (word == "--help" || word == "-h") {
            print_usage(stdout, plan);
            return 0;
        }
        if (word == "--chart" && i + 1 < argc) {
            plan.chart_path = argv[++i];
        } else if (word == "--repeats" && i + 1 < argc) {
            plan.repeats = count_in(argv[++i]);
            if (plan.repeats == 0) {
                return refuse(fmt::format("--repeats takes a number from 1, not \"{}\"", argv[i]));
            }
        } else if (word == "--rules" && i + 1 < argc) {
            const auto rules = static_cast<std::uint32_t>(count_in(argv[++i]));
            if (rules == 0 || rules > instep::newest_rules) {
                return refuse(fmt::format("--rules takes a number from 1 to {}, not \"{}\"",
                                          instep::newest_rules, argv[i]));
            }
            plan.contenders = all_contenders(rules);
            plan.rules = rules;
        } else {
            names.emplace_back(word);
        }
    }
    narrow(plan.parts, names);
    narrow(plan.scenes, names);
    narrow(plan.contenders, names);
    if (!names.empty()) {
        return refuse(fmt::format("\"{}\" is no part, scene or installed engine, nor a flag with its value",
                                  names.front()));
    }
#ifndef BENCH_BOX2D3
    fmt::print(stderr,
               "Box2D 3.2 was not found, so the ratios to it are left out. See docs/performance.md.\n");
#endif
    return bench::report(plan) ? 0 : refuse("cannot write " + plan.chart_path);
}
