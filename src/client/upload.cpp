#include "client/upload.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include "client/carrier.hpp"
#include "files/project.hpp"
#include "files/run_copy.hpp"
#include "service/places.hpp"
#include "util/hash.hpp"

namespace ferry {
namespace {

constexpr Bytes kAskAbove = 2 * kGiB;
constexpr std::size_t kAskAboveFiles = 100'000;

std::string store_name(const std::string& project) {
    return file_label(base_name(project)) + "-" + to_hex(hash_of(machine_id() + project)).substr(0, 10);
}

// Two names may lead to one workspace, so the cluster's is no part of this.
std::string note_for(const std::string& project, const char* topic) {
    return fmt::format("{}/uploads/{}.{}", state_folder(), store_name(project), topic);
}

std::string largest_part_of(const FileList& files) {
    std::map<std::string, Bytes> sizes;
    for (const auto& file : files) sizes[file.path.substr(0, file.path.find('/'))] += file.size;
    const auto largest = std::ranges::max_element(sizes, {}, [](const auto& part) { return part.second; });
    return fmt::format("{} is {}", in_quotes(largest->first), format_size(largest->second));
}

}  // namespace

File hold_snapshots(Link& link, const std::string& project, Dialogue& dialogue) {
    if (!link.is_remote() || project.empty()) return {};
    return take_turn(link, note_for(project, "lock"), "sending this project", dialogue);
}

Upload::Upload(Link& link, std::string project, const std::string& script, Dialogue& dialogue, Aim aim)
    : link_(link),
      project_(std::move(project)),
      dialogue_(dialogue),
      lock_(aim == Aim::send ? hold_snapshots(link, project_, dialogue) : File()),
      receipts_(project_) {
    listed_ = std::async(std::launch::async, [this, needed = path_below(script, project_).value_or("")] {
        Listed made{list_project(project_, needed)};
        made.encoded = encode_files(made.files);
        return made;
    });
}

const Upload::Listed& Upload::listed() { return listed_.get(); }

const FileList& Upload::files() { return listed().files; }

void Upload::save_list(const std::string& path) {
    make_folders(parent_of(path));
    replace_file(path, listed().encoded);
}

// A large result that came from this cluster need not go back.
std::vector<KnownFile> Upload::known_files() {
    const auto least = link_.settings().amount("share_above").value_or(kShareAbove);
    std::vector<KnownFile> known;
    for (const auto& file : files()) {
        if (static_cast<double>(file.size) < least) continue;
        for (const auto& [run, fetched, age] : receipts_.all()) {
            if (run.cluster != link_.cluster() || !has_stamp(fetched, file)) continue;
            if (!can_share_in(parent_of(run.directory))) continue;
            const auto status = RunNotes(run.number).last_status();
            if (!status || !status->over || !status->origin || !status->origin->copied) continue;
            const auto* receipt = find_path(fetched, file.path);
            known.push_back({file.path, join_path(RunCopy::root_in(run.directory), receipt->target), receipt->source});
            break;
        }
    }
    return known;
}

void Upload::announce(const FileList& wanted) {
    for (const auto& file : wanted) {
        if (access(join_path(project_, file.path).c_str(), R_OK) == 0 || errno != EACCES) continue;
        throw bad_input(in_quotes(file.path) + " cannot be read, and so cannot be sent",
                        "make it readable, or name it in .ferryignore");
    }
    const auto size = total_size(wanted);
    const auto what = fmt::format("{} ({}) to {}", counted(wanted.size(), "file"), format_size(size), link_.cluster());
    const auto limit = link_.settings().amount("ask_above").value_or(kAskAbove);
    if ((static_cast<double>(size) > limit || wanted.size() > kAskAboveFiles) &&
        !dialogue_.confirm(
            fmt::format("Send {}? Of that, {}; .ferryignore can leave things out.", what, largest_part_of(wanted)))) {
        throw bad_input("nothing was sent", "name what should stay here in " + printable(project_) + "/.ferryignore");
    }
    dialogue_.say("Sending " + what);
}

std::string Upload::transfer(const std::string& store, const std::function<void()>& before_sending) {
    before_sending();
    Carrier carrier(link_, note_for(project_, "globus"), dialogue_);
    const op::PrepareSnapshot prepare{store, {listed().encoded}, known_files(), carrier.globus_from()};
    const auto first = link_.ask(prepare);
    auto wanted = decode_files(first.list.bytes, "the cluster's answer");
    if (!wanted.empty()) announce(wanted);
    bool again = false;
    const auto complaints = carrier.carry({Direction::up, project_, first.folder}, [&] {
        if (std::exchange(again, true)) wanted = decode_files(link_.ask(prepare).list.bytes, "the cluster's answer");
        return wanted;
    });
    Strings vanished;
    for (const auto& file : wanted) {
        if (!path_exists(join_path(project_, file.path))) vanished.push_back(file.path);
    }
    try {
        return link_.ask(op::SealSnapshot{store, vanished}).folder;
    } catch (const Error& error) {
        throw Error(error.blame(), error.what() + complaints, error.next_step());
    }
}

Bytes Upload::lacking(const std::string& workspace) {
    const auto store = join_path(snapshots_folder(workspace), store_name(project_));
    const auto found = link_.ask(op::FindSnapshot{store, snapshot_id(listed().encoded), true});
    if (!found.folder.empty()) return 0;
    const auto there =
        found.latest.bytes.empty() ? FileList() : decode_files(found.latest.bytes, "the cluster's answer");
    Bytes sum = 0;
    for (const auto& file : files()) {
        const auto* old = find_path(there, file.path);
        if (file.is_file() && (old == nullptr || !old->looks_like(file))) sum += file.size;
    }
    return sum;
}

Shipment Upload::send(const std::string& workspace, const std::function<void()>& before_sending) {
    const auto store = join_path(snapshots_folder(workspace), store_name(project_));
    Shipment shipment{link_.ask(op::FindSnapshot{store, snapshot_id(listed().encoded)}).folder};
    if (shipment.snapshot.empty()) shipment.snapshot = transfer(store, before_sending);
    shipment.largest = largest_size(files());
    return shipment;
}

Strings Upload::edited_results(const Strings& directories) {
    if (directories.empty()) return {};
    Strings edited;
    for (const auto& file : files()) {
        const auto came_from_one = [&](const Receipts::OfRun& one) {
            return find_path(one.files, file.path) != nullptr && std::ranges::count(directories, one.run.directory) > 0;
        };
        if (std::ranges::any_of(receipts_.all(), came_from_one) && !receipts_.vouch_for(file))
            edited.push_back(file.path);
    }
    return edited;
}

FileList Upload::newer_than(const Strings& directories) {
    if (directories.empty()) return {};
    const auto edited = edited_results(directories);
    const auto runs = all_runs();
    FileList newer;
    for (const auto& directory : directories) {
        const auto run = std::ranges::find(runs, directory, &Registration::directory);
        const auto sent = run == runs.end() ? FileList() : read_files(RunNotes(run->number).sent());
        auto changed = files();
        std::erase_if(changed, [&](const FileEntry& file) {
            return has_stamp(sent, file) || receipts_.vouch_for(file) || std::ranges::binary_search(edited, file.path);
        });
        newer = merged(std::move(newer), changed);
    }
    return newer;
}

Strings Upload::edited_since(const Registration& run) {
    const auto path = RunNotes(run.number).sent();
    if (!path_exists(path)) return edited_results({run.directory});
    const auto sent = read_files(path);
    Strings edited;
    for (const auto& file : files()) {
        if (file.kind != FileKind::folder && !has_stamp(sent, file) && !receipts_.vouch_for(file)) {
            edited.push_back(file.path);
        }
    }
    return edited;
}

}  // namespace ferry
