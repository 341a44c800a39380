// One multiplexed connection to a host, made by the user's own ssh. ferry sees no secret, and sets no option that
// bears on host keys.
#pragma once

#include "util/error.hpp"
#include "util/text.hpp"
#include "util/units.hpp"

namespace ferry {

struct Destination {
    std::string name;  // the cluster's, for messages
    std::string host;
    std::string config;  // empty for the user's usual one
};

// The cluster could not be reached, or the connection broke.
class Unreachable : public Error {
public:
    Unreachable(const std::string& what, std::string next_step, bool may_pass)
        : Error(Blame::cluster, what, std::move(next_step)), may_pass_(may_pass) {}
    // Whether trying again is harmless: the network failed, and no login did.
    [[nodiscard]] bool may_pass() const { return may_pass_; }

private:
    bool may_pass_;
};

enum class Asking : std::uint8_t {
    never,        // only where a key was enough the last time
    if_possible,  // through the terminal or askpass; with neither, as `never`
    on_request,   // the user asked for a login, so it is tried in any case
};

class Connection {
public:
    // `notes` is a folder for what is remembered of logins, and `owner` tells this ferry's sockets from another's.
    Connection(Destination destination, std::string notes, const std::string& owner);

    [[nodiscard]] const Destination& destination() const { return destination_; }
    [[nodiscard]] const std::string& socket() const { return socket_; }

    [[nodiscard]] bool is_open() const;
    [[nodiscard]] Seconds age() const;
    // Logs in, at most once, unless it is open. Throws Unreachable.
    void open(Asking asking, Seconds timeout = 20) const;
    void close() const;
    // By `close`, and not by a fault.
    [[nodiscard]] bool was_closed() const;

    // What the user's configuration makes of the host. Connects to nothing.
    [[nodiscard]] std::string setting(std::string_view key) const;

    // Leads a port of this machine's loopback to one that the host can reach. False if it is taken.
    [[nodiscard]] bool forward(unsigned port, const std::string& far_host, unsigned far_port) const;
    void stop_forwarding(unsigned port, const std::string& far_host, unsigned far_port) const;

    // Commands that wait give up their sessions for a while after another has found none free.
    void note_crowding() const;
    [[nodiscard]] bool is_crowded() const;

private:
    [[nodiscard]] Strings ssh_with(const Strings& options) const;
    [[nodiscard]] std::string note(const char* topic) const;
    [[nodiscard]] bool borrow_users_own() const;
    bool tell_master(const Strings& options) const;
    void log_in(bool may_ask, Seconds timeout) const;

    Destination destination_;
    std::string notes_;
    std::string socket_;
};

// ssh, to run a POSIX shell script there whatever the login shell is. It can only use the open connection.
Strings session_words(const std::string& socket, const std::string& host, std::string_view script,
                      const Strings& options = {"-T"});

}  // namespace ferry
