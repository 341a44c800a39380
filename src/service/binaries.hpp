// Copies of this program, and of the libraries in src/preload, for jobs to run.
#pragma once

#include <string>

namespace ferry {

// The name is made from the content, so that no upgrade pulls it from under a job.
std::string program_path_in(const std::string& workspace);
void install_program(const std::string& path);
void install_steady_heap(const std::string& path);
// These are named by their content too. Each gives its path.
std::string install_preload(const std::string& workspace);
std::string install_diverter(const std::string& workspace);
std::string install_warm_shim(const std::string& workspace);

}  // namespace ferry
