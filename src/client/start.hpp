// Starting a run, and starting it again, wherever it is to be.
#pragma once

#include "client/dialogue.hpp"
#include "client/runs.hpp"
#include "client/upload.hpp"
#include "client/wish.hpp"

namespace ferry {

struct Started {
    Registration run;
    RunStatus status;
    std::optional<EntryNumber> since;  // where this start's attempts begin; nothing if there was nothing to resume
};

// Sends nothing and submits nothing.
reply::Plan rehearse_run(Link& link, const Wish& wish, Dialogue& dialogue);

struct Foresight {
    RunProspect prospect;
    Bytes to_send = 0;
    unsigned to_install = 0;  // packages
};
// Sends and installs nothing. Throws if it cannot run there.
Foresight foresee_run(Link& link, const Wish& wish, Dialogue& dialogue);

// From here on Ctrl-C is only noted, so that a submission is never left half made.
Started start_run(Link& link, const Wish& wish, Dialogue& dialogue);
Started resume_run(Link& link, const Registration& registered, const Choices& typed, Dialogue& dialogue);

// Gives the run a number while `submit` creates it, and takes that back if it is refused.
Started enrol(Link& link, Registration run, Upload* upload, const Strings& ancestors,
              const std::function<RunStatus(std::uint32_t number)>& submit);
// Sends the run's project as it is now, if it came from a laptop and is here.
Resumption current_code(Link& link, Registration& run, const RunStatus& status, const Choices& typed,
                        std::optional<Upload>& upload, Dialogue& dialogue);

struct Checked {
    ScriptFindings findings;
    bool is_examined = false;
};
// Asks no scheduler, and installs nothing.
Checked check_run(Link& link, const Wish& wish, Dialogue& dialogue);

}  // namespace ferry
