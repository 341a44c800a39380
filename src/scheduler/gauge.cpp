#include "scheduler/gauge.hpp"

#include <fmt/core.h>

#include <ctime>

#include "util/error.hpp"

namespace ferry {

std::string output_of(const Strings& words, CommandResult result) {
    if (result.ok()) return std::move(result.output);
    const auto said =
        result.timed_out ? "it took too long" : trim(result.errors.empty() ? result.output : result.errors);
    const auto program =
        std::ranges::find_if(words, [](const auto& word) { return word != "env" && !contains(word, "="); });
    throw Error(Blame::cluster,
                fmt::format("{} gave no answer: {}", program == words.end() ? "it" : *program,
                            said.substr(0, said.find("\nusage"))),
                "ferry doctor");
}

std::optional<Seconds> read_date(std::string_view text, std::initializer_list<const char*> formats, Seconds now) {
    if (const auto seconds = to_number<std::uint32_t>(trim(text))) return *seconds == 0 ? std::nullopt : seconds;
    const std::string date(trim(text));
    const auto today = static_cast<std::time_t>(now);
    for (const auto* format : formats) {
        std::tm parts{};
        localtime_r(&today, &parts);
        if (strptime(date.c_str(), format, &parts) == nullptr) continue;
        const auto moment = [&](int years_back) {
            auto copy = parts;
            copy.tm_year -= years_back;
            copy.tm_isdst = -1;
            return static_cast<Seconds>(std::mktime(&copy));
        };
        return moment(!contains(format, "%Y") && moment(0) > now + kDay ? 1 : 0);
    }
    return {};
}

Seconds span_between(std::optional<Seconds> from, std::optional<Seconds> to) {
    return from && to ? std::max(*to - *from, 0.0) : -1;
}

WaitKind wait_named(std::string_view condition) {
    if (condition.starts_with("afterok")) return WaitKind::success;
    if (condition.starts_with("afternotok")) return WaitKind::failure;
    if (condition == "aftercorr") return WaitKind::each;
    return condition == "after" || condition == "afterstartarray" ? WaitKind::start : WaitKind::any;
}

void normalise(std::vector<Share>& shares) {
    for (const auto part : {&Share::target, &Share::use}) {
        double sum = 0;
        for (const auto& share : shares) sum += std::max(share.*part, 0.0);
        for (auto& share : shares) {
            if (share.*part > 0) share.*part /= sum;
        }
    }
}

}  // namespace ferry
