// Starting a run.
#pragma once

#include "repair/duties.hpp"
#include "service/copies.hpp"
#include "service/job_scripts.hpp"

namespace ferry {

struct PlannedSubmission {
    Strings command;
    std::string script;
    void fields(auto& visit) { visit("command", command)("script", script); }
};

// What a request comes to before any scheduler is asked.
struct Preparation {
    explicit Preparation(const RunRequest& request);

    Profile profile;
    Directives directives;
    Layers layers;
    std::string workspace;
    Provision provision;
    Draft draft;
};

// A run that has been checked and planned, and has left no trace yet.
class Proposal {
public:
    Proposal(const RunRequest& request, std::shared_ptr<Preparation> preparation, Freshness freshness);

    [[nodiscard]] const Spec& spec() const { return draft_.spec; }
    [[nodiscard]] const Strings& notes() const { return arrangement_.notes; }
    [[nodiscard]] const std::string& directory() const { return draft_.directory; }
    // Of what it runs, to find the script's last run by.
    [[nodiscard]] const std::string& fingerprint() const { return fingerprint_; }
    [[nodiscard]] bool names_account() const { return !preparation_->layers.all.text("account").empty(); }
    [[nodiscard]] unsigned workers() const;
    [[nodiscard]] Strings explanation() const;
    [[nodiscard]] std::vector<PlannedSubmission> submissions() const;
    [[nodiscard]] Strings first_command() const;
    [[nodiscard]] std::vector<JobRequest> first_requests() const;
    // Whether the scheduler would refuse it. Submits nothing.
    [[nodiscard]] std::optional<Refusal> rehearse() const { return rehearse(first_requests().at(0)); }
    [[nodiscard]] std::optional<Refusal> rehearse(const JobRequest& request) const;
    // Leaves no run if it throws.
    std::unique_ptr<RunHandle> submit(std::uint32_t number, const Shipment& shipment, const KeepTrying& keep_trying,
                                      const Provision::Tell& tell);

private:
    [[nodiscard]] Ledger ready_ledger() const;
    std::unique_ptr<RunHandle> create_and_launch(const Shipment& shipment, const KeepTrying& keep_trying,
                                                 const Provision::Tell& tell);

    std::shared_ptr<Preparation> preparation_;
    std::optional<TrialWish> trial_;
    Draft draft_;
    Arrangement arrangement_;
    std::string fingerprint_;
    std::optional<ScriptFile> carried_;
};

// Gives the layers back. Throws if what was typed contradicts itself, or them.
Layers checked_layers(Layers layers, const Choices& typed);
// A project's settings may name modules, and still be tried on a laptop that has none.
Settings without_idle_modules(const Setup& setup, const Settings& settings, const Choices& typed);
Error run_refused(const std::string& cluster, const std::string& message, const std::string& advice);
Error over_budget(const Ledger& ledger);

}  // namespace ferry
