#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <csignal>

#include "cli/command_table.hpp"
#include "cli/commands.hpp"
#include "cli/terminal.hpp"
#include "remote/rsync.hpp"
#include "scheduler/local/local.hpp"
#include "service/login_environment.hpp"
#include "service/trial_job.hpp"
#include "service/wire.hpp"
#include "util/error.hpp"
#include "util/platform.hpp"
#include "util/process.hpp"
#include "util/signals.hpp"
#include "worker/job_main.hpp"
#include "worker/notebook_host.hpp"
#include "worker/reach_host.hpp"
#include "worker/task_processes.hpp"

namespace ferry {
namespace {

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
    const auto commands = subcommands();
    const auto command = std::ranges::find(commands, words[0], &Subcommand::name);
    if (command == commands.end()) throw unknown_command(words[0]);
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
        platform::note_own_name(argv[0]);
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
