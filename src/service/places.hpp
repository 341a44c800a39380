// Where ferry keeps things on this machine.
#pragma once

#include <string>

namespace ferry {

std::string home_folder();
std::string state_folder();
std::string config_folder();
std::string user_settings_file();
// The nearest folder at or above this one that holds ferry.toml, .here, *.Rproj or .git; else this one.
std::string project_around(const std::string& folder);
std::string current_project();
// Where runs live unless a setting says otherwise.
std::string default_workspace(bool embedded);
// `~/x` under $HOME. Anything else is unchanged.
std::string with_home_expanded(const std::string& path);
// And `$NAME` or `${NAME}`, where that is set.
std::string with_variables_expanded(const std::string& path);
// A name as part of a folder's.
std::string file_label(const std::string& name);

}  // namespace ferry
