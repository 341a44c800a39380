// A stand-in for a folder of the user's, in which a trial can write.
#pragma once

#include <string>

namespace ferry {

// Makes `root` stand for the root folder, for one who works in `folder`. Within the project, folders are made and small
// files are copied, the nearest first and up to a limit. All else is a link to the real thing, `skipped` included.
void make_mirror(const std::string& root, const std::string& folder, const std::string& project,
                 const std::string& skipped);

}  // namespace ferry
