// The way to a cluster's operations: in this process for this machine, and over ssh for any other.
#pragma once

#include "client/records.hpp"
#include "remote/session.hpp"
#include "service/operations.hpp"

namespace ferry {

// `ferry _look COMMAND` runs a command so that it changes nothing, and asks for no password or code.
constexpr const char* kLookCommand = "_look";
// For the rest of this process.
void limit_touch(Touch touch);
Touch allowed_touch();

Connection connection_to(const ClusterRecord& record);

class Link final : public Machine {
public:
    // `project` is where the settings are read, and may be empty. Connects only when it is first used.
    Link(std::string cluster, std::string project, Asking asking = Asking::if_possible);
    // For a cluster that is being added.
    explicit Link(const ClusterRecord& record);

    [[nodiscard]] const std::string& cluster() const { return cluster_; }
    [[nodiscard]] bool is_remote() const { return connection_.has_value(); }
    // Null for this machine.
    [[nodiscard]] const Connection* connection() const { return connection_ ? &*connection_ : nullptr; }
    [[nodiscard]] const ClusterRecord& record() const { return record_; }
    const Settings& settings();
    Settings settings_with(const Choices& typed);
    Setup setup();

    Reply call(const Request& request, const Listener& listener) override;

    // Runs a step that is safe to repeat, with the connection open. If that breaks, and a key is enough to open it
    // again, the step is repeated.
    void persist(const std::function<void()>& step);
    // From now on nothing is repeated, and all must be over by then.
    void set_deadline(Seconds deadline) { deadline_ = deadline; }
    // Frees its session, of which a server allows few.
    void hang_up() { session_.reset(); }
    // Pauses between two looks at a run, or until a signal.
    void rest(Seconds pace);
    // Frees its session if another command is waiting for one.
    bool yield_if_crowded();

private:
    Reply call_over_ssh(const Request& request, const Listener& listener);

    std::string cluster_;
    std::string project_;
    Asking asking_ = Asking::if_possible;
    ClusterRecord record_;
    std::optional<Settings> settings_;
    std::unique_ptr<Machine> server_;
    std::optional<Connection> connection_;
    std::unique_ptr<Session> session_;
    std::optional<Seconds> deadline_;
};

}  // namespace ferry
