// cluster, login, logout and doctor.
#include <fmt/core.h>

#include "cli/commands.hpp"
#include "cli/json_output.hpp"
#include "cli/progress.hpp"
#include "cli/terminal.hpp"
#include "cli/wording.hpp"
#include "client/clusters.hpp"
#include "client/doctor.hpp"
#include "util/signals.hpp"

namespace ferry {
namespace {

void show(const ClusterRecord& record, const Arguments& arguments) {
    const bool logged_in = connection_to(record).is_open();
    arguments.has("json") ? print_data(to_json(record, logged_in) + "\n")
                          : print_lines(describe_cluster(record, logged_in));
}

// One that has been added keeps its host, so that only its account need be given.
std::string host_to_add(const Strings& operands) {
    if (operands.size() > 2) return operands[2];
    const auto& given = operands[1];
    if (std::ranges::count(added_clusters(), given) > 0) return read_cluster(given).host;
    const auto host = given.substr(given.find('@') + 1);
    throw bad_input(
        "the usage is: ferry cluster add NAME [USER@]HOST",
        fmt::format("ferry cluster add {} {}", shell_quote(host.substr(0, host.find('.'))), shell_quote(given)));
}

void add(const Arguments& arguments) {
    TerminalDialogue dialogue(arguments);
    const auto record =
        add_cluster({arguments.operands[1], host_to_add(arguments.operands), arguments.value("ssh-config"),
                     arguments.value("scheduler"), arguments.value("account")},
                    dialogue);
    show(record, arguments);
    if (record.survey.rsync.empty())
        say("warning: it has no rsync, so no project can be sent; have it installed there");
    say("Run a script there with: ferry run SCRIPT --on " + record.name);
}

void list(const Arguments& arguments) {
    JsonArray array;
    std::vector<Strings> rows{{"NAME", "HOST", "SCHEDULER", "LOGGED IN", "WORKSPACE"}};
    for (const auto& name : added_clusters()) {
        ClusterRecord record;
        try {
            record = read_cluster(name);
        } catch (const Error& error) {
            say_warning(error.what(), error.next_step());
            continue;
        }
        const bool logged_in = connection_to(record).is_open();
        if (arguments.has("json")) array.add(to_json(record, logged_in));
        rows.push_back(
            {name, record.host, scheduler_of(record), logged_in ? "yes" : "no", printable(record.survey.workspace)});
    }
    if (arguments.has("json")) return array.close();
    print_lines(rows.size() > 1 ? tabulate(rows)
                                : Strings{"No clusters yet. Add one with: ferry cluster add NAME USER@HOST"});
}

void remove(const Arguments& arguments) {
    const auto record = read_cluster(arguments.operands[1]);
    const auto forgotten = remove_cluster(record.name, arguments.has("force"));
    say(fmt::format("Removed {}, and forgot {}. Its files stay in {}.", record.name, counted(forgotten, "run"),
                    printable(record.survey.workspace)));
    if (arguments.has("json")) show(record, arguments);
}

ClusterRecord named_cluster(const Arguments& arguments, const std::string& command) {
    if (arguments.operands.size() == 1) return read_cluster(arguments.operands[0]);
    const auto added = added_clusters();
    if (arguments.operands.empty() && added.size() == 1) return read_cluster(added[0]);
    throw bad_input(fmt::format("ferry {} takes the name of one cluster", command), "ferry cluster list");
}

void print_finding(const Finding& finding) {
    const auto label = fmt::format("  {:7}  {:10} ", name_of(finding.health), finding.check);
    const auto text = error_text(finding.detail, finding.advice, "");
    for (bool first = true; const auto line : lines_of(text)) {
        print_data((std::exchange(first, false) ? label : std::string(label.size(), ' ')) + " ");
        print_data(std::string(trim(line)) + "\n");
    }
    flush_data();
}

}  // namespace

int cluster_command(const Arguments& arguments) {
    struct Action {
        std::string usage;
        std::size_t operands;
        Strings options;
        void (*run)(const Arguments&);
    };
    const std::map<std::string, Action> actions{
        {"add", {"add NAME [USER@]HOST", 3, {"ssh-config", "scheduler", "account"}, add}},
        {"list", {"list", 1, {}, list}},
        {"show", {"show NAME", 2, {}, [](const Arguments& given) { show(read_cluster(given.operands[1]), given); }}},
        {"remove", {"remove NAME", 2, {"force"}, remove}}};
    const auto found = actions.find(arguments.operands.empty() ? "" : arguments.operands[0]);
    if (found == actions.end())
        throw bad_input("ferry cluster takes add, list, show or remove", "ferry cluster --help");
    const auto& [name, action] = *found;
    if (const auto count = arguments.operands.size(); count != action.operands && (name != "add" || count != 2)) {
        throw bad_input("the usage is: ferry cluster " + action.usage, "ferry cluster --help");
    }
    for (const auto& [option, value] : arguments.options) {
        if (option == "json" || option == "yes" || std::ranges::count(action.options, option) > 0) continue;
        throw bad_input(fmt::format("ferry cluster {} has no option --{}", name, option), "ferry cluster --help");
    }
    action.run(arguments);
    return 0;
}

int login_command(const Arguments& arguments) {
    const auto record = named_cluster(arguments, "login");
    connection_to(record).open(Asking::on_request);
    say(fmt::format("Logged in to {}.", record.name));
    if (arguments.has("json")) show(record, arguments);
    return 0;
}

int logout_command(const Arguments& arguments) {
    const auto record = named_cluster(arguments, "logout");
    connection_to(record).close();
    say(fmt::format("Logged out of {}. Any runs there go on.", record.name));
    if (arguments.has("json")) show(record, arguments);
    return 0;
}

int doctor_command(const Arguments& arguments) {
    if (arguments.operands.size() + (arguments.has("on") ? 1 : 0) > 1) {
        throw bad_input("ferry doctor takes one cluster, or none", "ferry cluster list");
    }
    const auto named = arguments.operands.empty() ? arguments.value("on").value_or("") : arguments.operands[0];
    TerminalDialogue dialogue(arguments);
    JsonArray array;
    std::string heading;
    bool sound = true;
    const auto tell = [&](const std::string& cluster, const Finding& finding) {
        sound &= finding.health != Health::error;
        if (arguments.has("json")) return array.add(to_json(finding, cluster));
        if (std::exchange(heading, cluster) != cluster) print_data(cluster + "\n");
        print_finding(finding);
    };
    examine(named, arguments.has("job"), tell, dialogue);
    if (arguments.has("json")) array.close();
    if (signal_is_pending(SIGINT)) return kExitDetached;
    return sound ? 0 : kExitFailed;
}

}  // namespace ferry
