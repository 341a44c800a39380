// Reads the #SBATCH, #$, #PBS or #BSUB lines of a job script, and says the same in ferry's terms.
#pragma once

#include <functional>

#include "model/terms.hpp"

namespace ferry {

struct Directives {
    std::optional<JobScript> script;  // nothing for any other script
    Choices choices;
    std::string array;  // as --each takes it
    std::string shell;
    Strings notes;
};

struct ScriptReading {
    std::string name;    // for messages
    std::string target;  // the scheduler that it is to run on
    Choices typed;
    bool can_mail = true;
    bool has_tasks = false;  // from the command line, in place of the script's array
    // These ask the scheduler, so they are called only at need.
    std::function<Site()> site;
    std::function<bool(const std::string& key, const std::string& name)> is_known;  // a "queue" or an "account"
};

// Throws for a directive that its own scheduler would refuse.
Directives read_directives(std::string_view text, const ScriptReading& reading);

}  // namespace ferry
