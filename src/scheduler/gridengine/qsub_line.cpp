#include "scheduler/gridengine/qsub_line.hpp"

#include <fmt/core.h>

#include "scheduler/job_script.hpp"
#include "scheduler/options.hpp"
#include "scheduler/replies.hpp"

namespace ferry::gridengine {
namespace {

bool is_hardware(const RawOption& option) {
    return option.name() == "-pe" ||
           (option.name() == "-l" && contains_any(lowercase(option.value()), {"gpu", "excl"}));
}

bool names_environment(const JobRequest& request) {
    return std::ranges::count(options_for(request, false, is_hardware), "-pe", &RawOption::name) > 0;
}

// Lower is better. Nothing if it could not give the job its shape.
std::optional<int> fitness(const ParallelEnvironment& environment, const JobRequest& request) {
    const auto size = request.geometry();
    const auto& terms = *request.terms;
    const auto fixed = to_number<unsigned>(environment.rule);
    const bool keeps_together = environment.rule == "$pe_slots";
    if (size.ranks == 1)
        return keeps_together ? std::optional(0) : fixed == size.cpus ? std::optional(1) : std::nullopt;
    const bool wants_one_host = size.nodes == 1 && (terms.spread.nodes_typed || terms.cpus > 1);
    if (keeps_together) return size.nodes == 1 ? std::optional(wants_one_host ? 0 : 3) : std::nullopt;
    if (!environment.starts_ranks) return {};
    if (fixed == size.cpus) return 1;
    if (size.nodes == 1 || !terms.spread.nodes_typed)
        return fixed ? std::nullopt : std::optional(environment.rule == "$fill_up" ? 2 : 4);
    // Several hosts were asked for, and one that fills up may give only one: idle slots are the smaller evil.
    constexpr int kLastResort = 100000;
    if (fixed) return *fixed > size.cpus ? std::optional(2 + static_cast<int>(*fixed)) : std::nullopt;
    if (environment.rule == "$fill_up") return kLastResort;
    return terms.cpus == 1 ? 2 : kLastResort + 1;
}

std::string environment_for(const JobRequest& request) {
    const auto& dialect = request.terms->site.dialect;
    if (!dialect.named_environment.empty()) return dialect.named_environment;
    std::optional<std::tuple<int, bool, std::string>> best;
    for (const auto& environment : dialect.environments) {
        const auto fit = fitness(environment, request);
        if (!fit) continue;
        // Sites keep others for single applications.
        const bool is_usual = contains_any(environment.name, {"smp", "shared", "thread", "omp", "mpi", "orte"});
        const std::tuple own(*fit, !is_usual, environment.name);
        if (!best || own < *best) best = own;
    }
    return best ? std::get<std::string>(*best) : "";
}

// An environment with a fixed rule gives each host that many slots, or none.
Geometry slots_for(const JobRequest& request) {
    auto size = request.geometry();
    if (size.nodes * size.cpus == 1 || names_environment(request)) return size;
    const auto& environments = request.terms->site.dialect.environments;
    const auto chosen = std::ranges::find(environments, environment_for(request), &ParallelEnvironment::name);
    if (chosen != environments.end()) size.cpus = std::max(size.cpus, to_number<unsigned>(chosen->rule).value_or(0));
    return size;
}

Strings resources_of(const JobRequest& request, bool with_measured) {
    const auto& terms = *request.terms;
    const auto& dialect = terms.site.dialect;
    const auto size = slots_for(request);
    Strings list{"h_rt=" + clock_text(request.time())};
    for (const auto& resource : request.memory_resources()) {
        if (resource.is_measured && !with_measured) continue;
        list.push_back(fmt::format("{}={}M", resource.name, divide_up(size.memory_as(resource), kMiB)));
    }
    if (size.gpus > 0 && dialect.gpus) {
        // What counts for each slot can only be a fraction, rounded down so that the product is not over.
        const double each = dialect.gpus->per == Per::core
                                ? std::floor(1e4 * size.gpus / size.cpus) / 1e4
                                : static_cast<double>(size.share(size.gpus, dialect.gpus->per));
        list.push_back(fmt::format("{}={}", dialect.gpus->name, each));
        if (!terms.gpu_type.empty()) list.push_back("gpu_type=" + terms.gpu_type);
    }
    if (request.intent.shape.whole_node && !dialect.exclusive.empty()) list.push_back(dialect.exclusive + "=true");
    if (!request.avoided_hosts.empty()) list.push_back("h=!" + join(request.avoided_hosts, "&!"));
    return list;
}

Strings allocation_options(const JobRequest& request, bool only_verifiable) {
    const auto& terms = *request.terms;
    const auto size = slots_for(request);
    Strings words;
    if (!terms.account.empty()) append(words, {terms.site.dialect.has_project ? "-P" : "-A", terms.account});
    if (const auto queue = request.queue(); !queue.empty()) append(words, {"-q", queue});
    if (size.nodes * size.cpus > 1 && !names_environment(request)) {
        append(words, {"-pe", environment_for(request), std::to_string(size.nodes * size.cpus)});
    }
    append(words, {"-l", join(resources_of(request, !only_verifiable), ",")});
    if (!only_verifiable || can_be_verified(request)) append(words, words_of(options_for(request, false, is_hardware)));
    append(words, {"-N", job_name(request, request.spec->name)});
    return words;
}

}  // namespace

void check_options(const Strings& options) {
    refuse_contradictions(options, false,
                          {{"-l h_rt", "--time"},
                           {"-l h_vmem", "--mem"},
                           {"-l m_mem_free", "--mem"},
                           {"-t", "--each"},
                           {"-tc", "-j"},
                           {"-N", "--name"},
                           {"-sync", "ferry wait"},
                           {"-verify", "--dry-run"},
                           {"-w", "--dry-run"},
                           {"-b", "-- COMMAND"}});
}

std::optional<Refusal> lack_for(const JobRequest& request) {
    const auto size = request.geometry();
    if (size.gpus > 0 && !request.terms->site.dialect.gpus) {
        return Refusal{Objection::other, "Grid Engine here has no resource that counts GPUs",
                       "set `gpu_resource` to the one that the site's documentation names (see qconf -sc)"};
    }
    if (size.nodes * size.cpus > 1 && !names_environment(request) && environment_for(request).empty()) {
        return Refusal{Objection::other,
                       size.nodes > 1 ? "no parallel environment here starts ranks on several hosts"
                                      : "no parallel environment here keeps a job's cores on one host",
                       "set `parallel_environment` to the one that the site's documentation names (see qconf -spl)"};
    }
    return request.misfit();
}

bool can_be_verified(const JobRequest& request) {
    return std::ranges::none_of(request.terms->site.dialect.memory, &Resource::is_measured) &&
           std::ranges::count(options_for(request, false, is_hardware), "-l", &RawOption::name) == 0;
}

Strings qsub_line(const JobRequest& request) {
    Strings words{"qsub", "-terse"};
    append(words, allocation_options(request, false));
    // A missing folder or log would leave the job held in error.
    append(words, {"-b", "n", "-S", "/bin/sh", "-wd", "/", "-j", "y", "-o", "/dev/null"});
    if (can_be_verified(request)) append(words, {"-w", "e"});
    if (request.intent.count > 1) append(words, {"-t", fmt::format("1-{}", request.intent.count)});
    if (!request.after.empty()) append(words, {"-hold_jid", join(whole_jobs(request.after, '.'), ",")});
    if (request.delay > 0) append(words, {"-a", time_from_now(request.delay, "%Y%m%d%H%M.%S")});
    if (request.intent.mail) words.emplace_back("-h");
    if (request.sends_mail()) append(words, {"-m", "b", "-M", request.terms->mail});
    return words;
}

Strings verifying_line(const JobRequest& request) {
    Strings words{"qsub", "-w", "v"};
    append(words, allocation_options(request, true));
    return words;
}

Strings qrsh_line(const JobRequest& request, const std::string& program, TerminalWish wish) {
    Strings words{"qrsh", "-now", "n", "-pty", wish.has_terminal ? "y" : "n", "-v", "TERM"};
    append(words, allocation_options(request, false));
    if (wish.x11) append(words, {"-v", "DISPLAY"});
    words.push_back(shell_quote(program));  // a shell reads it
    return words;
}

}  // namespace ferry::gridengine
