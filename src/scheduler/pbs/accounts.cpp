// PBS keeps its accounting log on its server, where few may read it. The others get the jobs that `qstat` remembers.
#include <fmt/core.h>

#include "scheduler/pbs/gauge.hpp"
#include "scheduler/pbs/replies.hpp"
#include "util/error.hpp"
#include "util/file.hpp"

namespace ferry::pbs {
namespace {

// As the accounting log has it. Empty for a job that has not ended, or that never started and so has no such record.
std::string end_record_of(const Record& job, Seconds now) {
    const auto moment = [&](std::initializer_list<const char*> keys) {
        for (const auto* key : keys) {
            if (const auto date = read_date(job[key], {kDateFormat}, now)) return static_cast<std::int64_t>(*date);
        }
        return std::int64_t{0};
    };
    const auto start = moment({"stime", "start_time"});
    if (!contains_any(job["job_state"], {"F", "X", "C"}) || start == 0) return {};
    const auto end = moment({"obittime", "comp_time", "mtime"});
    auto line = fmt::format("{};E;{};ctime={} start={} end={}", time_from_now(0, "%m/%d/%Y %H:%M:%S"), job.heading,
                            moment({"ctime"}), start, end);
    const auto add = [&](std::string_view key, const std::string& value) {
        if (!value.empty()) line += fmt::format(" {}=\"{}\"", key, replaced(value, "\"", "'"));
    };
    add("user", job["Job_Owner"].substr(0, job["Job_Owner"].find('@')));
    add("Exit_status", job["Exit_status"] + job["exit_status"]);
    for (const auto& [key, name] : {std::pair("group", "egroup"), {"account", "Account_Name"}, {"jobname", "Job_Name"}})
        add(key, job[name]);
    for (const auto& [key, value] : job.values) {
        if (starts_with_any(key, {"Resource_List.", "resources_used.", "exec_", "queue", "project"})) add(key, value);
    }
    return line + "\n";
}

}  // namespace

LogPlace log_place(bool is_torque) {
    const auto file = variable("PBS_CONF_FILE");
    auto home = variable(is_torque ? "TORQUE_HOME" : "PBS_HOME");
    if (home.empty() && !is_torque)
        home = setting_in(read_if_present(file.empty() ? "/etc/pbs.conf" : file).value_or(""), "PBS_HOME");
    if (home.empty()) home = is_torque ? "/var/spool/torque" : "/var/spool/pbs";
    return {home + "/server_priv/accounting"};
}

std::string tell_ended(const Inquiry& inquiry, bool is_torque, const GiveText& give) {
    const Strings words = is_torque ? Strings{"qstat", "-f", "-t"} : Strings{"qstat", "-x", "-f", "-t"};
    const auto result = inquiry.ask(words);
    if (contains(result.errors, "history")) {
        throw Error(Blame::cluster,
                    "this PBS remembers no job that has ended, and its accounting log cannot be read here",
                    "ask the administrators for the files in server_priv/accounting, and import those");
    }
    std::string log;
    for (const auto& job : read_records(output_of(words, result), "Job Id:")) log += end_record_of(job, inquiry.now);
    give("qstat", log);
    return "The accounting log cannot be read here, so these are only the jobs that qstat still remembers. Pull often.";
}

}  // namespace ferry::pbs
