// check, modules and install.
#include <fmt/core.h>

#include "cli/commands.hpp"
#include "cli/json_output.hpp"
#include "cli/progress.hpp"
#include "cli/terminal.hpp"
#include "cli/wording.hpp"
#include "client/choosing.hpp"
#include "client/software.hpp"
#include "client/start.hpp"
#include "service/places.hpp"

namespace ferry {
namespace {

Link link_named(const Arguments& arguments) {
    const auto project = current_project();
    return {one_cluster(arguments.value("on").value_or(""), project), project};
}

Strings describe_offers(const std::vector<ModuleOffer>& offers) {
    std::vector<Strings> rows;
    for (const auto& [module, line, complaint] : offers) {
        auto& row = rows.emplace_back(Strings{printable(module)});
        if (!line.empty()) row.push_back("module load " + printable(shell_line(line)));
        const auto reasons = lines_of(complaint);
        if (!reasons.empty())
            row.push_back("# does not load: " +
                          std::string(trim(reasons.size() > 1 ? reasons[1].substr(1) : reasons[0])));
    }
    return tabulate(rows);
}

}  // namespace

int check_command(const Arguments& arguments) {
    auto wish = wish_from(arguments);
    if (wish.words.empty()) throw bad_input("ferry check takes a script", "ferry check analysis.R");
    wish.typed["no_check"] = {"false"};
    auto link = link_named(arguments);
    TerminalDialogue dialogue(arguments);
    const auto [findings, is_examined] = check_run(link, wish, dialogue);
    if (arguments.has("json")) print_array(findings);
    for (const auto& finding : arguments.has("json") ? ScriptFindings() : findings)
        print_data(describe(finding, false));
    const auto errors = std::ranges::count_if(findings, &ScriptFinding::is_error);
    say(is_examined ? fmt::format("{}: {}, {}", printable(wish.words[0]), counted(errors, "error"),
                                  counted(findings.size() - errors, "warning"))
                    : printable(wish.words[0]) +
                          " can be started. Its code was not read: that takes an R script, and an R that starts.");
    return errors > 0 ? kExitFailed : 0;
}

int modules_command(const Arguments& arguments) {
    if (arguments.operands.size() > 1) throw bad_input("ferry modules takes one name", "ferry modules r");
    auto link = link_named(arguments);
    TerminalDialogue dialogue(arguments);
    const auto name = arguments.operands.empty() ? "" : arguments.operands[0];
    const auto offers = link.ask(op::Modules{link.setup(), name}, dialogue.listener()).offers;
    arguments.has("json") ? print_array(offers) : print_lines(describe_offers(offers));
    return 0;
}

int install_command(const Arguments& arguments) {
    auto link = link_named(arguments);
    TerminalDialogue dialogue(arguments);
    const auto findings = install_packages(link, {arguments.operands, arguments.choices()}, dialogue);
    for (const auto& finding : findings) dialogue.show_finding(finding);
    if (arguments.has("json")) print_array(findings);
    if (findings.empty())
        say(fmt::format(
            "R on {} has {}.", link.cluster(),
            arguments.operands.empty() ? "all that the project needs" : printable(join(arguments.operands, ", "))));
    return has_error(findings) ? kExitFailed : 0;
}

}  // namespace ferry
