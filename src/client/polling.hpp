// One question to every cluster at once.
#pragma once

#include <functional>
#include <future>

#include "client/link.hpp"
#include "util/clock.hpp"
#include "util/signals.hpp"

namespace ferry {

template <class Answer>
struct Polled {
    std::string cluster;
    std::optional<Answer> answer;
    std::optional<Error> problem;
};

// This machine's scheduler, if it has one, then the added clusters.
Strings known_clusters();

// With Asking::never it also gives up on a cluster that is slow.
template <class Answer>
std::vector<Polled<Answer>> poll(const Strings& clusters, const std::string& project, Asking asking,
                                 const std::function<Answer(Link& link)>& ask) {
    constexpr Seconds kPatience = 90;
    const BrokenPipesIgnored guard;  // or two threads would undo each other's
    const auto ask_one = [&](const std::string& cluster) {
        Polled<Answer> polled{cluster};
        try {
            Link link(cluster, project, asking);
            if (asking == Asking::never) link.set_deadline(real_clock().now() + kPatience);
            polled.answer = ask(link);
        } catch (const Error& error) {
            polled.problem = error;
        }
        return polled;
    };
    std::vector<std::future<Polled<Answer>>> pending;
    for (const auto& cluster : clusters) {
        const bool is_alone = clusters.size() == 1 || means_this_machine(cluster);
        pending.push_back(std::async(is_alone ? std::launch::deferred : std::launch::async, ask_one, cluster));
    }
    std::vector<Polled<Answer>> answers;
    answers.reserve(pending.size());
    for (auto& one : pending) answers.push_back(one.get());
    return answers;
}

}  // namespace ferry
