// web, and `_view`, by which the dashboard gets what no other command prints.
#include <fmt/core.h>

#include "cli/commands.hpp"
#include "cli/json_output.hpp"
#include "cli/json_views.hpp"
#include "cli/terminal.hpp"
#include "client/overview.hpp"
#include "client/polling.hpp"
#include "util/platform.hpp"
#include "web/server.hpp"

namespace ferry {
namespace {

std::uint64_t number_for(const Arguments& arguments, const std::string& option, std::uint64_t most) {
    const auto text = arguments.value(option).value_or("0");
    if (const auto number = to_number<std::uint64_t>(text); number && *number <= most) return *number;
    throw bad_input(fmt::format("--{}: {} is not a whole number up to {}", option, in_quotes(text), most),
                    "such a number");
}

std::string view_of_site() {
    auto machines = added_clusters();
    machines.insert(machines.begin(), "local");
    const auto clusters = known_clusters();
    return site_to_json(machines, clusters.empty() ? Strings{"local"} : clusters);
}

std::string view_of_runs(const Arguments& arguments) {
    const auto limit = number_for(arguments, "limit", UINT32_MAX);
    Strings runs;
    for (const auto& status :
         Overview(arguments.value("on").value_or(""), limit > 0 ? limit : Overview::kRecentRuns).look())
        runs.push_back(to_json(status));
    return "[" + join(runs, ",") + "]";
}

std::string view_of_run(const std::string& part, const Registration& run, const Arguments& arguments) {
    if (part == "run") {
        limit_touch(Touch::ask);
        return to_json(Overview(run).look().at(0));
    }
    Link link(run.cluster, run.project);
    if (part == "map") return to_json(link.ask(op::TaskMap{ref_of(run)}));
    if (part == "workers") return to_json(link.ask(op::Timeline{ref_of(run)}));
    if (part == "failures") return to_json(link.ask(op::FailureGroups{ref_of(run)}));
    return to_json(link.ask(op::Tail{ref_of(run), chosen_task(arguments).value_or(1),
                                     static_cast<std::uint32_t>(number_for(arguments, "attempt", UINT32_MAX)),
                                     number_for(arguments, "from", INT64_MAX)}));
}

}  // namespace

int view_command(const Arguments& arguments) {
    const auto& operands = arguments.operands;
    const auto what = operands.empty() ? "" : operands[0];
    if (operands.size() != (what == "queue" || what == "site" || what == "runs" ? 1U : 2U))
        throw bad_input("_view is for the dashboard's own use", "ferry web");
    if (what == "queue") {
        Link link(arguments.value("on").value_or("local"), "");
        print_data(to_json(link.ask(op::WholeQueue{link.setup()})));
    } else {
        print_data(what == "site"   ? view_of_site()
                   : what == "runs" ? view_of_runs(arguments)
                                    : view_of_run(what, find_run(operands[1]), arguments));
    }
    return 0;
}

int web_command(const Arguments& arguments) {
    if (!arguments.operands.empty())
        throw bad_input("ferry web takes no " + in_quotes(arguments.operands[0]), "ferry web --port N");
    check_usage_options(arguments);
    WebOrders orders;
    if (arguments.has("port")) orders.port = static_cast<unsigned>(number_for(arguments, "port", UINT16_MAX));
    for (const auto* option : {"map", "database", "timezone"}) {
        if (const auto value = arguments.value(option))
            orders.usage_options.push_back(fmt::format("--{}={}", option, *value));
    }
    serve_dashboard(orders, [&](const std::string& address, unsigned port) {
        print_data(arguments.has("json") ? fmt::format("{{\"url\":\"{}\",\"port\":{}}}\n", address, port)
                                         : address + "\n");
        flush_data();
        say("Open that address in a browser, and keep it to yourself: it can cancel your runs. Ctrl-C stops the "
            "dashboard.");
        if (!variable("SSH_CONNECTION").empty())
            say(fmt::format("From your own computer, first: ssh -L {0}:127.0.0.1:{0} {1}", port,
                            platform::host_name()));
    });
    return 0;
}

}  // namespace ferry
