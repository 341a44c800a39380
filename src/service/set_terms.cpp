#include "service/set_terms.hpp"

#include <fmt/core.h>

#include "plan/tunables.hpp"
#include "scheduler/local/local.hpp"
#include "service/places.hpp"
#include "util/clock.hpp"
#include "util/error.hpp"
#include "util/file.hpp"
#include "util/hash.hpp"
#include "util/platform.hpp"

namespace ferry {
namespace {

constexpr Seconds kNetworkCacheTime = kMinute;

std::string existing_part_of(std::string path) {
    while (!is_folder(path) && path != "/") path = parent_of(path);
    return path;
}

// The user's word outranks what was discovered.
void apply_overrides(const Settings& settings, Site& site) {
    if (site.embedded) {
        site.common_node.cpus = settings.count("cores", site.common_node.cpus);
        site.common_node.memory = static_cast<Bytes>(settings.amount("memory").value_or(site.common_node.memory));
        site.largest_node = site.common_node;
    } else {
        site.min_job_time = settings.amount("min_job_time").value_or(site.min_job_time);
        site.max_job_time = settings.amount("max_job_time").value_or(site.max_job_time);
    }
    site.max_jobs = settings.count("max_jobs", site.max_jobs);
    site.cache_time = settings.amount("cache_time").value_or(site.cache_time);
    site.poll_interval = settings.amount("poll_interval").value_or(site.poll_interval);
    site.command_timeout = settings.amount("command_timeout").value_or(site.command_timeout);
}

struct Room {
    double guess = 0;
    double usual = 0;  // a guess starts within this
    double most = 0;
};

Limit limit_from(std::optional<double> typed, std::optional<double> ceiling, Room room) {
    const auto within = [](double amount, double most) { return most > 0 ? std::min(amount, most) : amount; };
    if (typed) return {*typed, std::max(*typed, within(ceiling.value_or(0), room.most)), true};
    const auto start = within(within(room.guess > 0 ? room.guess : ceiling.value_or(0), room.usual), room.most);
    const auto top = within(ceiling.value_or(start * tunable::kGuessCeiling), room.most);
    return {std::min(start, top), top, false};
}

void set_limits(const Settings& settings, Terms& terms) {
    const auto& site = terms.site;
    const bool guesses = !site.embedded;
    auto memory_guess = tunable::kGuessedMemory;
    if (const auto& node = site.common_node; terms.whole_node && node.memory > tunable::kWorkerHeadroom) {
        memory_guess = (node.memory - tunable::kWorkerHeadroom) / std::max(1U, node.cpus / terms.cpus);
    }
    terms.memory =
        limit_from(settings.amount("mem"), settings.amount("max_mem"),
                   {guesses ? static_cast<double>(memory_guess) : 0, static_cast<double>(site.common_node.memory),
                    static_cast<double>(site.largest_node.memory)});
    terms.time = limit_from(settings.amount("time"), settings.amount("max_time"),
                            {guesses ? tunable::kGuessedTime : 0, site.usual_queue_time, site.max_job_time});
}

// A cluster is left to refuse in its own words, but for a time that ferry would otherwise cut silently.
void check_fit(const Terms& terms) {
    const auto& site = terms.site;
    if (site.max_job_time > 0 && terms.time.start > site.max_job_time) {
        throw Error(Blame::cluster,
                    fmt::format("--time {} is over the queue's time limit of {}", format_span(terms.time.start),
                                format_span(site.max_job_time)),
                    "a shorter --time, or a --queue that allows longer jobs");
    }
    if (!site.embedded && terms.whole_node && site.common_node.cpus == 0) {
        throw Error(Blame::cluster, "--whole-node needs the size of a node, and the scheduler did not tell it",
                    "name the partition with --queue");
    }
    if (!site.embedded) return;
    if (terms.cpus > site.common_node.cpus) {
        throw bad_input(
            fmt::format("--cpus {} is more than this machine's {}", terms.cpus, counted(site.common_node.cpus, "core")),
            "fewer --cpus, or a cluster");
    }
    if (terms.memory.start > static_cast<double>(site.common_node.memory)) {
        throw bad_input(
            fmt::format("--mem {} is more than this machine's {} of memory",
                        format_size(static_cast<Bytes>(terms.memory.start)), format_size(site.common_node.memory)),
            "less --mem, or a cluster");
    }
}

void set_mail(const Settings& settings, Terms& terms) {
    terms.mail = settings.text("mail");
    if (terms.mail.empty()) return;
    const auto events = join(settings.list("mail_on"), ",");
    for (const auto mail : {MailEvent::begin, MailEvent::end, MailEvent::fail}) {
        if (contains(events.empty() ? "end" : events, name_of(mail))) terms.mail_on.push_back(mail);
    }
    if (terms.site.embedded && !find_program("sendmail", variable("PATH") + ":/usr/sbin:/usr/lib", ".")) {
        throw bad_input("--mail needs `sendmail` on this machine, and there is none", "--notify COMMAND instead");
    }
}

Terms terms_from(const Settings& settings, const Site& site) {
    Terms terms{.cpus = settings.count("cpus", 1),
                .parallel = settings.count("parallel"),
                .workers = settings.count("workers"),
                .stagger = settings.amount("stagger").value_or(0),
                .retries = settings.count("retries"),
                .keep_going = settings.flag("keep_going"),
                .whole_node = settings.flag("whole_node"),
                .budget = settings.amount("budget").value_or(0),
                .account = settings.text("account"),
                .queue = settings.text("queue"),
                .options = settings.list("options"),
                .notify = settings.text("notify"),
                .env = settings.list("env"),
                .site = site};
    set_limits(settings, terms);
    set_mail(settings, terms);
    check_fit(terms);
    return terms;
}

void choose_account(const Discovery& found, Arrangement& made) {
    auto& terms = made.terms;
    const auto names_one = [](const auto& option) {
        return contains(" " + option, " -A") || contains(" " + option, " --account");
    };
    if (!terms.account.empty() || std::ranges::any_of(terms.options, names_one)) return;
    terms.account = found.default_account;
    if (found.accounts.size() < 2) return;
    made.notes.push_back(
        fmt::format("You have several accounts: {}. This run uses {}. Choose with --account NAME, or `account = "
                    "\"NAME\"` in ferry.toml.",
                    join(found.accounts, ", "), terms.account.empty() ? "the scheduler's default" : terms.account));
}

}  // namespace

Arrangement arrange(const std::string& cluster, const Settings& settings, const std::string& workspace) {
    const bool embedded = cluster == "local";
    Arrangement made{.workspace = workspace.empty() ? with_home_expanded(settings.text("workspace")) : workspace,
                     .environment = current_environment()};
    if (made.workspace.empty()) made.workspace = default_workspace(embedded);
    if (!made.workspace.starts_with('/')) {
        throw bad_input("the workspace " + in_quotes(made.workspace) + " is not a full path",
                        "one that starts with / or ~/");
    }
    Site site{.cache_time = platform::may_be_stale(existing_part_of(made.workspace)) ? kNetworkCacheTime : 0};
    // A run that a local task starts would wait for ever for the cores that the task holds, so it gets those.
    const auto lender = embedded && !variable("FERRY_TASK").empty() ? variable(kLocalJobVariable) : "";
    const auto lent = lender.empty() ? "" : "within/" + to_hex(hash_of(variable("FERRY_RUN") + " " + lender)) + "/";
    if (embedded) site.spool = fmt::format("{}/local/{}{}", state_folder(), lent, platform::host_name());
    apply_overrides(settings, site);

    const auto asker = make_scheduler(cluster, {site, made.workspace, made.environment});
    auto found = asker->discover(settings.text("account"), settings.text("queue"));
    apply_overrides(settings, found.site);
    if (!lender.empty()) {
        found.site.common_node.cpus = std::max(1U, to_number<unsigned>(variable("FERRY_CPUS")).value_or(1));
    }
    asker->check_options(settings.list("options"));
    if (found.site.max_jobs > 0) {
        const auto listing = asker->list(real_clock().now());
        found.site.other_jobs = static_cast<unsigned>(
            std::ranges::count_if(listing.jobs, [](const Job& job) { return !is_final(job.state); }));
    }
    std::erase_if(made.environment, [&](const auto& entry) {
        return asker->is_job_variable(entry.first) || entry.first == kLocalJobVariable;
    });
    made.terms = terms_from(settings, found.site);
    made.terms.program = program_path_in(made.workspace);
    made.scheduler = make_scheduler(cluster, {found.site, made.workspace, made.environment});
    choose_account(found, made);
    return made;
}

}  // namespace ferry
