// Which of the user's Slurm jobs wait for which.
#include "scheduler/slurm/gauge.hpp"
#include "scheduler/slurm/replies.hpp"

namespace ferry::slurm {

// Conditions are as in `afterok:12_*(unfulfilled),after:13+5?singleton`. Slurm drops each as it is met.
std::vector<LinkedJob> read_links(std::string_view text) {
    std::vector<LinkedJob> jobs;
    std::vector<std::size_t> singletons;
    for (const auto line : lines_of(text)) {
        const auto cells = split(line, '|');
        if (cells.size() < 5 || !all_digits(cells[0].substr(0, 1))) continue;
        auto& job = jobs.emplace_back(LinkedJob{std::string(cells[0].substr(0, cells[0].find_first_of("_+"))),
                                                std::string(cells[4].begin(), line.end()), read_state(cells[1]),
                                                elements_in(cells[0])});
        if (contains_any(cells[3], {"Held", "held"})) job.state = JobState::held;
        if (contains(cells[2], "singleton")) singletons.push_back(jobs.size() - 1);
        for (const auto condition : fields_of(cells[2], ",?")) {
            const auto parts = fields_of(condition, ":");
            for (std::size_t i = 1; i < parts.size(); ++i)
                job.after.push_back(
                    {std::string(parts[i].substr(0, parts[i].find_first_of("_+("))), wait_named(parts[0])});
        }
    }
    // Each waits for all earlier jobs of its name. The latest of them stands for the rest.
    for (const auto place : singletons) {
        unsigned latest = 0;
        for (const auto& other : jobs) {
            if (other.name == jobs[place].name && count_in(other.id) < count_in(jobs[place].id))
                latest = std::max(latest, count_in(other.id));
        }
        if (latest > 0) jobs[place].after.push_back({std::to_string(latest), WaitKind::any});
    }
    return jobs;
}

}  // namespace ferry::slurm
