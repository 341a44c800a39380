#include "cli/command_table.hpp"

#include "cli/commands.hpp"
#include "util/error.hpp"

namespace ferry {
namespace {

constexpr std::string_view kHelp =
#include "cli/help.txt.inc"
    ;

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
    own.push_back({.name = "decimal", .takes_value = true, .choices = "comma point"});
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

std::vector<Subcommand> with_own_options() {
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
            {"_reference", reference_command, {}},
            {"login", login_command, {}},
            {"logout", logout_command, {}},
            {"doctor", doctor_command, {{"job"}, {"on", true}}}};
}

}  // namespace

std::vector<Subcommand> subcommands() {
    auto commands = with_own_options();
    for (auto& command : commands)
        command.options.insert(command.options.end(), {{"json"}, {"yes"}, {"help", false, 'h'}});
    return commands;
}

// Each topic in help.txt starts at a line `@topic`.
Strings help_topics() {
    Strings topics;
    for (const auto line : lines_of(kHelp)) {
        if (line.starts_with('@')) topics.emplace_back(line.substr(1));
    }
    return topics;
}

std::string_view help_on(const std::string& topic) {
    const auto heading = "@" + topic + "\n";
    const auto start = kHelp.find(heading);
    if (start == std::string_view::npos) throw bad_input("there is no help on " + in_quotes(topic), "ferry --help");
    const auto rest = kHelp.substr(start + heading.size());
    const auto end = rest.find("\n@");
    return end == std::string_view::npos ? rest : rest.substr(0, end);
}

}  // namespace ferry
