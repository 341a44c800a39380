// Starting a run, and starting it again.
#pragma once

#include "repair/duties.hpp"
#include "service/request.hpp"
#include "service/set_terms.hpp"
#include "store/registry.hpp"

namespace ferry {

struct PlannedSubmission {
    Strings command;
    std::string script;
};

// A run that has been checked and planned, and has left no trace yet.
class Proposal {
public:
    explicit Proposal(const RunRequest& request);

    [[nodiscard]] const Spec& spec() const { return draft_.spec; }
    [[nodiscard]] const Strings& notes() const { return arrangement_.notes; }
    [[nodiscard]] unsigned workers() const;
    [[nodiscard]] Strings explanation() const;
    [[nodiscard]] std::vector<PlannedSubmission> submissions() const;
    [[nodiscard]] Strings first_command() const;
    // Whether the scheduler would refuse it. Submits nothing.
    [[nodiscard]] std::optional<Refusal> rehearse() const;
    // Leaves no run if it throws.
    std::unique_ptr<RunHandle> submit(const KeepTrying& keep_trying);

private:
    [[nodiscard]] Ledger ready_ledger() const;
    [[nodiscard]] std::vector<JobRequest> first_requests() const;
    std::unique_ptr<RunHandle> create_and_launch(const KeepTrying& keep_trying);

    Draft draft_;
    Arrangement arrangement_;
    Registration registration_;
};

// Starts a new epoch for the tasks that are not done. Returns notes for the user. Does nothing if all are done.
Strings resume(RunHandle& run, const Choices& typed, const KeepTrying& keep_trying);

}  // namespace ferry
