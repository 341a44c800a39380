// The runs that were started from this machine, by number: $XDG_STATE_HOME/ferry/runs/<n>.
#pragma once

#include <optional>

#include "model/terms.hpp"

namespace ferry {

struct Registration {
    static constexpr unsigned kFormat = 1;
    unsigned format = kFormat;
    std::uint32_t number = 0;
    std::string name;
    std::string cluster;
    std::string project;
    std::string directory;
    std::string command;  // a fingerprint of what it runs, to find the script's last run by
    Seconds created = 0;
    std::string origin;  // of an adopted run: its project on the machine that started it
    std::optional<SessionKind> session;
    std::string history;  // the key under which its use is remembered
    void fields(auto& visit) {
        visit("format", format)("name", name)("cluster", cluster)("project", project)("directory", directory);
        visit("command", command)("created", created)("origin", origin)("session", session)("history", history);
    }
};

class Registry {
public:
    explicit Registry(const std::string& state_folder) : folder_(state_folder + "/runs") {}

    // Gives it a number that no other run has had.
    void add(Registration& run) const;
    void update(const Registration& run) const;
    // Keeps the number out of use.
    void remove(std::uint32_t number) const;
    // For a run that never started: the number may be used again.
    void take_back(std::uint32_t number) const;
    [[nodiscard]] std::optional<Registration> find(std::uint32_t number) const;
    // Also one from a later ferry, as far as it can be read, to be known by and never acted on. Nothing if it is
    // damaged.
    [[nodiscard]] std::optional<Registration> peek(std::uint32_t number) const;
    // Throws if one with a higher number cannot be read, since `last` or a name might mean that one.
    void require_readable_above(std::uint32_t number) const;
    [[nodiscard]] std::vector<std::uint32_t> newest_first() const;

private:
    [[nodiscard]] std::string path_of(std::uint32_t number) const { return folder_ + "/" + std::to_string(number); }
    std::string folder_;
};

}  // namespace ferry
