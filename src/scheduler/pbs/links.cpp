// Which of the user's PBS and Torque jobs wait for which.
#include "scheduler/pbs/gauge.hpp"
#include "scheduler/pbs/replies.hpp"

namespace ferry::pbs {

// Conditions are as in `afterok:12.server@host:13[].server,beforeany:14.server`. Each shows on both of its jobs.
std::vector<LinkedJob> read_links(std::string_view text, const std::string& user, bool is_torque) {
    const auto whole = [](std::string_view id) { return short_id(id.substr(0, id.find('['))); };
    std::vector<LinkedJob> jobs;
    for (const auto& record : read_records(text, "Job Id:")) {
        if (!record["Job_Owner"].starts_with(user + "@") || short_id(record.heading).empty()) continue;
        Job listed;
        set_state(record, is_torque, listed);
        // An array's own record has its conditions, and its elements' have the states.
        auto& job = jobs.emplace_back(LinkedJob{whole(record.heading), record["Job_Name"], listed.state,
                                                contains(record.heading, "[]") ? 0U : 1U});
        if (is_torque && contains(record.heading, "[") && job.count > 0)
            job.name = job.name.substr(0, job.name.rfind('-'));
        const auto conditions = record["depend"];
        for (const auto condition : fields_of(conditions, ", ")) {
            const auto parts = fields_of(condition, ":");
            for (std::size_t i = 1; i < parts.size() && condition.starts_with("after"); ++i) {
                // A server's port looks like one more job, but has no dot after it.
                if (contains(parts[i], ".") || !contains(parts[i - 1], "@"))
                    job.after.push_back({whole(parts[i]), wait_named(parts[0])});
            }
        }
    }
    return jobs;
}

}  // namespace ferry::pbs
