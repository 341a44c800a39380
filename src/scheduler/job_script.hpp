// The script and the name of a job, alike on every scheduler.
#pragma once

#include "scheduler/scheduler.hpp"

namespace ferry {

std::string job_script(const JobRequest& request);
// `<label>.ferry-<uid>-<batch>`: the tag is how a job is found again when its submission gave no answer.
std::string job_name(const JobRequest& request, std::string_view label);
// Sets the job's name, and its run and batch if the name bears a tag.
void read_tag(std::string_view name, Job& job);

}  // namespace ferry
