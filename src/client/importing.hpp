// Where an import's logs come from.
#pragma once

#include "client/link.hpp"
#include "usage/importer.hpp"

namespace ferry {

// The files that these name, a folder's in the order of their names; `-` stays. Throws for one that is missing.
Strings logs_among(const Strings& paths);
// Both throw once SIGINT, SIGTERM or SIGHUP has been caught.
void import_file(Importer& importer, const std::string& path);
// Gives what the cluster had to say.
Strings import_from_cluster(Importer& importer, Link& link, PullOrders orders);

}  // namespace ferry
