// Asked against used, for a run's tasks or for a scheduler's jobs.
#pragma once

#include "plan/sizing.hpp"

namespace ferry {

// One task's or job's. Below 0 is not known.
struct Use {
    std::uint32_t number = 0;
    Seconds seconds = -1;
    Seconds cpu_seconds = -1;
    double peak = -1;
};

struct Bin {
    double from = 0;
    double to = 0;
    std::uint64_t count = 0;
    void fields(auto& visit) { visit("from", from)("to", to)("count", count); }
};

struct Outlier {
    std::uint32_t number = 0;
    double value = 0;
    std::string label;
    Strings names;
    Strings values;
    void fields(auto& visit) {
        visit("number", number)("value", value)("label", label)("names", names)("values", values);
    }
};

struct Distribution {
    std::uint64_t count = 0;
    double least = 0;
    double median = 0;
    double most = 0;
    std::vector<Bin> bins;
    std::vector<Outlier> outliers;  // the few that are furthest above the rest
    void fields(auto& visit) {
        visit("count", count)("least", least)("median", median)("most", most)("bins", bins)("outliers", outliers);
    }
};

struct Account {
    std::string title;
    std::string state;
    std::uint64_t total = 0;  // tasks or jobs
    Sizing asked;
    Distribution memory;
    Distribution time;
    Distribution cores;
    Distribution wait;  // of the jobs, in the queue
    // In core seconds.
    double billed = 0;
    double held = 0;  // by the tasks that are counted
    std::optional<double> used;
    Sizing next;
    Strings notes;

    [[nodiscard]] double wasted() const { return std::max(billed - used.value_or(0), 0.0); }
    void fields(auto& visit) {
        visit("title", title)("state", state)("total", total)("asked", asked)("memory", memory)("time", time);
        visit("cores", cores)("wait", wait)("billed", billed)("held", held)("used", used)("next", next)("notes", notes);
    }
};

// `least_gap` is how far above the median an outlier must be, at least.
Distribution distribution_of(std::vector<std::pair<double, std::uint32_t>> values, double least_gap);

struct Outgrown {
    Bytes memory = 0;  // the highest limit that was too low
    Seconds time = 0;
};
// Fills in the distributions of use, what was held and used, and what to ask for. `ranks` as for `sizing_for`.
void take_stock(const std::vector<Use>& uses, unsigned ranks, Outgrown outgrown, Account& account);

// One line, if a run has asked for far more than it used.
std::optional<std::string> word_on_waste(const Consumption& used, const Terms& terms);

}  // namespace ferry
