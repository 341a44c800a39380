// The user's end of a session: the terminal, the tunnel, and clearing up.
#pragma once

#include "client/fetch.hpp"
#include "client/start.hpp"

namespace ferry {

// What was typed, without the settings that are meant for unattended work.
Choices for_session(Choices typed);
Started start_debugging(Link& link, const Registration& run, std::uint64_t task, const Choices& typed,
                        Dialogue& dialogue);

// Gives the session this terminal until it ends. Nothing if its job ended first, and nobody has said why.
std::optional<int> attend(Link& link, const Started& session, bool x11);
// Ends its job if need be, brings its files home, and forgets it.
Fetched close_session(Link& link, Registration& run, Dialogue& dialogue);

// This project's, if it has not been closed.
std::optional<Started> find_notebook(Link& link, const std::string& project);
// Of the project's newest, which has yet to be cleared up.
std::optional<std::string> cluster_of_notebook(const std::string& project);

// A way from this machine to a notebook, which lasts as long as the connection unless it is closed.
class Tunnel {
public:
    Tunnel(Link& link, NotebookAddress address);
    [[nodiscard]] std::string url() const;
    // A connection that was lost and made again has no tunnel.
    void keep_open();
    void close() const;

private:
    void open();

    const Connection* connection_;
    NotebookAddress address_;
    unsigned port_;
    Seconds opened_ = 0;
};

}  // namespace ferry
