// Making a snapshot of a project on a cluster.
#pragma once

#include <future>

#include "client/dialogue.hpp"
#include "client/link.hpp"
#include "client/receipts.hpp"

namespace ferry {

// One command at a time may change a project's snapshots on a cluster. Take it before opening a session.
File hold_snapshots(Link& link, const std::string& project, Dialogue& dialogue);

class Upload {
public:
    // One that only looks need not wait for its turn.
    enum class Aim : std::uint8_t { send, look };

    // Starts to list the project, beside whatever the caller does next. `script` travels even if it is ignored.
    Upload(Link& link, std::string project, const std::string& script, Dialogue& dialogue, Aim aim = Aim::send);

    const FileList& files();
    void save_list(const std::string& path);
    // What would have to travel. Changes nothing there.
    Bytes lacking(const std::string& workspace);
    // `before_sending` is called if anything must travel.
    Shipment send(const std::string& workspace, const std::function<void()>& before_sending);

    // Results of these runs that the user has changed since they were fetched.
    Strings edited_results(const Strings& directories);
    // What the user has changed or added since any of these runs was sent, except for edited results.
    FileList newer_than(const Strings& directories);
    // What the user has changed or added since the run was last sent.
    Strings edited_since(const Registration& run);

private:
    struct Listed {
        FileList files;
        std::string encoded;
    };

    const Listed& listed();
    std::vector<KnownFile> known_files();
    void announce(const FileList& wanted);
    std::string transfer(const std::string& store, const std::function<void()>& before_sending);

    Link& link_;
    std::string project_;
    Dialogue& dialogue_;
    File lock_;
    std::shared_future<Listed> listed_;
    Receipts receipts_;
};

}  // namespace ferry
