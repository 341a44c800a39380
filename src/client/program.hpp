// Starting ferry on a cluster, and copying it there first if it is missing.
#pragma once

#include "remote/session.hpp"
#include "service/settings.hpp"

namespace ferry {

// `uname -sm` there. Throws unless this ferry is meant for that, or carries a build that is.
std::string check_machine(const Connection& connection, const Settings& settings);

// `machine` is what `check_machine` last gave, if anything.
std::unique_ptr<Session> start_server(const Connection& connection, const Settings& settings,
                                      const std::string& machine, std::optional<Seconds> deadline);

}  // namespace ferry
