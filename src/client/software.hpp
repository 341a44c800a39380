// The laptop's part in providing a run's software: asking for it, and fetching what the cluster cannot.
#pragma once

#include "client/dialogue.hpp"
#include "client/link.hpp"

namespace ferry {

class Provider {
public:
    // `asked` says what it is for.
    Provider(Link& link, op::Provide asked, Dialogue& dialogue)
        : link_(link), asked_(std::move(asked)), dialogue_(dialogue) {}

    void reach(Goal goal, const std::string& snapshot = "");
    // Shows the findings that are new, and throws if any is an error.
    void insist(Goal goal, const std::string& snapshot = "");
    [[nodiscard]] const ScriptFindings& findings() const { return findings_; }
    [[nodiscard]] const std::string& r_start() const { return r_start_; }
    [[nodiscard]] unsigned missing_packages() const { return missing_packages_; }
    [[nodiscard]] bool is_for_r() const { return is_for_r_; }
    [[nodiscard]] bool has_library() const { return has_library_; }
    [[nodiscard]] bool has_examined() const { return has_examined_; }

private:
    ProvisionReport ask();
    Records download(const ProvisionReport& report);

    Link& link_;
    op::Provide asked_;
    Dialogue& dialogue_;
    ScriptFindings findings_;
    std::size_t shown_ = 0;
    std::string r_start_;
    unsigned missing_packages_ = 0;
    bool is_for_r_ = false;
    bool has_library_ = false;
    bool has_examined_ = false;
};

struct InstallWish {
    Strings packages;  // names, NAME@VERSION or tarballs; none for all that the project needs
    Choices typed;
};
ScriptFindings install_packages(Link& link, const InstallWish& wish, Dialogue& dialogue);

}  // namespace ferry
