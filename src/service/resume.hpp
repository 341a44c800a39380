// Starting a run again, for the tasks that are not done.
#pragma once

#include "service/submit.hpp"

namespace ferry {

struct Resumption {
    Choices typed;
    // From a laptop that has the project. Without them, the run keeps the settings and the code that it had.
    std::optional<Setup> setup;
    std::optional<ScriptFile> script;
    Shipment shipment;
    Clues clues;
    void fields(auto& visit) {
        visit("typed", typed)("setup", setup)("script", script)("shipment", shipment)("clues", clues);
    }
};

Setup setup_for_resume(const RunHandle& run, const Resumption& asked);
// Of the script as it is now.
Directives directives_for_resume(const RunHandle& run, const Resumption& asked, const Setup& setup);
Layers layers_for_resume(const RunHandle& run, const Resumption& asked, const Setup& setup,
                         const Directives& directives);
// With the modules that the run had, unless others are named now.
std::unique_ptr<Provision> provision_for_resume(const RunHandle& run, const Resumption& asked);

// Starts a new epoch for the tasks that are not done. Does nothing if all are done.
// `provision` is made here if it is null.
void resume(RunHandle& run, const Resumption& asked, std::unique_ptr<Provision> provision,
            const KeepTrying& keep_trying, const Provision::Tell& tell);

}  // namespace ferry
