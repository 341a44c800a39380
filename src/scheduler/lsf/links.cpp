// Which of the user's LSF jobs wait for which.
#include "scheduler/lsf/gauge.hpp"
#include "scheduler/lsf/replies.hpp"

namespace ferry::lsf {
namespace {

// `done(12) && (exit("fit", > 1) || ended(13[*])) && 14`. A bare id or name means `done`.
std::vector<JobWait> waits_in(std::string_view expression) {
    static const std::map<std::string_view, WaitKind> kinds{
        {"done", WaitKind::success},  {"post_done", WaitKind::success}, {"numdone", WaitKind::success},
        {"exit", WaitKind::failure},  {"post_err", WaitKind::failure},  {"numexit", WaitKind::failure},
        {"started", WaitKind::start}, {"numstart", WaitKind::start},    {"numrun", WaitKind::start}};
    std::vector<JobWait> waits;
    for (auto term : fields_of(expression, "&|")) {
        term.remove_prefix(std::min(term.find_first_not_of("(! "), term.size()));
        const auto open = term.find('(');
        const auto function = open == std::string_view::npos ? "done" : trim(term.substr(0, open));
        const auto words = fields_of(term.substr(open + 1), "\"',)[");
        if (words.empty() || function == "external") continue;
        waits.push_back({std::string(trim(words[0])), contains(term, "[*]")      ? WaitKind::each
                                                      : kinds.contains(function) ? kinds.at(function)
                                                                                 : WaitKind::any});
    }
    return waits;
}

}  // namespace

std::vector<LinkedJob> read_links(std::string_view text) {
    std::vector<LinkedJob> jobs;
    for (const auto& [listed, events] : read_accounts(text)) {
        // The expression may hold a `>` of its own.
        const auto rest = between(events, "Dependency Condition <", "\n");
        const auto end = std::min({rest.find(">;"), rest.find(">,"), rest.rfind('>')});
        jobs.push_back({listed.id.substr(0, listed.id.find('[')), listed.name.substr(0, listed.name.find('[')),
                        listed.state, 1, waits_in(rest.substr(0, end))});
    }
    return jobs;
}

}  // namespace ferry::lsf
