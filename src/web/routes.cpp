#include "web/routes.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "client/records.hpp"
#include "client/runs.hpp"
#include "web/assets.hpp"

namespace ferry {
namespace {

// However many pages are open, a scheduler is asked no more often than this.
constexpr Seconds kLive = 0.5;
constexpr Seconds kOfRemoteRuns = 2;
constexpr Seconds kOfQueues = 30;
constexpr Seconds kOfShares = 2 * kMinute;

using Routed = std::variant<WebAnswer, WebQuestion>;

WebAnswer no_such_address() { return web_error(kNotFound, "the dashboard has no such address", "its first page"); }

std::string parameter(const WebRequest& request, std::string_view name) {
    const auto found =
        std::ranges::find(request.query, name, [](const auto& pair) -> std::string_view { return pair.first; });
    return found == request.query.end() ? "" : found->second;
}

// A parameter becomes one word with its option's name, so that it can be taken for nothing else.
WebQuestion look(Strings words, const WebRequest& request, std::string_view options, std::string lane,
                 Seconds freshness) {
    words.insert(words.begin(), kLookCommand);
    for (const auto& [name, value] : request.query) {
        if (!value.empty() && std::ranges::count(fields_of(options), name) > 0)
            words.push_back(fmt::format("--{}={}", name, value));
    }
    return {std::move(words), std::move(lane), freshness, parameter(request, "era")};
}

Seconds pace_of(const std::string& cluster) { return means_this_machine(cluster) ? kLive : kOfRemoteRuns; }

Routed change_run(const std::string& action, const Registration& run, const WebRequest& request) {
    WebQuestion question{
        .words = {action, std::to_string(run.number), "--json"}, .lane = "changes " + run.cluster, .changes = true};
    if (action == "cancel") return question;
    question.words.emplace_back("--detach");
    const auto wishes = nlohmann::json::parse(request.body.empty() ? "{}" : request.body, nullptr, false);
    auto refusal = web_error(kBadRequest, "resume takes a JSON object with mem and time, or nothing",
                             R"({"mem": "6G", "time": "2h"})");
    if (!wishes.is_object()) return refusal;
    for (const auto& [name, value] : wishes.items()) {
        if ((name != "mem" && name != "time") || !value.is_string()) return refusal;
        if (!value.get_ref<const std::string&>().empty())
            question.words.push_back(fmt::format("--{}={}", name, value.get<std::string>()));
    }
    return question;
}

// `parts` begin with the run's number.
Routed route_run(const Strings& parts, const WebRequest& request) {
    const auto run = registry().find(to_number<std::uint32_t>(parts[0]).value_or(0));
    if (!run) return web_error(kNotFound, "there is no run " + printable(parts[0]), "the list of runs");
    const auto part = parts.size() > 1 ? parts[1] : "run";
    if (parts.size() != (part == "tasks" ? 3U : part == "run" ? 1U : 2U)) return no_such_address();
    const bool changes = part == "cancel" || part == "resume";
    if (changes != request.is_post)
        return web_error(kWrongMethod, changes ? "this takes a POST" : "this takes a GET", "");
    if (changes) return change_run(part, *run, request);
    const auto ask = [&](Strings words, std::string_view options = "") {
        return look(std::move(words), request, options, "runs " + run->cluster, pace_of(run->cluster));
    };
    if (part == "report") return ask({"report", parts[0], "--json"});
    if (part == "tasks") return ask({"_view", "task", parts[0], "--task=" + parts[2]}, "attempt from");
    if (part == "run" || part == "map" || part == "workers" || part == "failures")
        return ask({"_view", part, parts[0]});
    return no_such_address();
}

Routed route_cluster(const std::string& name, const WebRequest& request) {
    const auto cluster = parameter(request, "on");
    const auto freshness = [&](Seconds of_a_scheduler) { return cluster == "local" ? kLive : of_a_scheduler; };
    const auto lane = "scheduler " + cluster;
    if (name == "runs") return look({"_view", "runs"}, request, "on limit", "lists " + cluster, pace_of(cluster));
    if (name == "capacity") return look({name, "--json"}, request, "on", lane, freshness(kOfQueues));
    if (name == "share") return look({name, "--json"}, request, "on", lane, freshness(kOfShares));
    if (name == "queue") return look({"_view", name}, request, "on", lane, freshness(kOfQueues));
    if (name != "graph") return no_such_address();
    if (parameter(request, "jobs") == "1")
        return look({name, "--json", "--all-jobs"}, request, "on", lane, freshness(kOfQueues));
    const auto run = parameter(request, "run");
    if (!run.empty() && !all_digits(run)) return no_such_address();
    return look(run.empty() ? Strings{name, "--json"} : Strings{name, "--json", run}, request, run.empty() ? "on" : "",
                "lists " + cluster, pace_of(cluster));
}

}  // namespace

WebAnswer web_error(HttpStatus status, const std::string& what, const std::string& next_step) {
    const nlohmann::json error{{"error", what}, {"next", next_step}};
    return {.status = status, .body = error.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace)};
}

Routed route(const WebRequest& request, const Strings& usage_options) {
    const auto words = fields_of(request.path, "/");
    const Strings parts(words.begin(), words.end());
    const bool is_api = parts.size() > 1 && parts[0] == "api";
    if (is_api && parts[1] == "runs" && parts.size() > 2 && (request.is_get || request.is_post))
        return route_run({parts.begin() + 2, parts.end()}, request);
    if (!request.is_get) return web_error(kWrongMethod, "this takes a GET", "");
    if (!is_api) {
        const bool is_view =
            parts.empty() || std::ranges::count(fields_of("runs clusters share graph usage"), parts[0]) > 0;
        return asset(is_view ? "/index.html" : request.path).value_or(no_such_address());
    }
    if (parts.size() > 2) return no_such_address();
    if (parts[1] == "site") return look({"_view", "site"}, request, "", "site", kLive);
    if (parts[1] != "usage" && parts[1] != "usage.csv") return route_cluster(parts[1], request);
    const bool is_csv = parts[1] != "usage";
    auto question = look({"usage", "report", is_csv ? "--csv" : "--json"}, request,
                         "by period from to cluster user group account queue department faculty size", "usage", kLive);
    append(question.words, usage_options);
    if (is_csv) question.type = "text/csv; charset=utf-8";
    return question;
}

}  // namespace ferry
