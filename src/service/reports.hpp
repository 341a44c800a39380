// What a run, or any job of the scheduler's, has asked for and used.
#pragma once

#include "plan/account.hpp"
#include "service/profiles.hpp"
#include "service/task_table.hpp"

namespace ferry {

Account report_on_run(TaskTable& table);
// Nothing if the scheduler does not know the job. An array's elements are taken together.
std::optional<Account> report_on_job(const Setup& setup, const std::string& id);

}  // namespace ferry
