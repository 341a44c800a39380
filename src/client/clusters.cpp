#include "client/clusters.hpp"

#include <fmt/core.h>

#include "client/ending.hpp"
#include "client/program.hpp"
#include "service/places.hpp"

namespace ferry {
namespace {

std::string scheduler_named(const std::string& kind) {
    if (kind == "none") return "local";
    if (kind == "torque") return "pbs";
    if (std::ranges::count(kSchedulerKinds, kind) > 0) return kind;
    throw bad_input("this ferry cannot drive the scheduler " + in_quotes(kind),
                    "--scheduler slurm, gridengine, pbs (also for Torque), lsf or none");
}

ClusterRecord record_for(const NewCluster& wanted) {
    if (!is_cluster_name(wanted.name)) {
        throw bad_input(in_quotes(wanted.name) + " cannot name a cluster",
                        "letters, digits, - _ and . only; `local`, `auto` and the schedulers' own names are taken");
    }
    const auto& host = wanted.host;
    const bool odd = std::ranges::any_of(
        host, [](unsigned char c) { return c <= ' ' || contains("'\"`$;&|<>()", std::string(1, c)); });
    if (host.empty() || host.starts_with('-') || host.ends_with('@') || odd) {
        throw bad_input(in_quotes(host) + " is not a host", "USER@HOST, or an alias from your ssh configuration");
    }
    ClusterRecord record{.name = wanted.name, .host = host};
    if (std::ranges::count(added_clusters(), wanted.name) > 0) {
        if (auto before = read_cluster(wanted.name); before.host == host) record = std::move(before);
    }
    if (wanted.ssh_config) {
        record.ssh_config = tidy_path(absolute_path(with_home_expanded(*wanted.ssh_config), current_folder()));
        if (!path_exists(record.ssh_config) || is_folder(record.ssh_config)) {
            throw bad_input("--ssh-config: there is no file " + in_quotes(*wanted.ssh_config), "check the name");
        }
    }
    if (wanted.scheduler) record.survey.scheduler = scheduler_named(*wanted.scheduler);
    record.account = wanted.account.value_or(record.account);
    return record;
}

void refuse_retired(const ClusterRecord& record, const std::string& host) {
    const auto profiles = all_profiles({});
    const auto fitting =
        std::ranges::find_if(profiles, [&](const Profile& profile) { return is_for_host(profile, {host}); });
    if (fitting == profiles.end() || !fitting->retired) return;
    if (!SettingsFiles("").for_cluster(record.name).text("profile").empty()) return;
    const auto what = fmt::format("{} is retired. {}", fitting->title.empty() ? fitting->name : fitting->title,
                                  join(fitting->notes, " "));
    const auto next = std::ranges::find(profiles, fitting->successor, &Profile::name);
    if (next == profiles.end() || next->hosts.empty()) {
        throw bad_input(
            what,
            fmt::format("another cluster; or, if it still serves you, set `profile = \"none\"` under [cluster.{}]",
                        record.name));
    }
    throw bad_input(what, fmt::format("its successor: ferry cluster add {} {}{}", next->name,
                                      record.host.substr(0, record.host.rfind('@') + 1), next->hosts[0]));
}

// The usual advice names commands that know only added clusters.
Error not_added(const ClusterRecord& record, const Unreachable& error) {
    const auto& advice = error.next_step();
    const auto before_command = advice.substr(0, advice.rfind("ferry "));
    return {Blame::cluster, fmt::format("{} was not added as {}: {}", record.host, record.name, error.what()),
            before_command + (before_command == advice ? ", then " : "") + "the same `ferry cluster add` again"};
}

}  // namespace

ClusterRecord add_cluster(const NewCluster& wanted, Dialogue& dialogue) {
    auto record = record_for(wanted);
    for (const auto& [path, text] : own_profiles()) {
        for (const auto& warning : parse_profile(text, path).warnings) dialogue.say(warning);
    }
    refuse_retired(record, record.host_without_user());
    record.real_host = connection_to(record).setting("hostname");
    refuse_retired(record, record.real_host);
    Link link(record);
    const auto setup = link.setup();
    try {
        link.persist([&] { record.machine = check_machine(*link.connection(), link.settings()); });
        record.survey = link.ask(op::Survey{setup}, dialogue.listener());
    } catch (const Unreachable& error) {
        throw not_added(record, error);
    }
    for (const auto& warning : record.survey.warnings) {
        if (!contains(warning, config_folder())) dialogue.say(warning);
    }
    const auto& accounts = record.survey.accounts;
    if (!record.account.empty() && !accounts.empty() && std::ranges::count(accounts, record.account) == 0) {
        throw bad_input(fmt::format("{} is not one of your accounts on {}", in_quotes(record.account), record.name),
                        "--account with one of " + join(accounts, ", "));
    }
    write_cluster(record);
    return record;
}

std::size_t remove_cluster(const std::string& name, bool force) {
    const auto record = read_cluster(name);
    if (const auto live = force ? std::vector<Registration>() : live_runs(name); !live.empty()) {
        throw bad_input(fmt::format("run {} on {} has not ended", live[0].number, name),
                        fmt::format("ferry cancel --all --on {}, or --force to leave it running", name));
    }
    const auto own = by_machine(all_runs())[name];
    for (const auto& run : own) forget_run(run);
    forget_cluster(name);
    const auto connection = connection_to(record);
    const auto shares_it = [&](const std::string& other) {
        try {
            return connection_to(read_cluster(other)).socket() == connection.socket();
        } catch (const Error&) {
            return true;  // it may
        }
    };
    if (std::ranges::none_of(added_clusters(), shares_it)) connection.close();
    return own.size();
}

}  // namespace ferry
