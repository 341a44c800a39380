#include "service/runs.hpp"

#include <fmt/core.h>

#include "repair/open_run.hpp"
#include "service/places.hpp"
#include "util/error.hpp"
#include "util/file.hpp"

namespace ferry {

Registry registry() { return Registry(state_folder()); }

Registration find_run(const std::string& reference) {
    const auto runs = registry();
    if (all_digits(reference)) {
        if (auto run = runs.find(to_number<std::uint32_t>(reference).value_or(0))) return std::move(*run);
        throw bad_input("there is no run " + reference, "ferry status");
    }
    const auto project = reference == "last" ? project_around(current_folder()) : "";
    Strings names;
    for (const auto number : runs.newest_first()) {
        auto run = runs.find(number);
        if (!run) continue;
        if (project.empty() ? run->name == reference : run->project == project) return std::move(*run);
        names.push_back(run->name);
    }
    if (!project.empty()) throw bad_input("there is no run of the project in " + printable(project), "ferry status");
    const auto meant = near_miss(reference.substr(0, reference.rfind('.')), names);
    throw bad_input("there is no run named " + in_quotes(reference),
                    meant ? "did you mean " + in_quotes(*meant) + "?" : "ferry status");
}

std::vector<Registration> all_runs() {
    const auto runs = registry();
    std::vector<Registration> all;
    for (const auto number : runs.newest_first()) {
        if (auto run = runs.find(number)) all.push_back(std::move(*run));
    }
    return all;
}

std::unique_ptr<RunHandle> open_registered(const Registration& run) {
    if (auto handle = open_run(run.directory)) return handle;
    throw Error(Blame::system,
                fmt::format("the records of run {} are missing from {}; scratch space may have been purged", run.number,
                            printable(run.directory)),
                fmt::format("ferry clean {}", run.number));
}

}  // namespace ferry
