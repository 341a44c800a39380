// The state of runs on any number of machines, all asked at once. It never asks for a password or a code.
#pragma once

#include "client/runs.hpp"

namespace ferry {

class Overview {
public:
    static constexpr std::size_t kRecentRuns = 20;

    // The recent runs and any older ones that are live, with those that other machines started. With no cluster
    // named, on all of them. Any of this machine's schedulers stands for them all.
    explicit Overview(const std::string& cluster = "", std::size_t recent = kRecentRuns);
    explicit Overview(const Registration& run);

    // Newest first. A run that is out of reach has what was last known, and a problem.
    std::vector<RunStatus> look();
    // Of runs on this machine whose records cannot be read, at the last look.
    [[nodiscard]] const std::vector<Complaint>& troubles() const { return troubles_; }
    // Of the one run. Empty if its cluster does not answer.
    reply::Review review();
    void rest();

private:
    struct Post {
        std::string cluster;
        std::vector<Registration> runs;  // newest first
        std::size_t recent = 0;
        std::unique_ptr<Link> link;
        std::optional<Complaint> problem;
        Seconds retry_at = 0;
    };

    [[nodiscard]] std::vector<reply::Sighting> ask(Post& post) const;
    void collect(Post& post, const std::vector<reply::Sighting>& sightings, std::vector<RunStatus>& into);

    std::vector<Registration> known_;
    std::vector<Post> posts_;
    std::vector<Complaint> troubles_;
    bool searching_ = false;
    bool single_ = false;
};

}  // namespace ferry
