#include "service/set_terms.hpp"

#include <fmt/core.h>

#include "scheduler/local/local.hpp"
#include "scheduler/sendmail.hpp"
#include "service/binaries.hpp"
#include "service/places.hpp"
#include "service/resources.hpp"
#include "util/clock.hpp"
#include "util/error.hpp"
#include "util/file.hpp"
#include "util/hash.hpp"
#include "util/platform.hpp"

namespace ferry {
namespace {

constexpr Seconds kNetworkCacheTime = kMinute;
constexpr Seconds kAccountingAge = kHour;

// What a scheduler can tell. `take` decides between a setting and what is known so far.
void apply_limits(const Settings& settings, Site& site, const std::function<bool(double known)>& take) {
    const auto apply = [&](const char* key, auto& limit) {
        const auto amount = settings.amount(key);
        if (amount && take(static_cast<double>(limit))) limit = static_cast<std::decay_t<decltype(limit)>>(*amount);
    };
    apply("max_jobs", site.max_jobs);
    apply("node_gpus", site.node_gpus);
    if (site.embedded) return;
    apply("max_job_time", site.max_job_time);
    apply("node_cores", site.common_node.cpus);
    apply("node_memory", site.common_node.memory);
}

void apply_rules(const Settings& settings, Discovery& found) {
    auto& rules = found.site.rules;
    rules = {.whole_nodes_only = settings.flag("whole_nodes_only"),
             .memory_option = settings.flag("memory_option", true),
             .home_writable = settings.flag("home_writable", true),
             .jobs_can_submit = settings.flag("jobs_can_submit", rules.jobs_can_submit),
             .shortest_job = settings.amount("shortest_job").value_or(0)};
    const auto named = settings.text("queue").empty() ? settings.list("queues_by_time") : Strings();
    auto& queues = rules.queues_by_time;
    std::ranges::copy_if(found.queues, std::back_inserter(queues),
                         [&](const Queue& queue) { return std::ranges::count(named, queue.name) > 0; });
    std::ranges::stable_sort(queues, {}, [](const Queue& q) { return std::pair(q.max_time == 0, q.max_time); });
    if (!queues.empty()) found.site.usual_queue_time = queues.front().max_time;
}

void apply_dialect(const Settings& settings, Dialect& dialect) {
    const auto per = enum_named<Per>(settings.text("memory_per"));
    if (const auto name = settings.text("memory_resource"); !name.empty()) {
        const auto known = std::ranges::find(dialect.memory, name, &Resource::name);
        const auto usual = dialect.memory.empty() ? Per::host : dialect.memory[0].per;
        dialect.memory = {known != dialect.memory.end() ? *known : Resource{name, usual, contains(name, "vmem")}};
    }
    // PBS counts address space in a resource of its own.
    if (!dialect.flavour.empty() && dialect.memory.size() == 1 && dialect.memory[0].name == "mem" &&
        settings.flag("virtual_memory")) {
        dialect.memory.push_back({"vmem", dialect.memory[0].per, true});
    }
    for (auto& resource : dialect.memory) {
        resource.per = per.value_or(resource.per);
        if (dialect.memory.size() == 1) resource.is_virtual = settings.flag("virtual_memory", resource.is_virtual);
    }
    if (const auto unit = settings.text("memory_unit"); !unit.empty()) {
        dialect.limit_unit = dialect.reserve_unit = parse_size("1" + unit);
    }
    if (const auto name = settings.text("gpu_resource");
        !name.empty() && dialect.gpus.value_or(Resource()).name != name) {
        dialect.gpus = {name, dialect.gpus.value_or(Resource()).per};
    }
    dialect.named_environment = settings.text("parallel_environment");
}

void apply_overrides(const Settings& settings, Site& site) {
    if (site.embedded) {
        site.common_node.cpus = settings.count("cores", site.common_node.cpus);
        site.common_node.memory = static_cast<Bytes>(settings.amount("memory").value_or(site.common_node.memory));
        site.largest_node = site.common_node;
    } else {
        site.min_job_time = settings.amount("min_job_time").value_or(site.min_job_time);
    }
    site.cache_time = settings.amount("cache_time").value_or(site.cache_time);
    site.poll_interval = settings.amount("poll_interval").value_or(site.poll_interval);
    site.command_timeout = settings.amount("command_timeout").value_or(site.command_timeout);
}

void set_mail(const Settings& settings, Terms& terms) {
    terms.mail = settings.text("mail");
    if (terms.mail.empty()) return;
    const auto events = join(settings.list("mail_on"), ",");
    for (const auto mail : {MailEvent::begin, MailEvent::end, MailEvent::fail}) {
        if (contains(events.empty() ? "end" : events, name_of(mail))) terms.mail_on.push_back(mail);
    }
    if (terms.site.embedded && !has_sendmail()) {
        throw bad_input("--mail needs `sendmail` on this machine, and there is none", "--notify COMMAND instead");
    }
}

Terms terms_from(const Settings& settings, const Discovery& found, const Purpose& purpose) {
    const auto& site = found.site;
    Terms terms{.cpus = settings.count("cpus", 1),
                .parallel = settings.count("parallel"),
                .workers = settings.count("workers"),
                .stagger = settings.amount("stagger").value_or(0),
                .retries = settings.count("retries"),
                .keep_going = settings.flag("keep_going"),
                .whole_node = settings.flag("whole_node") || site.rules.whole_nodes_only,
                .budget = settings.amount("budget").value_or(0),
                .account = settings.text("account"),
                .queue = settings.text("queue"),
                .options = settings.list("options"),
                .notify = settings.text("notify"),
                .env = settings.list("env"),
                .site = site,
                .copy = {.share_above = static_cast<Bytes>(settings.amount("share_above").value_or(kShareAbove))},
                .fetch = settings.list("fetch"),
                .no_fetch = settings.flag("no_fetch"),
                .job_script = purpose.job_script,
                .session = purpose.session};
    set_resources(settings, found, terms);
    set_mail(settings, terms);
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
        fmt::format("You have several accounts: {}. This run uses {}.\n"
                    "Choose with --account NAME, or `account = \"NAME\"` in ferry.toml.",
                    join(found.accounts, ", "), terms.account.empty() ? "the scheduler's default" : terms.account));
}

}  // namespace

Layers::Layers(Choices profile_choices, Choices settings, const Choices& typed)
    : profile(profile_choices), own({}), all({}) {
    overlay(settings, typed);
    overlay(profile_choices, settings);
    own = Settings(std::move(settings));
    all = Settings(std::move(profile_choices));
}

Layers layers_for(const Setup& setup, const Choices& typed) {
    return {profile_for(setup).choices, setup.settings, typed};
}

std::string workspace_for(const Setup& setup, const Layers& layers) {
    auto workspace = with_variables_expanded(layers.all.text("workspace"));
    // A profile may name a variable that this user lacks.
    if (workspace.empty() || (layers.own.text("workspace").empty() && contains(workspace, "$"))) {
        workspace = default_workspace(setup.scheduler == "local" && !setup.is_remote());
    }
    if (!workspace.starts_with('/')) {
        throw bad_input("the workspace " + in_quotes(workspace) + " is not a full path",
                        "one that starts with / or ~/");
    }
    if (setup.scheduler != "local" && !layers.all.flag("home_writable", true) && is_in_home(workspace)) {
        throw bad_input(fmt::format("jobs on {} cannot write in the home folder, where the workspace {} is",
                                    setup.cluster, printable(workspace)),
                        fmt::format("set `workspace` under [cluster.{}] to a folder in scratch space", setup.cluster));
    }
    return tidy_path(workspace);
}

bool is_in_home(const std::string& path) {
    const auto home = real_path(variable("HOME"));
    return home && path_below(real_path(existing_part_of(path)).value_or(path), *home);
}

Discovery discover_site(const Setup& setup, const Layers& layers, const std::string& workspace, Freshness freshness) {
    const bool embedded = setup.scheduler == "local";
    const auto& settings = layers.all;
    Site site{.cache_time = platform::may_be_stale(existing_part_of(workspace)) ? kNetworkCacheTime : 0};
    // A run that a local task starts would wait for ever for the cores that the task holds, so it gets those.
    const auto lender = embedded && !variable("FERRY_TASK").empty() ? variable(kLocalJobVariable) : "";
    const auto lent = lender.empty() ? "" : "within/" + to_hex(hash_of(variable("FERRY_RUN") + " " + lender)) + "/";
    if (embedded) site.spool = fmt::format("{}/local/{}{}", state_folder(), lent, platform::host_name());
    apply_overrides(settings, site);
    SchedulerSetup asking{site, workspace, current_environment()};
    if (setup.is_remote()) asking.accounting_age = freshness == Freshness::fresh ? 0 : kAccountingAge;
    const auto asker = make_scheduler(setup.scheduler, std::move(asking));
    const auto queue = settings.text("queue");
    auto found =
        asker->discover(settings.text("account"), queue.empty() ? join(settings.list("queues_by_time"), ",") : queue);
    apply_limits(layers.profile, found.site, [](double known) { return known == 0; });
    apply_limits(layers.own, found.site, [](double /*known*/) { return true; });
    apply_overrides(settings, found.site);
    if (!embedded) apply_rules(settings, found);
    apply_dialect(settings, found.site.dialect);
    if (!lender.empty()) {
        found.site.common_node.cpus = std::max(1U, to_number<unsigned>(variable("FERRY_CPUS")).value_or(1));
    }
    return found;
}

Arrangement arrange(const Setup& setup, const Layers& layers, const std::string& workspace, Freshness freshness,
                    const Purpose& purpose) {
    if (!has_commands_of(setup.scheduler)) {
        throw Error(Blame::cluster,
                    fmt::format("{} has no commands of {} on PATH", setup.is_remote() ? setup.cluster : "this machine",
                                product_name(setup.scheduler)),
                    "load its module there, or choose another --on");
    }
    Arrangement made{.environment = current_environment()};
    auto found = discover_site(setup, layers, workspace, freshness);
    const auto asker = make_scheduler(setup.scheduler, {found.site, workspace, made.environment});
    asker->check_options(layers.all.list("options"));
    if (found.site.max_jobs > 0) {
        const auto listing = asker->list(real_clock().now());
        found.site.other_jobs = static_cast<unsigned>(
            std::ranges::count_if(listing.jobs, [](const Job& job) { return !is_final(job.state); }));
    }
    std::erase_if(made.environment, [&](const auto& entry) {
        return asker->is_job_variable(entry.first) || entry.first == kLocalJobVariable;
    });
    made.terms = terms_from(layers.all, found, purpose);
    made.terms.program = program_path_in(workspace);
    made.terms.profile = layers.profile.choices();
    if (setup.is_remote()) made.terms.settings = setup.settings;
    made.scheduler = make_scheduler(setup.scheduler, {found.site, workspace, made.environment});
    choose_account(found, made);
    return made;
}

}  // namespace ferry
