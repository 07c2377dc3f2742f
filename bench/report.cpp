#include "report.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <fstream>

#include "accuracy.hpp"
#include "chart.hpp"
#include "scaling.hpp"

namespace bench {
namespace {

using Cells = std::vector<std::string>;

void print_row(const Cells& cells) {
    fmt::print("| {} |\n", fmt::join(cells, " | "));
    std::fflush(stdout);
}

void print_heading(std::string_view title, const Cells& columns) {
    fmt::print("\n### {}\n\n", title);
    print_row(columns);
    print_row(Cells(columns.size(), "---"));
}

// Three significant digits, without an exponent.
std::string figure(double value) {
    const int digits = value > 0 ? 2 - static_cast<int>(std::floor(std::log10(value))) : 0;
    return fmt::format("{:.{}f}", value, std::clamp(digits, 0, 4));
}

double whole_tick(const Measurement& run) {
    return mean(run.main) + mean(run.hash) + mean(run.save);
}

double geometric_mean(Times ratios) {
    for (double& ratio : ratios) {
        ratio = std::log(ratio);
    }
    return std::exp(mean(ratios));
}

// Whether its step has 2,000 bodies or more to move.
bool is_large(const Scene& scene) {
    const auto moves = [](const Body& body) { return body.motion != Motion::still; };
    return !scene.is_mostly_idle && std::count_if(scene.bodies.begin(), scene.bodies.end(), moves) >= 2000;
}

class Report {
public:
    explicit Report(const Plan& plan) : plan_(plan), instep_(find("instep")), rival_(find("box2d3")) {}

    void step_times() {
        Cells columns{"Scene", "Quality figure"};
        for (const Contender& contender : plan_.contenders) {
            columns.push_back(contender.title);
        }
        if (instep_ != nullptr && rival_ != nullptr) {
            columns.emplace_back("Instep over " + rival_->title);
        }
        print_heading("Time for one tick, ms (quality figure)", columns);
        for (const NamedScene& named : plan_.scenes) {
            step_row(named);
        }
        add_step_targets(instep_, "Step time", 0.5, 0.8);
        add_step_targets(find("portable"), "Step time on the portable kernel", 2, 2);
    }

    void threads() {
        Cells columns{"Scene", instep_->title, "Speed-up"};
        if (rival_ != nullptr) {
            columns.insert(columns.end(), {rival_->title, "Speed-up", "Instep over " + rival_->title});
        }
        print_heading("Time for one tick on two threads, ms, and the speed-up over one", columns);
        Times ratios;
        for (const NamedScene& named : plan_.scenes) {
            const Scene scene = named.make();
            if (!is_large(scene)) {
                continue;
            }
            Scene shared = scene;
            shared.threads = 2;
            std::vector<Job> jobs;
            for (const Contender* contender : {instep_, rival_}) {
                if (contender != nullptr) {
                    jobs.push_back({contender, &shared, Work::step, CLOCK_MONOTONIC});
                    jobs.push_back({contender, &scene, Work::step, CLOCK_MONOTONIC});
                }
            }
            const auto runs = measure(jobs, plan_.repeats);
            Cells cells{named.description};
            for (std::size_t i = 0; i < runs.size(); i += 2) {
                cells.push_back(figure(mean(runs[i].main)));
                cells.push_back(fmt::format("{:.2f}", mean(runs[i + 1].main) / mean(runs[i].main)));
            }
            if (rival_ != nullptr) {
                ratios.push_back(mean(runs[0].main) / mean(runs[2].main));
                cells.push_back(fmt::format("{:.2f}", ratios.back()));
            }
            print_row(cells);
        }
        if (!ratios.empty()) {
            add_target("Step time on two threads over Box2D 3's, geometric mean", geometric_mean(ratios),
                       0.6);
        }
    }

    void keeping() {
        print_heading("Hash, save and snapshot",
                      {"Scene", "Step, ms", "Hash, ms", "Save, ms", "Hash and save over step",
                       "Worst tick over median", "Snapshot, kB", "Over Box2D 3's"});
        Times costs;
        Times spikes;
        Times sizes;
        for (const NamedScene& named : plan_.scenes) {
            const Scene scene = named.make();
            if (!scene.rays.empty()) {
                continue;
            }
            const Measurement run = measure({{instep_, &scene, Work::keeping}}, plan_.repeats).front();
            const double cost = (mean(run.hash) + mean(run.save)) / mean(run.main);
            costs.push_back(cost);
            spikes.push_back(worst_over_median(run.main));
            if (rival_ != nullptr) {
                sizes.push_back(run.snapshot_bytes / measure({{rival_, &scene}}, 1).front().snapshot_bytes);
            }
            print_row({named.description, figure(mean(run.main)), figure(mean(run.hash)),
                       figure(mean(run.save)), figure(cost), figure(spikes.back()),
                       figure(run.snapshot_bytes / 1000), sizes.empty() ? "" : figure(sizes.back())});
        }
        const Measurement army = measure_army(plan_.repeats);
        print_row({"3,000 units with order queues, no world", "", figure(mean(army.hash)),
                   figure(mean(army.save)), "", "", figure(army.snapshot_bytes / 1000), ""});
        add_worst("Hash and save over one step, worst scene", costs, 0.3);
        add_worst("Worst tick over the median, worst scene", spikes, 3);
        add_worst("Snapshot size over Box2D 3's, worst scene", sizes, 0.25);
    }

    void rollback() {
        const Scene scene = match();
        std::vector<Job> jobs{{instep_, &scene, Work::rollback}};
        if (rival_ != nullptr) {
            jobs.push_back({rival_, &scene, Work::rollback});
        }
        const auto runs = measure(jobs, plan_.repeats);
        print_heading("A rollback frame of the match: restore, then 8 times step, hash and save",
                      {"Engine", "Mean, ms", "Worst, ms"});
        for (std::size_t i = 0; i < jobs.size(); ++i) {
            print_row({jobs[i].contender->title + (i == 0 ? "" : ", no hash"), figure(mean(runs[i].main)),
                       figure(*std::max_element(runs[i].main.begin(), runs[i].main.end()))});
        }
        if (rival_ != nullptr) {
            add_target("Rollback frame over Box2D 3's", mean(runs[0].main) / mean(runs[1].main), 0.4);
        }
    }

    void idle() {
        const Scene alone = landscape(0);
        const Scene crowded = landscape(50'000);
        const auto runs =
            measure({{instep_, &alone, Work::keeping}, {instep_, &crowded, Work::keeping}}, plan_.repeats);
        print_heading("Static and sleeping shapes around 100 moving ones",
                      {"Idle shapes", "Step, ms", "Hash, ms", "Save, ms"});
        for (std::size_t i = 0; i < runs.size(); ++i) {
            print_row({i == 0 ? "none" : "50,000", figure(mean(runs[i].main)), figure(mean(runs[i].hash)),
                       figure(mean(runs[i].save))});
        }
        add_target("Step, hash and save with 50,000 idle shapes over none",
                   whole_tick(runs[1]) / whole_tick(runs[0]), 2);
    }

    void scale() {
        const Scene small = pile(2000);
        const Scene large = pile(20'000);
        const auto runs = measure({{instep_, &small}, {instep_, &large}}, plan_.repeats);
        print_heading("A pile of mixed shapes, all awake", {"Bodies", "Step, ms", "Memory, MB"});
        for (std::size_t i = 0; i < runs.size(); ++i) {
            print_row({i == 0 ? "2,000" : "20,000", figure(mean(runs[i].main)),
                       figure(runs[i].memory_bytes / 1e6)});
        }
        add_target("Time for ten times the bodies", mean(runs[1].main) / mean(runs[0].main), 12);
        add_target("Memory for ten times the bodies", runs[1].memory_bytes / runs[0].memory_bytes, 12);
    }

    void calls() {
        print_heading("Calls and phases among N bodies; a row of plain calls makes each 249 times",
                      {"What is timed", "Job", "N = 2,000, ms", "N = 20,000, ms", "Ratio"});
        Times linear;
        Times constant;
        scaling::measure(plan_.rules, plan_.repeats, [&](const scaling::Timing& timing) {
            const auto [small, large] = timing.times;
            const bool is_linear = timing.growth == scaling::Growth::linear;
            (is_linear ? linear : constant).push_back(large / small);
            print_row({timing.title, is_linear ? "linear" : "constant", figure(small), figure(large),
                       fmt::format("{:.1f}", large / small)});
        });
        add_worst("Any call at ten times the size, where the job is linear", linear, 15);
        add_worst("Any call at ten times the size, where the job is constant", constant, 3);
    }

    // Cost is close to proportional to the count, so a few corrections find the largest pile that fits.
    void capacity() {
        constexpr double frame = 1000.0 / tick_rate;
        print_heading("Rollback frames of a pile, toward the most bodies that fit 60 Hz",
                      {"Bodies", "Mean frame, ms", "Fits"});
        int count = 2000;
        for (int attempt = 0; attempt < 3; ++attempt) {
            const Scene scene = pile(count);
            const double time =
                mean(measure({{instep_, &scene, Work::rollback}}, plan_.repeats).front().main);
            print_row({std::to_string(count), figure(time), time <= frame ? "yes" : "no"});
            count = std::max(1, static_cast<int>(count * frame / time / 100)) * 100;
        }
    }

    void accuracy() {
        std::vector<Contender> contenders;
        for (std::uint32_t rules = 1; rules <= instep::newest_rules; ++rules) {
            contenders.push_back({{}, fmt::format("Rules {}", rules), instep_loader(rules)});
        }
        if (rival_ != nullptr) {
            contenders.push_back(*rival_);
        }
        Cells columns{"Scene and quantity"};
        for (const Contender& contender : contenders) {
            columns.push_back(contender.title);
        }
        print_heading("Error against the right outcome", columns);
        for (const Trial& trial : all_trials()) {
            Cells cells{trial.title};
            for (const Contender& contender : contenders) {
                const double error = trial.error(*contender.load(trial.scene));
                cells.push_back(fmt::format("{}{}", error < 0 ? "−" : "", figure(std::abs(error))));
            }
            print_row(cells);
        }
    }

    [[nodiscard]] bool has_instep() const { return instep_ != nullptr; }

    [[nodiscard]] bool finish() const {
        if (!targets_.empty()) {
            print_heading("Targets", {"Measure", "Figure", "At most", "Met"});
            std::for_each(targets_.begin(), targets_.end(), print_row);
        }
        if (plan_.chart_path.empty()) {
            return true;
        }
        Cells titles;
        for (const Contender& contender : plan_.contenders) {
            titles.push_back(contender.title);
        }
        std::ofstream file(plan_.chart_path);
        return (file << draw_chart(titles, rows_) << std::flush).good();
    }

private:
    [[nodiscard]] const Contender* find(std::string_view name) const {
        const auto found = std::find_if(plan_.contenders.begin(), plan_.contenders.end(),
                                        [&](const Contender& one) { return one.name == name; });
        return found == plan_.contenders.end() ? nullptr : &*found;
    }

    [[nodiscard]] double over_rival(const ChartRow& row, const Contender* contender) const {
        return row.times[contender - plan_.contenders.data()] / row.times[rival_ - plan_.contenders.data()];
    }

    void step_row(const NamedScene& named) {
        const Scene scene = named.make();
        std::vector<Job> jobs;
        for (const Contender& contender : plan_.contenders) {
            if (contender.can_load(scene)) {
                jobs.push_back({&contender, &scene});
            }
        }
        Cells cells{named.description, describe(scene.quality)};
        ChartRow& row = rows_.emplace_back(ChartRow{named.description});
        const auto runs = measure(jobs, plan_.repeats);
        auto run = runs.begin();
        for (const Contender& contender : plan_.contenders) {
            if (!contender.can_load(scene)) {
                row.times.push_back(0);
                cells.emplace_back();
                continue;
            }
            row.times.push_back(mean(run->main));
            cells.push_back(fmt::format("{} ({})", figure(row.times.back()), figure(run->quality)));
            ++run;
        }
        if (instep_ != nullptr && rival_ != nullptr) {
            cells.push_back(fmt::format("{:.2f}", over_rival(row, instep_)));
        }
        print_row(cells);
    }

    void add_step_targets(const Contender* contender, const std::string& title, double limit, double worst) {
        if (contender == nullptr || rival_ == nullptr) {
            return;
        }
        Times ratios;
        for (const ChartRow& row : rows_) {
            ratios.push_back(over_rival(row, contender));
        }
        add_target(title + " over Box2D 3's, geometric mean", geometric_mean(ratios), limit);
        add_worst(title + " over Box2D 3's, worst scene", ratios, worst);
    }

    void add_worst(const std::string& title, const Times& values, double limit) {
        if (!values.empty()) {
            add_target(title, *std::max_element(values.begin(), values.end()), limit);
        }
    }

    void add_target(const std::string& title, double value, double limit) {
        targets_.push_back(
            {title, fmt::format("{:.2f}", value), fmt::format("{}", limit), value <= limit ? "yes" : "no"});
    }

    const Plan& plan_;
    const Contender* instep_;
    const Contender* rival_;
    std::vector<ChartRow> rows_;
    std::vector<Cells> targets_;
};

struct Part {
    const char* name;
    void (Report::*run)();
};

constexpr std::array all_parts{Part{"step", &Report::step_times},  Part{"threads", &Report::threads},
                               Part{"save", &Report::keeping},     Part{"rollback", &Report::rollback},
                               Part{"idle", &Report::idle},        Part{"scale", &Report::scale},
                               Part{"calls", &Report::calls},      Part{"capacity", &Report::capacity},
                               Part{"accuracy", &Report::accuracy}};

}  // namespace

std::vector<std::string> part_names() {
    std::vector<std::string> names;
    names.reserve(all_parts.size());
    for (const Part& part : all_parts) {
        names.emplace_back(part.name);
    }
    return names;
}

bool report(const Plan& plan) {
    // Chipmunk prints a greeting on first use, which must not fall inside a table.
    for (const Contender& contender : plan.contenders) {
        contender.load({});
    }
    Report tables(plan);
    for (const Part& part : all_parts) {
        const bool wanted = std::find(plan.parts.begin(), plan.parts.end(), part.name) != plan.parts.end();
        if (wanted && (tables.has_instep() || part.run == &Report::step_times)) {
            (tables.*part.run)();
        }
    }
    return tables.finish();
}

}  // namespace bench
