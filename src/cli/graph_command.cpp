// graph: what waits for what, for Graphviz.
#include <absl/strings/str_replace.h>
#include <fcntl.h>
#include <fmt/core.h>

#include "cli/commands.hpp"
#include "cli/json_views.hpp"
#include "cli/terminal.hpp"
#include "client/graphs.hpp"
#include "util/encoding.hpp"
#include "util/process.hpp"

namespace ferry {
namespace {

constexpr std::size_t kWidestName = 40;

// Graphviz reads backslashes and HTML's entities even in a quoted text, and XML bars two characters.
std::string escaped(const std::string& text) {
    return absl::StrReplaceAll(
        as_utf8(text), {{"\\", "\\\\"}, {"\"", "\\\""}, {"&", "&amp;"}, {"\ufffe", "\ufffd"}, {"\uffff", "\ufffd"}});
}

std::string node_line(const GraphNode& node) {
    constexpr std::array kColours{"#fff3bf", "#a5d8ff", "#b2f2bb", "#ffc9c9", "#dee2e6", "#eebefa", "#ffffff"};
    static_assert(kColours.size() == names_of(NodeState{}).size());
    Strings parts;
    for (const auto& [state, count] : node.counts)
        parts.push_back(fmt::format("{} {}", with_commas(count), name_of(state)));
    const bool is_single = parts.size() <= 1 && (parts.empty() || node.counts.begin()->second == 1);
    const auto title = !node.job.empty() ? "job " + shortened(node.job, kWidestName) +
                                               (node.run > 0 ? fmt::format(" of run {}", node.run) : "")
                       : node.run > 0 ? fmt::format("run {}", node.run)
                                      : "a removed run";
    const auto name = node.name.empty() ? "" : escaped(shortened(node.name, kWidestName)) + "\\n";
    return fmt::format(R"(  "{}" [label="{}{} on {}\n{}{}", fillcolor="{}"{}];)", escaped(printable(node.key)), name,
                       escaped(title), escaped(node.cluster), name_of(node.state),
                       is_single ? "" : ": " + join(parts, ", "), kColours.at(static_cast<std::size_t>(node.state)),
                       node.state == NodeState::gone ? R"(, style="rounded,dashed")" : "");
}

std::string to_dot(const Graph& graph) {
    constexpr std::array kLooks{R"(label="success")", R"(label="any end", style=dashed)",
                                R"(label="each task", style=bold)", R"(label="failure", style=dotted)",
                                R"(label="start", style=dotted)"};
    Strings lines{"digraph ferry {", "  rankdir=LR;",
                  R"(  node [shape=box, style="rounded,filled", fontname="Helvetica", fontsize=11];)",
                  R"(  edge [fontname="Helvetica", fontsize=9];)"};
    std::ranges::transform(graph.nodes, std::back_inserter(lines), node_line);
    for (const auto& [from, to, kind] : graph.edges)
        lines.push_back(fmt::format(R"(  "{}" -> "{}" [{}];)", escaped(printable(from)), escaped(printable(to)),
                                    kLooks.at(static_cast<std::size_t>(kind))));
    return join(lines, "\n") + "\n}\n";
}

// Empty for the text itself.
std::string picture_kind(const std::string& path) {
    auto ending = lowercase(path.substr(path.rfind('.') + 1));
    if (ending == "dot" || ending == "gv") return {};
    if (ending != "svg" && ending != "png" && ending != "pdf")
        throw bad_input("-o: " + in_quotes(path) + " names no kind of picture",
                        "a name that ends in .svg, .png, .pdf or .dot");
    if (!find_program("dot", variable("PATH"), "."))
        throw bad_input("a picture is drawn by Graphviz's `dot`, which is not on PATH",
                        "install graphviz or load its module; or -o graph.dot, to draw it elsewhere; or ferry web");
    return ending;
}

void save(const std::string& dot, const std::string& kind, const std::string& path) {
    auto drawn = kind.empty() ? CommandResult{.status = 0, .output = dot}
                              : run_command({.words = {"dot", "-T" + kind},
                                             .environment = current_environment(),
                                             .input = dot,
                                             .timeout = 5 * kMinute});
    if (!drawn.ok())
        throw Error(Blame::system,
                    fmt::format("dot could not draw it: {}", drawn.timed_out ? "it took too long" : trim(drawn.errors)),
                    "ferry graph RUN, for a part of it");
    const File file(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666), path);
    if (!file.is_open())
        throw bad_input(SystemError("write " + printable(path)).what(), "-o with a place that you can write");
    file.write(drawn.output);
}

}  // namespace

int graph_command(const Arguments& arguments) {
    const auto path = arguments.value("output");
    const auto kind = path ? picture_kind(*path) : "";
    const auto run = arguments.operands.empty() ? std::nullopt : std::optional(named_run(arguments, "graph"));
    const auto cluster = arguments.value("on").value_or("");
    if (run && !cluster.empty())
        throw bad_input("ferry graph takes a run or --on, and not both", "ferry graph " + std::to_string(run->number));
    std::vector<Complaint> problems;
    const auto graph = (arguments.has("all-jobs") ? graph_of_jobs : graph_of_runs)(run, cluster, problems);
    if (path) save(to_dot(graph), kind, *path);
    if (arguments.has("json") || !path) print_data(arguments.has("json") ? to_json(graph) + "\n" : to_dot(graph));
    warn_of(problems);
    if (graph.nodes.empty())
        say(arguments.has("all-jobs") ? "No scheduler has a job of yours."
                                      : "There is no run yet. Begin with: ferry run SCRIPT");
    return 0;
}

}  // namespace ferry
