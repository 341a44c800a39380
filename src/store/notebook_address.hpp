// Where a run's notebook listens. The file is private, since it holds the secret.
#pragma once

#include <optional>
#include <string>

namespace ferry {

constexpr const char* kNotebookCommand = "_notebook";

struct NotebookAddress {
    static constexpr unsigned kFormat = 1;
    unsigned format = kFormat;
    std::string kind;
    std::string host;
    unsigned port = 0;
    std::string secret;
    std::string user;
    void fields(auto& visit) {
        visit("format", format)("kind", kind)("host", host)("port", port)("secret", secret)("user", user);
    }
};

inline std::string notebook_folder(const std::string& run_directory) { return run_directory + "/notebook"; }
void publish_address(const std::string& run_directory, const NotebookAddress& address);
std::optional<NotebookAddress> read_address(const std::string& run_directory);

}  // namespace ferry
