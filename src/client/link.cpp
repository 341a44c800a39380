#include "client/link.hpp"

#include "client/program.hpp"
#include "service/places.hpp"
#include "service/server.hpp"
#include "service/wire.hpp"
#include "util/clock.hpp"
#include "util/signals.hpp"

namespace ferry {
namespace {

constexpr Seconds kReconnectFor = 30;
constexpr unsigned kRestarts = 2;  // of a command that ends early on a sound connection
constexpr Seconds kLoginTimeout = 20;
constexpr Seconds kQuickestPace = 0.1;
constexpr Seconds kCrowdedPace = 3;

Touch allowed = Touch::repair;

bool is_repeatable(const Request& request) {
    return !std::holds_alternative<op::Submit>(request) && !std::holds_alternative<op::Resume>(request) &&
           !std::holds_alternative<op::SealSnapshot>(request) && !std::holds_alternative<op::Debug>(request);
}

}  // namespace

void limit_touch(Touch touch) { allowed = touch; }
Touch allowed_touch() { return allowed; }

Connection connection_to(const ClusterRecord& record) {
    return {{record.name, record.host, record.ssh_config}, state_folder() + "/logins", machine_id()};
}

Link::Link(std::string cluster, std::string project, Asking asking)
    : cluster_(std::move(cluster)),
      project_(std::move(project)),
      asking_(allowed == Touch::repair ? asking : Asking::never) {
    if (means_this_machine(cluster_)) {
        server_ = make_server(false);
    } else {
        record_ = read_cluster(cluster_);
        connection_ = connection_to(record_);
    }
}

Link::Link(const ClusterRecord& record)
    : cluster_(record.name), asking_(Asking::on_request), record_(record), connection_(connection_to(record)) {}

const Settings& Link::settings() {
    if (settings_) return *settings_;
    Choices choices;
    if (!record_.account.empty()) choices["account"] = {record_.account};
    overlay(choices, SettingsFiles(project_).for_cluster(cluster_).choices());
    return settings_.emplace(std::move(choices));
}

Settings Link::settings_with(const Choices& typed) {
    auto choices = settings().choices();
    overlay(choices, typed);
    return Settings(std::move(choices));
}

Setup Link::setup() {
    if (!is_remote()) return {.cluster = cluster_, .scheduler = cluster_, .settings = settings().choices()};
    return {cluster_,
            record_.survey.scheduler,
            {record_.host_without_user(), record_.real_host},
            settings().choices(),
            own_profiles()};
}

Reply Link::call(const Request& request, const Listener& listener) {
    if (server_) return server_->call(request, listener);
    Reply reply;
    persist([&] { reply = call_over_ssh(request, listener); });
    return reply;
}

Reply Link::call_over_ssh(const Request& request, const Listener& listener) {
    if (!session_) session_ = start_server(*connection(), settings(), record().machine, deadline_);
    asking_ = Asking::never;  // one command asks for one code at most
    session_->set_deadline(deadline_);
    bool repeatable = is_repeatable(request);
    try {
        session_->write(frame_of(request));
        for (;;) {
            auto answer = read_answer([&](std::size_t length) { return session_->read(length); });
            if (answer.reply) return std::move(*answer.reply);
            if (const auto& fault = answer.fault) {
                throw Error(fault->blame, fault->complaint.what, fault->complaint.next_step);
            }
            if (!answer.notice) continue;
            repeatable &= std::holds_alternative<notice::Note>(*answer.notice) ||
                          std::holds_alternative<notice::Results>(*answer.notice);
            listener(*answer.notice);
        }
    } catch (const Unreachable& error) {
        throw Unreachable(error.what(), error.next_step(), error.may_pass() && repeatable);
    }
}

void Link::persist(const std::function<void()>& step) {
    if (!connection_) return step();
    auto& clock = real_clock();
    std::optional<Unreachable> broken;
    Seconds give_up_at = 0;
    for (unsigned attempt = 0;; ++attempt) {
        const auto began = clock.now();
        bool connected = session_ != nullptr;
        try {
            if (!connected && !connection_->is_open()) {
                const auto timeout = deadline_ ? std::max(1.0, *deadline_ - began) : kLoginTimeout;
                connection_->open(std::exchange(asking_, Asking::never), timeout);
            }
            connected = true;
            return step();
        } catch (const Unreachable& error) {
            session_.reset();
            // A step that ran for long before it broke has made progress, and earns new patience.
            if (connected && (!broken || clock.now() > began + kReconnectFor)) {
                broken = error;
                give_up_at = clock.now() + kReconnectFor;
                attempt = 0;
            }
            const bool hopeless = !broken || !error.may_pass() || deadline_ || clock.now() > give_up_at ||
                                  connection_->was_closed() || (connection_->is_open() && attempt >= kRestarts);
            if (hopeless || signal_is_pending(SIGINT)) throw connected || !broken ? error : *broken;
            sleep_until_signal(std::min(0.2 * (1U << std::min(attempt, 5U)), give_up_at - clock.now()));
        }
    }
}

bool Link::yield_if_crowded() {
    if (!connection_ || !connection_->is_crowded()) return false;
    hang_up();
    return true;
}

void Link::rest(Seconds pace) {
    sleep_until_signal(yield_if_crowded() ? kCrowdedPace : std::max(pace, is_remote() ? kQuickestPace : 0));
}

}  // namespace ferry
