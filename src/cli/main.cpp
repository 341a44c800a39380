#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <csignal>

#include "cli/commands.hpp"
#include "cli/terminal.hpp"
#include "remote/rsync.hpp"
#include "scheduler/local/local.hpp"
#include "service/login_environment.hpp"
#include "service/trial_job.hpp"
#include "service/wire.hpp"
#include "util/error.hpp"
#include "util/process.hpp"
#include "util/signals.hpp"
#include "worker/job_main.hpp"
#include "worker/notebook_host.hpp"
#include "worker/placement.hpp"
#include "worker/task_processes.hpp"

namespace ferry {
namespace {

constexpr std::string_view kHelp =
#include "cli/help.txt.inc"
    ;

struct Subcommand {
    std::string name;
    int (*run)(const Arguments&);
    std::vector<OptionSpec> options;
};

std::vector<OptionSpec> with_settings(std::vector<OptionSpec> own) {
    for (auto& spec : setting_options()) own.push_back(std::move(spec));
    return own;
}

// Each of the names takes a value.
std::vector<OptionSpec> valued(std::string_view names, std::vector<OptionSpec> own = {}) {
    for (const auto name : fields_of(names)) own.push_back({std::string(name), true});
    return own;
}

std::vector<OptionSpec> with_sweep(std::vector<OptionSpec> own) {
    return with_settings(valued("on each table commands name after after-any after-each in", std::move(own)));
}

std::vector<OptionSpec> with_session_settings(std::vector<OptionSpec> own, bool with_software) {
    constexpr std::string_view kOfTheJob =
        " cpus mem time gpus ranks nodes whole-node account queue option env fetch no-fetch ";
    constexpr std::string_view kOfSoftware = " module conda container no-install rng-seed ";
    for (auto& spec : setting_options()) {
        const auto word = " " + spec.name + " ";
        if (contains(kOfTheJob, word) || (with_software && contains(kOfSoftware, word))) own.push_back(std::move(spec));
    }
    return own;
}

std::vector<Subcommand> subcommands() {
    const auto of_run = with_sweep({{"detach"}, {"dry-run"}});
    return {{"run", run_command_line, of_run},
            {"check", check_command, of_run},
            {"estimate", estimate_command,
             with_sweep({{"within", true}, {"samples", true}, {"scale", true}, {"full", true}})},
            {"report", report_command, {{"job", true}, {"on", true}}},
            {"capacity", capacity_command, valued("on cpus mem time gpus ranks nodes queue account")},
            {"share", share_command, {{"job", true}, {"on", true}}},
            {"usage", usage_command,
             valued("on format columns cluster timezone database by period from to map user group account queue "
                    "department faculty size",
                    {{"csv"}})},
            {"graph", graph_command, {{"all-jobs"}, {"on", true}, {"output", true, 'o'}}},
            {"web", web_command, valued("port map database timezone")},
            {"_view", view_command, valued("on limit task attempt from")},
            {"modules", modules_command, {{"on", true}}},
            {"install",
             install_command,
             {{"on", true}, {"module", true}, {"conda", true}, {"container", true}, {"env", true}}},
            {"status", status_command, {{"watch"}, {"all-jobs"}}},
            {"tasks", tasks_command, {{"failed"}}},
            {"logs", logs_command, {{"task", true}, {"failed"}, {"follow"}}},
            {"wait", wait_command, {}},
            {"cancel", cancel_command, {{"all"}, {"job", true}, {"on", true}}},
            {"resume", resume_command, with_settings({{"detach"}})},
            {"clean", clean_command, {{"older-than", true}, {"force"}}},
            {"fetch", fetch_command, {{"fetch", true}}},
            {"cluster", cluster_command, {{"ssh-config", true}, {"scheduler", true}, {"account", true}, {"force"}}},
            {"shell", shell_command, with_session_settings({{"on", true}, {"in", true}, {"x11"}}, true)},
            {"notebook", notebook_command,
             with_session_settings({{"on", true}, {"in", true}, {"jupyter"}, {"rstudio"}, {"stop"}, {"detach"}}, true)},
            {"debug", debug_command, with_session_settings({{"task", true}, {"x11"}}, false)},
            {"_call", call_command,
             with_settings({{"on", true},
                            {"name", true},
                            {"in", true},
                            {"after", true},
                            {"after-any", true},
                            {"inputs", true},
                            {"tasks", true},
                            {"linger", true},
                            {"directives", true},
                            {"package", true}})},
            {"_feed", feed_command, {{"inputs", true}, {"tasks", true}, {"last"}}},
            {"_collect", collect_command, {{"into", true}, {"patience", true}, {"length", true}, {"failed", true}}},
            {"login", login_command, {}},
            {"logout", logout_command, {}},
            {"doctor", doctor_command, {{"job"}, {"on", true}}}};
}

// Each topic in help.txt starts at a line `@topic`.
std::string_view help_on(const std::string& topic) {
    const auto heading = "@" + topic + "\n";
    const auto start = kHelp.find(heading);
    if (start == std::string_view::npos) throw bad_input("there is no help on " + in_quotes(topic), "ferry --help");
    const auto rest = kHelp.substr(start + heading.size());
    const auto end = rest.find("\n@");
    return end == std::string_view::npos ? rest : rest.substr(0, end);
}

std::optional<int> run_internal(const Strings& words) {
    if (words.size() == 3 && words[0] == "_job") return run_job(words[1], to_number<EntryNumber>(words[2]).value_or(0));
    if (words.size() == 3 && words[0] == kShepherdCommand) return run_shepherd(words[1], words[2]);
    if (words.size() == 3 && words[0] == kRepairCommand) return run_repair(words[1], words[2] == "1");
    if (words.size() == 2 && words[0] == kProbeCommand) return run_probe(words[1]);
    if (words.size() > 2 && words[0] == kRemoteShellCommand) return run_remote_shell({words.begin() + 1, words.end()});
    if (words.size() == 3 && words[0] == kTerminalCommand) return ask_for_terminal(words[1], words[2] == "x11");
    if (words.size() > 2 && words[0] == kNotebookCommand)
        return host_notebook(words[1], {words.begin() + 2, words.end()});
    if (words.size() > 1 && words[0] == kReachCommand) return reach_host(words[1], {words.begin() + 2, words.end()});
    if (words[0] == kServeCommand) return serve_over_ssh();
    if (words[0] == kEnvironmentCommand) return print_environment();
    return {};
}

Error unknown_command(const std::string& word) {
    Strings names{"help", "--help", "--version"};
    for (const auto& command : subcommands()) names.push_back(command.name);
    const auto meant = near_miss(word, names);
    const bool is_script = contains(word, ".") && !word.starts_with('-');
    auto advice = is_script ? "ferry run " + shell_quote(word) : "ferry --help";
    if (meant) advice = "did you mean `ferry " + *meant + "`?";
    return bad_input("ferry has no command " + in_quotes(word), advice);
}

int dispatch(const Strings& words) {
    if (words.empty()) {
        print_errors(help_on("ferry"));
        return kExitBadInput;
    }
    if (words[0] == kLookCommand) {
        limit_touch(Touch::read);
        return dispatch({words.begin() + 1, words.end()});
    }
    if (const auto status = run_internal(words)) return *status;
    if (words[0] == "--version") {
        print_data("ferry " FERRY_VERSION "\n");
        return 0;
    }
    if (words[0] == "help" || words[0] == "--help" || words[0] == "-h") {
        print_data(help_on(words.size() > 1 ? words[1] : "ferry"));
        return 0;
    }
    auto commands = subcommands();
    const auto command = std::ranges::find(commands, words[0], &Subcommand::name);
    if (command == commands.end()) throw unknown_command(words[0]);
    command->options.insert(command->options.end(), {{"json"}, {"yes"}, {"help", false, 'h'}});
    auto arguments = parse_arguments(command->name, Strings(words.begin() + 1, words.end()), command->options);
    if (arguments.has("help")) {
        print_data(help_on(command->name));
        return 0;
    }
    if (!contains(" run check estimate shell ", " " + command->name + " ")) {
        arguments.operands.insert(arguments.operands.end(), arguments.after_dashes.begin(),
                                  arguments.after_dashes.end());
    }
    return command->run(arguments);
}

// With one of the three closed, the next file to be opened would take its place.
void prepare_descriptors() {
    for (int fd = 0; fd <= STDERR_FILENO; ++fd) {
        if (fcntl(fd, F_GETFD) < 0) open("/dev/null", O_RDWR);
    }
    // A parent that ignores SIGCHLD would leave no exit status to wait for.
    static_cast<void>(std::signal(SIGCHLD, SIG_DFL));
}

int report(std::string_view what, std::string_view next_step, int status) {
    try {
        flush_data();
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the first error is the one to tell
    }
    say_error(what, next_step);
    return status;
}

}  // namespace
}  // namespace ferry

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): only if memory runs out while reporting
    using namespace ferry;
    prepare_descriptors();
    try {
        const int status = dispatch(Strings(argv + 1, argv + argc));
        flush_data();
        return status;
    } catch (const Error& error) {
        if (signal_is_pending(SIGINT) && error.blame() != Blame::input) {
            return report(std::string("interrupted: ") + error.what(), error.next_step(), kExitDetached);
        }
        return report(error.what(), error.next_step(), error.blame() == Blame::input ? kExitBadInput : kExitCluster);
    } catch (const std::exception& error) {
        return report(std::string("ferry met a fault of its own: ") + error.what(),
                      "report it, with the command that you typed", kExitCluster);
    }
}
