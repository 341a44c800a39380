// A job script's directives as part of a request. They rank between the settings and the options.
#pragma once

#include "scheduler/scripts/directives.hpp"
#include "service/request.hpp"
#include "service/set_terms.hpp"

namespace ferry {

// Of the script that the request names, if it can be read here.
Directives directives_for(const RunRequest& request, const Choices& profile);
// `head` is the start of a script's text.
Directives directives_in(std::string_view head, const std::string& name, const Setup& setup, const Choices& profile,
                         const Choices& typed, bool has_tasks);
// What counts as typed, with these.
Choices directed(const Directives& directives, const Choices& settings, const Choices& typed);

}  // namespace ferry
