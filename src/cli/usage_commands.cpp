// usage import, usage report and usage forget.
#include <fmt/core.h>
#include <unistd.h>

#include "cli/commands.hpp"
#include "cli/terminal.hpp"
#include "cli/usage_output.hpp"
#include "client/importing.hpp"
#include "service/places.hpp"
#include "util/signals.hpp"

namespace ferry {
namespace {

void allow_only(const Arguments& arguments, std::string_view own) {
    for (const auto& [name, value] : arguments.options) {
        if (contains(fmt::format(" {} database json yes ", own), " " + name + " ")) continue;
        throw bad_input(fmt::format("ferry usage {} has no option --{}", arguments.operands[0], name),
                        "ferry usage --help");
    }
}

template <class Enum>
Enum choice_for(const std::string& option, const std::string& word) {
    if (const auto chosen = enum_named<Enum>(word)) return *chosen;
    const auto names = names_of(Enum{});
    throw bad_input(fmt::format("--{}: {} is not one of its values", option, in_quotes(word)),
                    join({names.begin(), names.end()}, ", "));
}

std::string store_path(const Arguments& arguments) {
    const auto named = arguments.value("database");
    if (named && (named->empty() || is_folder(*named)))
        throw bad_input("--database needs a file's name", "--database usage.sqlite");
    return named ? absolute_path(*named, current_folder()) : state_folder() + "/usage.sqlite";
}

std::optional<DaySpan> period_in(const Arguments& arguments, const std::string& option) {
    const auto text = arguments.value(option);
    return text ? std::optional(parse_period(*text, "--" + option)) : std::nullopt;
}

ImportOrders import_orders(const Arguments& arguments) {
    ImportOrders orders{.reader = {Zone(arguments.value("timezone").value_or(""))},
                        .cluster = arguments.value("cluster").value_or(""),
                        .users = arguments.values("user"),
                        .accounts = arguments.values("account")};
    if (const auto format = arguments.value("format")) orders.format = choice_for<LogFormat>("format", *format);
    const auto columns = arguments.value("columns");
    if (!columns) return orders;
    if (orders.format.value_or(LogFormat::slurm) != LogFormat::slurm)
        throw bad_input("--columns is only for sacct's rows", "leave it out");
    for (const auto name : split(*columns, contains(*columns, "|") ? '|' : ','))
        orders.reader.columns.emplace_back(name);
    try {
        make_sacct_reader(orders.reader);
    } catch (const Error& error) {
        throw bad_input(std::string("--columns: ") + error.what(), error.next_step());
    }
    return orders;
}

// Throws unless something could be read.
void check_some_use(const std::vector<ImportedLog>& logs) {
    const auto is_of_use = [](const ImportedLog& log) { return log.jobs > 0 || log.outcome.readable > 0; };
    if (std::ranges::any_of(logs, is_of_use)) return;
    for (const auto& log : logs) {
        if (log.refusal) throw Error(*log.refusal);
    }
    if (std::ranges::all_of(logs, [](const ImportedLog& log) { return log.outcome.unreadable == 0; })) return;
    print_errors(troubles_with(logs));
    throw bad_input("no line could be read, so nothing was imported",
                    "check --format and --columns; see ferry usage --help");
}

int import_command(const Arguments& arguments) {
    allow_only(arguments, "on format columns cluster timezone user account from");
    const auto cluster = arguments.value("on");
    Strings paths(arguments.operands.begin() + 1, arguments.operands.end());
    if (paths.empty() && !cluster && isatty(STDIN_FILENO) == 0) paths = {"-"};
    if (paths.empty() == !cluster)
        throw bad_input("ferry usage import takes either logs or --on",
                        "ferry usage import FILE..., or ferry usage import --on CLUSTER");
    if (arguments.has("from") && !cluster)
        throw bad_input("--from says how far back --on goes", "import all, then ferry usage report --from DATE");
    auto orders = import_orders(arguments);
    PullOrders pull{.users = orders.users, .accounts = orders.accounts};
    if (const auto from = period_in(arguments, "from")) pull.since = orders.reader.zone.start_of(from->first);
    const auto files = logs_among(paths);
    std::optional<Link> link;
    if (cluster && link.emplace(*cluster, current_project()).is_remote()) orders.pulled_from = *cluster;
    const auto store = store_path(arguments);
    orders.reader.skips_parts = link.has_value();
    Importer importer(store, orders);
    catch_signals({SIGINT, SIGTERM, SIGHUP});
    for (const auto& file : files) import_file(importer, file);
    const auto notes = link ? import_from_cluster(importer, *link, pull) : Strings();
    const auto& logs = importer.finish();
    check_some_use(logs);
    importer.publish();
    print_errors(troubles_with(logs));
    for (const auto& line : describe_import(logs, link ? "" : orders.reader.zone.name(), link.has_value())) say(line);
    for (const auto& note : notes) say(note);
    if (arguments.has("json")) print_data(import_to_json(logs, store, orders.reader.zone.name()) + "\n");
    return 0;
}

UsageQuery query_from(const Arguments& arguments) {
    UsageQuery query{choice_for<UsageKey>("by", arguments.value("by").value_or("user")),
                     Zone(arguments.value("timezone").value_or(""))};
    const auto periods = arguments.values("period").size();
    if (periods + std::max(arguments.values("from").size(), arguments.values("to").size()) > 1)
        throw bad_input("a report is of one period", "--period, or else --from and --to");
    if (const auto days = period_in(arguments, "period")) {
        query.from = days->first;
        query.to = days->last;
    }
    if (const auto days = period_in(arguments, "from")) query.from = days->first;
    if (const auto days = period_in(arguments, "to")) query.to = days->last;
    if (query.from && query.to && *query.from > *query.to)
        throw bad_input("the period ends before it begins", "--from an earlier day than --to");
    for (const auto& [name, value] : arguments.options) {
        if (const auto key = enum_named<UsageKey>(name)) query.wanted[*key].push_back(value);
    }
    const auto usual = config_folder() + "/departments.csv";
    if (const auto path = arguments.value("map").value_or(usual); path != usual || path_exists(usual)) {
        try {
            query.chart.emplace(read_saved_table(path));
        } catch (const Error& error) {
            throw bad_input(std::string("--map: ") + error.what(), error.next_step());
        }
    }
    return query;
}

int usage_report_command(const Arguments& arguments) {
    allow_only(arguments,
               "by period from to timezone map csv cluster user group account queue department faculty size");
    if (arguments.operands.size() > 1)
        throw bad_input("ferry usage report takes no " + in_quotes(arguments.operands[1]),
                        "--by KEY, or a filter such as --user NAME");
    if (arguments.has("csv") && arguments.has("json"))
        throw bad_input("--csv and --json exclude each other", "one of them");
    const auto query = query_from(arguments);
    const auto store = store_path(arguments);
    const auto report = report_usage(store, query);
    if (arguments.has("json")) print_data(to_json(report, query) + "\n");
    if (arguments.has("csv")) print_data(to_csv(report, query));
    if (!arguments.has("json") && !arguments.has("csv") && !report.is_store_empty) print_lines(describe(report, query));
    if (report.is_store_empty)
        say(
            fmt::format("No jobs have been imported into {}.\nBegin with: ferry usage import --on CLUSTER, or ferry "
                        "usage import FILE...",
                        printable(store)));
    for (const auto& note : report.notes) say(note);
    return 0;
}

int forget_command(const Arguments& arguments) {
    allow_only(arguments, "");
    if (arguments.operands.size() != 2)
        throw bad_input("ferry usage forget takes one cluster", "ferry usage report --by cluster lists them");
    const auto& cluster = arguments.operands[1];
    const auto store = store_path(arguments);
    const auto jobs = report_usage(store, {.zone = Zone("UTC"), .wanted = {{UsageKey::cluster, {cluster}}}}).total.jobs;
    if (jobs == 0)
        throw bad_input("the store has no job of a cluster " + in_quotes(cluster), "ferry usage report --by cluster");
    if (!arguments.has("yes") &&
        !confirm(fmt::format("Remove the {} of {}?", counted(jobs, "job"), printable(cluster))))
        return 0;
    Edition edition(store);
    const auto removed = remove_cluster(edition.database(), cluster);
    edition.publish();
    say(fmt::format("Removed the {} of {}.", counted(removed, "job"), printable(cluster)));
    if (arguments.has("json")) print_data(fmt::format("{{\"removed\":{}}}\n", removed));
    return 0;
}

}  // namespace

void check_usage_options(const Arguments& arguments) {
    query_from(arguments);
    store_path(arguments);
}

int usage_command(const Arguments& arguments) {
    const auto action = arguments.operands.empty() ? "" : arguments.operands[0];
    if (action == "import") return import_command(arguments);
    if (action == "report") return usage_report_command(arguments);
    if (action == "forget") return forget_command(arguments);
    throw bad_input("ferry usage takes import, report or forget", "ferry usage --help");
}

}  // namespace ferry
