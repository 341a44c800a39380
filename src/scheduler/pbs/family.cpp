#include "scheduler/pbs/family.hpp"

#include <fmt/core.h>

#include "scheduler/job_script.hpp"
#include "scheduler/options.hpp"
#include "scheduler/pbs/gauge.hpp"
#include "scheduler/pbs/pbs.hpp"
#include "scheduler/pbs/replies.hpp"
#include "util/file.hpp"
#include "util/platform.hpp"

namespace ferry::pbs {
namespace {

constexpr std::size_t kIdsAtOnce = 500;
constexpr int kDependencyAttempts = 3;

constexpr SchedulerVariables kVariables{
    .of_a_job =
        "PBS_JOB* PBS_ARRAY* PBS_O_* PBS_NODE* PBS_NUM_* PBS_NP PBS_GPUFILE PBS_MICFILE PBS_ENVIRONMENT "
        "PBS_MOMPORT PBS_QUEUE PBS_TASKNUM PBS_VNODENUM PBS_WALLTIME NCPUS",
    .configuration = "PBS_*",
    .meddling = "PBS_DPREFIX PBS_QSTAT_*"};

bool is_hardware(const RawOption& option) {
    return option.name() == "-n" || (option.name() == "-l" && contains_any(lowercase(option.value()), {"gpu", "excl"}));
}

// A job has one `select` or `nodes`, so what the user's asks of each node goes into ferry's.
std::string take_demands(std::vector<RawOption>& options) {
    std::string demands;
    std::erase_if(options, [&](const RawOption& option) {
        const auto value = option.value();
        if (option.name() != "-l" || !starts_with_any(value, {"select=", "nodes="}) || contains(value, ","))
            return false;
        for (const auto part : split(std::string_view(value).substr(value.find('=') + 1), ':')) {
            if (!all_digits(part)) demands.append(":").append(part);
        }
        return true;
    });
    return demands;
}

}  // namespace

Family::Family(SchedulerSetup setup) : CommandScheduler("pbs", std::move(setup), kVariables) {}

bool Family::is_torque() const { return setup().site.dialect.flavour == kTorque; }

std::unique_ptr<Gauge> Family::gauge() { return make_gauge(inquiry(), is_torque()); }

Discovery Family::discover(const std::string& /*account*/, const std::string& queue) {
    SiteReplies replies{.server = answer({"qstat", "-B", "-f"}), .user = user_name()};
    if (!replies.server.empty()) {
        replies.queues = answer({"qstat", "-Q", "-f"});
        replies.nodes = answer({"pbsnodes", "-a"});
    }
    const auto groups = contains(replies.queues, "acl_group") ? answer({"id", "-Gn"}) : "";
    for (const auto group : fields_of(groups)) replies.groups.emplace_back(group);
    Discovery found{.site = setup().site};
    read_site(replies, queue, found);
    return found;
}

void Family::check_options(const Strings& options) const {
    refuse_contradictions(options, true,
                          {{"-l walltime", "--time"},
                           {"-l mem", "--mem"},
                           {"-l ncpus", "--cpus"},
                           {"-l ppn", "--cpus"},
                           {"-l mpiprocs", "--ranks"},
                           {is_torque() ? "-t" : "-J", "--each"},
                           {"-N", "--name"},
                           {"-I", "ferry shell"},
                           {"-z", "--json"},
                           {"-W block", "ferry wait"}});
}

Strings Family::allocation_options(const JobRequest& request) const {
    Strings words;
    if (!request.terms->account.empty()) append(words, {"-A", request.terms->account});
    if (const auto queue = request.queue(); !queue.empty()) append(words, {"-q", queue});
    auto raw = options_for(request, true, is_hardware);
    append(words, resource_options(request, take_demands(raw)));
    append(words, {"-l", "walltime=" + clock_text(request.time()), "-m", "n"});
    append(words, words_of(raw));
    append(words, {"-N", job_name(request, request.spec->name)});
    return words;
}

Strings Family::command_for(const JobRequest& request) const {
    Strings words{"qsub"};
    append(words, allocation_options(request));
    append(words, {"-S", "/bin/sh", "-j", "oe", "-o", "/dev/null"});
    if (request.intent.count > 1) append(words, array_options(request.intent.count));
    if (!request.after.empty()) append(words, {"-W", "depend=" + dependency_on(whole_jobs(request.after, '[', "[]"))});
    if (request.delay > 0) append(words, {"-a", time_from_now(request.delay, "%Y%m%d%H%M.%S")});
    if (request.intent.mail) words.emplace_back("-h");
    if (request.sends_mail()) append(words, {"-m", "b", "-M", request.terms->mail});
    return words;
}

// A job that is to wait for one which has just gone is refused by Torque. PBS Pro accepts it, and then deletes it.
Submission Family::offer(const JobRequest& request) {
    if (auto refusal = request.misfit()) return {.refusal = refusal};
    for (int attempt = 1;; ++attempt) {
        const auto timely = after_live_jobs(request);
        auto submission = read_qsub(hand_over(command_for(timely), timely), request.intent.count);
        const bool was_too_late =
            !timely.after.empty() && (submission.jobs.empty() ? contains(lowercase(submission.trouble), "dependency")
                                                              : are_gone(submission.jobs));
        if (!was_too_late) return submission;
        if (attempt == kDependencyAttempts) return {.trouble = "PBS did not keep a job that was to wait for others"};
    }
}

bool Family::are_gone(const Strings& jobs) const {
    const auto result = ask({"qstat", "-f", "-t"}, whole_jobs(jobs, '[', "[]"));
    return did_its_part(result, {"unknown job", "has finished"}) &&
           std::ranges::all_of(read_qstat(result.output, is_torque()),
                               [](const Job& job) { return is_final(job.state); });
}

// By the user's own ids, so that nobody else's job is in it.
Listing Family::ask_for_listing() const {
    const auto selected = ask({"qselect", "-u", user_name()});
    if (!selected.ok()) return failure_of("qselect", selected);
    Strings ids;
    for (const auto line : lines_of(selected.output)) ids.push_back(short_id(line));
    std::erase(ids, "");
    ids = whole_jobs(ids, '[', "[]");
    std::string text;
    for (std::span rest(ids); !rest.empty(); rest = rest.subspan(std::min(rest.size(), kIdsAtOnce))) {
        const auto some = rest.first(std::min(rest.size(), kIdsAtOnce));
        const auto result = ask({"qstat", "-f", "-t"}, {some.begin(), some.end()});
        if (!did_its_part(result, {"unknown job", "has finished"})) return failure_of("qstat", result);
        text += result.output + "\n";
    }
    return {.jobs = read_listing(text, ids, is_torque())};
}

// An array's element in a list of jobs can crash the server of OpenPBS 23, so each range of them goes alone.
bool Family::ask_to_cancel(const Strings& jobs) const {
    std::vector<Strings> lists(1);
    std::map<std::string, RangeSet> arrays;
    for (const auto& job : jobs) {
        const auto parts = fields_of(job, "[]");
        const auto index = parts.size() > 1 && !is_torque() ? to_number<std::uint32_t>(parts[1]) : std::nullopt;
        index ? arrays[std::string(parts[0])].insert(*index) : lists[0].push_back(job);
    }
    for (const auto& [array, indices] : arrays) {
        const auto ranges = indices.text();
        for (const auto range : split(ranges, ',')) lists.push_back({fmt::format("{}[{}]", array, range)});
    }
    bool is_done = true;
    for (const auto& list : lists) {
        is_done &= list.empty() || did_its_part(ask({"qdel"}, list), {"unknown job", "nonexistent job", "has finished",
                                                                      "invalid for state"});
    }
    return is_done;
}

bool Family::is_named_by(const std::string& job, const std::string& typed) const {
    return Scheduler::is_named_by(job, replaced(short_id(typed), "[]", ""));
}

bool Family::release(const std::string& job, const JobRequest& request, const std::string& subject) {
    answer({"qalter", "-N", job_name(request, subject), job});
    return did_its_part(ask({"qrls", job}), {"unknown job", "has finished", "invalid for state"});
}

Strings Family::terminal_line(const JobRequest& request, const std::string& program, TerminalWish wish) {
    Strings line{"qsub", "-I"};
    if (wish.x11) line.emplace_back("-X");
    append(line, allocation_options(request));
    append(line, {is_torque() ? "-x" : "--", program});
    return line;
}

JobIdentity Family::identify(const Environment& environment) const {
    JobIdentity self{.job = short_id(value_of(environment, "PBS_JOBID")), .host = platform::host_name()};
    if (const auto parts = fields_of(self.job, "[]"); parts.size() > 1) {
        self.index = to_number<std::uint32_t>(parts[1]).value_or(1);
    }
    return self;
}

// Torque's file has a line for each core, and PBS Pro's one for each rank.
std::vector<HostShare> Family::hosts(const Environment& environment) const {
    return read_host_lines(read_if_present(value_of(environment, "PBS_NODEFILE")).value_or(""));
}

}  // namespace ferry::pbs
