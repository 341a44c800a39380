// Where ferry keeps things on this machine.
#pragma once

#include <string>

namespace ferry {

std::string state_folder();
std::string user_settings_file();
// The nearest folder at or above this one that holds ferry.toml, .here, *.Rproj or .git; else this one.
std::string project_around(const std::string& folder);
// Where runs live unless a setting says otherwise.
std::string default_workspace(bool embedded);
// `~/x` under $HOME. Anything else is unchanged.
std::string with_home_expanded(const std::string& path);
// Copies this program to a name made from its content, so that no upgrade pulls it from under a job.
std::string program_path_in(const std::string& workspace);
void install_program(const std::string& path);

}  // namespace ferry
