#include "web/desk.hpp"

#include <unistd.h>

#include <algorithm>
#include <map>
#include <thread>

#include "util/clock.hpp"
#include "util/error.hpp"
#include "util/platform.hpp"

namespace ferry {
namespace {

// A browser opens only six connections, so no look may keep one for long.
constexpr Seconds kPatience = 0.7;
constexpr Seconds kKeptForCollection = 5;
constexpr Seconds kErrorLasts = 30;  // at most
constexpr Seconds kLongestLook = 3 * kMinute;
constexpr Seconds kLongestChange = kHour;
constexpr double kRestFactor = 3;     // a look that is costly is taken that much less often
constexpr unsigned kWidthOfLane = 2;  // a server allows one connection few sessions
constexpr unsigned kMostAtOnce = 32;
constexpr std::size_t kLongestLane = 64;

std::string unindented(std::string_view text) {
    Strings lines;
    for (const auto line : lines_of(text)) lines.emplace_back(trim(line));
    return join(lines, "\n");
}

WebAnswer answer_from(CommandResult result, const WebQuestion& question) {
    if (result.ok()) {
        // `cancel` takes any number of runs.
        const auto body = trim(result.output);
        if (question.changes && body.starts_with('[')) result.output = std::string(body.substr(1, body.size() - 2));
        return {kOk, question.type, std::move(result.output)};
    }
    if (result.timed_out) return web_error(kBadGateway, "the cluster has not answered in minutes", "ferry doctor");
    constexpr std::string_view kError = "\nerror: ";
    constexpr std::string_view kTry = "\n  try: ";
    const auto errors = "\n" + result.errors;
    const auto said =
        std::string_view(errors).substr(contains(errors, kError) ? errors.find(kError) + kError.size() : 1);
    const auto advice = std::min(said.find(kTry), said.size());
    constexpr int kBadInput = 2;
    return web_error(
        result.status == kBadInput ? kBadRequest : kBadGateway,
        said.empty() ? "ferry ended with status " + std::to_string(result.status) : unindented(said.substr(0, advice)),
        unindented(said.substr(std::min(advice + kTry.size(), said.size()))));
}

}  // namespace

void Desk::ask(WebQuestion question, Reply reply) {
    const auto now = real_clock().now();
    std::erase_if(matters_, [&](const Matter& matter) { return matter.answer && now >= matter.good_until; });
    auto matter = std::ranges::find_if(matters_, [&](const Matter& one) {
        return one.question.words == question.words && one.question.era == question.era && !one.is_outdated;
    });
    if (matter != matters_.end() && matter->answer) return reply(matter->answer.value_or(WebAnswer()));
    if (matter == matters_.end()) {
        const auto is_ahead = [&](const Matter& one) { return !one.answer && one.question.lane == question.lane; };
        if (static_cast<std::size_t>(std::ranges::count_if(matters_, is_ahead)) >= kLongestLane)
            return reply(web_error(kBusy, "too much has been asked of this cluster at once", "again in a moment"));
        matter = matters_.insert(matters_.end(), {std::move(question)});
    }
    matter->asked_at = now;
    matter->waiting.emplace_back(now + (matter->question.changes ? 2 * kLongestChange : kPatience), std::move(reply));
}

void Desk::start(Matter& matter, Seconds now) {
    Command command{.words = {platform::own_program()},
                    .environment = current_environment(),
                    .timeout = matter.question.changes ? kLongestChange : kLongestLook,
                    .ends_with_parent = !matter.question.changes};
    append(command.words, matter.question.words);
    std::promise<CommandResult> promise;
    matter.process = promise.get_future();
    matter.started = now;
    std::thread([command = std::move(command), promise = std::move(promise), bell = bell_]() mutable {
        try {
            promise.set_value(run_command(command));
        } catch (const Error& error) {
            promise.set_value({.errors = error.what()});
        }
        static_cast<void>(!write(bell->writer.fd(), "", 1));
    }).detach();
}

void Desk::conclude(Matter& matter, Seconds now) {
    const auto& answer = matter.answer.emplace(answer_from(matter.process.get(), matter.question));
    const auto freshness =
        answer.status == kOk ? matter.question.freshness : std::min(matter.question.freshness, kErrorLasts);
    const auto lasts = std::max({freshness, std::min(kRestFactor * (now - matter.started), kMinute),
                                 matter.waiting.empty() ? kKeptForCollection : 0});
    matter.good_until = matter.question.changes || matter.is_outdated ? now : now + lasts;
    for (const auto& [until, reply] : std::exchange(matter.waiting, {})) reply(answer);
    if (!matter.question.changes) return;
    for (auto& other : matters_) {
        other.is_outdated |= other.process.valid() && !other.question.changes;
        other.good_until = now;
    }
}

Seconds Desk::attend() {
    const auto now = real_clock().now();
    // Nobody has come back for these.
    std::erase_if(matters_, [&](const Matter& matter) {
        return matter.answer
                   ? now >= matter.good_until
                   : !matter.process.valid() && matter.waiting.empty() && now > matter.asked_at + kKeptForCollection;
    });
    std::map<std::string, unsigned> busy;
    unsigned all_busy = 0;
    for (auto& matter : matters_) {
        if (matter.process.valid() && matter.process.wait_for(std::chrono::seconds(0)) == std::future_status::ready)
            conclude(matter, now);
        busy[matter.question.lane] += matter.process.valid() ? 1 : 0;
        all_busy += matter.process.valid() ? 1 : 0;
    }
    Seconds soonest = kMinute;
    for (auto& matter : matters_) {
        auto& in_lane = busy[matter.question.lane];
        if (!matter.answer && !matter.process.valid() && in_lane < kWidthOfLane && all_busy < kMostAtOnce) {
            start(matter, now);
            ++in_lane;
            ++all_busy;
        }
        std::erase_if(matter.waiting, [&](const auto& one) {
            if (one.first <= now) one.second({.status = kPending, .body = R"({"pending":true})"});
            if (one.first > now) soonest = std::min(soonest, one.first - now);
            return one.first <= now;
        });
    }
    return soonest;
}

}  // namespace ferry
