// What this machine remembers of other machines: the clusters that were added, and the runs on them.
#pragma once

#include "files/file_list.hpp"
#include "service/run_status.hpp"
#include "service/survey.hpp"

namespace ferry {

struct ClusterRecord {
    static constexpr unsigned kFormat = 1;
    unsigned format = kFormat;
    std::string name;
    std::string host;
    std::string real_host;  // as ssh's configuration resolves it
    std::string ssh_config;
    std::string account;
    std::string machine;  // `uname -sm`
    SiteSurvey survey;

    [[nodiscard]] std::string host_without_user() const { return host.substr(host.rfind('@') + 1); }
    void fields(auto& visit) {
        visit("format", format)("host", host)("real_host", real_host)("ssh_config", ssh_config)("account", account);
        visit("machine", machine)("survey", survey);
    }
};

// `local`, or the name of a scheduler.
bool means_this_machine(const std::string& cluster);
bool is_cluster_name(const std::string& name);
Strings added_clusters();
// Throws, with the names that there are, if it was never added.
ClusterRecord read_cluster(const std::string& name);
void write_cluster(const ClusterRecord& record);
void forget_cluster(const std::string& name);

// Tells this machine's uploads and connections from another's.
std::string machine_id();

class RunNotes {
public:
    explicit RunNotes(std::uint32_t number);

    // With its age. Nothing if the cluster never answered about it.
    [[nodiscard]] std::optional<RunStatus> last_status() const;
    void save_status(const RunStatus& status) const;

    // The project as it was when it was sent.
    [[nodiscard]] std::string sent() const { return folder_ + "/sent"; }
    // Those of them that had changed since a parent was sent, so that its output may have hidden an edit.
    [[nodiscard]] std::string newer() const { return folder_ + "/newer"; }
    // The fetched files, as they were placed. The source and target are the version and the path on the cluster.
    [[nodiscard]] std::string receipts() const { return folder_ + "/receipts"; }
    // What its calls have returned.
    [[nodiscard]] std::string results() const { return folder_ + "/results"; }
    [[nodiscard]] const std::string& folder() const { return folder_; }

private:
    std::string folder_;
};

}  // namespace ferry
