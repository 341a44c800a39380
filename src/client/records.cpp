#include "client/records.hpp"

#include <fmt/core.h>

#include "scheduler/scheduler.hpp"
#include "service/places.hpp"
#include "store/run_directory.hpp"
#include "util/file.hpp"
#include "util/hash.hpp"
#include "util/json_codec.hpp"

namespace ferry {
namespace {

constexpr std::string_view kEnding = ".json";

struct SavedStatus {
    static constexpr unsigned kFormat = 1;
    unsigned format = kFormat;
    RunStatus status;
    void fields(auto& visit) { visit("format", format)("status", status); }
};

std::string cluster_path(const std::string& name) {
    return fmt::format("{}/clusters/{}{}", config_folder(), name, kEnding);
}

}  // namespace

bool means_this_machine(const std::string& cluster) {
    return cluster == "local" || std::ranges::count(kSchedulerKinds, cluster) > 0;
}

bool is_cluster_name(const std::string& name) {
    const auto allowed = [](unsigned char c) { return std::isalnum(c) != 0 || c == '-' || c == '_' || c == '.'; };
    return !name.empty() && name.size() <= 64 && std::isalnum(static_cast<unsigned char>(name[0])) != 0 &&
           std::ranges::all_of(name, allowed) && !means_this_machine(name) && name != "auto";
}

Strings added_clusters() {
    Strings names;
    for (const auto& file : list_folder(config_folder() + "/clusters")) {
        const auto name = file.substr(0, file.size() - std::min(file.size(), kEnding.size()));
        if (file.ends_with(kEnding) && is_cluster_name(name)) names.push_back(name);
    }
    return names;
}

ClusterRecord read_cluster(const std::string& name) {
    const auto path = cluster_path(name);
    if (const auto text = is_cluster_name(name) ? read_if_present(path) : std::nullopt) {
        auto record = json::read_stored<ClusterRecord>(*text, path);
        record.name = name;
        return record;
    }
    if (means_this_machine(name))
        throw bad_input(name + " is this machine, and no added cluster", "ferry cluster list");
    auto known = added_clusters();
    known.emplace_back("local");
    known.insert(known.end(), kSchedulerKinds.begin(), kSchedulerKinds.end());
    const auto meant = near_miss(name, known);
    throw bad_input("there is no cluster " + in_quotes(name),
                    meant ? "did you mean --on " + *meant + "?"
                          : "one of " + join(known, ", ") + "; or: ferry cluster add NAME USER@HOST");
}

void write_cluster(const ClusterRecord& record) {
    const auto path = cluster_path(record.name);
    make_folders(parent_of(path));
    replace_file(path, json::write(record) + "\n");
}

void forget_cluster(const std::string& name) { remove_tree(cluster_path(name)); }

std::string machine_id() {
    const auto path = state_folder() + "/id";
    if (auto id = read_if_present(path)) return std::move(*id);
    make_folders(state_folder());
    create_once(path, to_hex(random_number()));
    return read_file(path);
}

RunNotes::RunNotes(std::uint32_t number) : folder_(fmt::format("{}/remote/{}", state_folder(), number)) {}

std::optional<RunStatus> RunNotes::last_status() const {
    const auto path = folder_ + "/status.json";
    const auto text = read_if_present(path);
    try {
        auto status = json::read_stored<SavedStatus>(text.value_or(""), path).status;
        status.seen_ago = std::max(0.0, age_of(path));
        return status;
    } catch (const Error&) {
        return {};  // it is only a cache, and not synced
    }
}

void RunNotes::save_status(const RunStatus& status) const {
    try {
        make_folders(folder_);
        replace_file(folder_ + "/status.json", json::write(SavedStatus{.status = status}), Durability::cached);
    } catch (const SystemError&) {  // NOLINT(bugprone-empty-catch): a full disk must not hide the answer
    }
}

}  // namespace ferry
