// The commands. Each returns its exit status.
#pragma once

#include "cli/arguments.hpp"
#include "client/fetch.hpp"
#include "client/wish.hpp"

namespace ferry {

constexpr int kExitFailed = 1;
constexpr int kExitBadInput = 2;
constexpr int kExitCluster = 3;
constexpr int kExitDetached = 130;

int run_command_line(const Arguments& arguments);
int wait_command(const Arguments& arguments);
int resume_command(const Arguments& arguments);
int status_command(const Arguments& arguments);
int tasks_command(const Arguments& arguments);
int logs_command(const Arguments& arguments);
int cancel_command(const Arguments& arguments);
int clean_command(const Arguments& arguments);
int fetch_command(const Arguments& arguments);
int cluster_command(const Arguments& arguments);
int login_command(const Arguments& arguments);
int logout_command(const Arguments& arguments);
int doctor_command(const Arguments& arguments);
int reference_command(const Arguments& arguments);
int check_command(const Arguments& arguments);
int modules_command(const Arguments& arguments);
int install_command(const Arguments& arguments);
int shell_command(const Arguments& arguments);
int notebook_command(const Arguments& arguments);
int debug_command(const Arguments& arguments);
int estimate_command(const Arguments& arguments);
int report_command(const Arguments& arguments);
int capacity_command(const Arguments& arguments);
int share_command(const Arguments& arguments);
int usage_command(const Arguments& arguments);
int graph_command(const Arguments& arguments);
int web_command(const Arguments& arguments);
int view_command(const Arguments& arguments);
int call_command(const Arguments& arguments);
int feed_command(const Arguments& arguments);
int collect_command(const Arguments& arguments);

std::optional<std::uint64_t> chosen_task(const Arguments& arguments);
// Throws if --map, --database or --timezone is wrong.
void check_usage_options(const Arguments& arguments);
Wish wish_from(const Arguments& arguments);
// The run that the one operand names.
Registration named_run(const Arguments& arguments, const std::string& command);
// Each once, however often it is among them.
void warn_of(const std::vector<Complaint>& problems);
// Passes a task's output on to the stream of the same kind.
void relay(Stream stream, std::string_view bytes);

}  // namespace ferry
