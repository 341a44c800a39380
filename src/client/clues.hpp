// Finding out, where the command was typed, what software a run will need.
#pragma once

#include "client/upload.hpp"

namespace ferry {

// Where this machine's R keeps its answers.
Memory own_memory();

// With `upload`, they also tell which inputs would stay behind.
Clues clues_for(const RunRequest& request, Link& link, Upload* upload);
// Without the script's facts, which the cluster then finds in its copy. `script` may be only a name.
Clues clues_for_resume(const std::string& script, const std::string& workdir, const std::string& project, Link& link);
// With no packages named, of all that the project needs.
Clues clues_for_install(const RunRequest& request, const Strings& packages, Link& link);

}  // namespace ferry
