#include "client/fetch.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <set>

#include "client/carrier.hpp"
#include "client/receipts.hpp"
#include "files/arrival.hpp"
#include "files/project.hpp"
#include "service/places.hpp"
#include "util/hash.hpp"

namespace ferry {
namespace {

void find_home_for(Registration& run, bool whole_copy) {
    if (is_folder(run.project)) return;
    if (!run.project.empty()) {
        const auto origin = RunNotes(run.number).last_status().value_or(RunStatus()).origin;
        if (origin && has_project(run, *origin)) return;
        throw bad_input(fmt::format("the project of run {} is no longer at {}", run.number, printable(run.project)),
                        fmt::format("where it is now, or after making that folder again: ferry fetch {}", run.number));
    }
    const auto project = current_project();
    if (whole_copy && is_too_wide(project)) {
        throw bad_input(fmt::format("run {} has no project on this machine, and a home folder is none", run.number),
                        fmt::format("in the folder where its results belong: ferry fetch {}", run.number));
    }
    run.project = project;
    registry().update(run);
}

std::vector<std::uint32_t> unfetched_among(const Strings& directories, Link& link) {
    std::vector<std::uint32_t> numbers;
    for (const auto& run : directories.empty() ? std::vector<Registration>() : all_runs()) {
        if (std::ranges::count(directories, run.directory) == 0 || path_exists(RunNotes(run.number).receipts()))
            continue;
        if (!is_folder(run.project)) continue;
        try {
            const auto files = decode_files(link.ask(op::ListResults{ref_of(run)}).list.bytes, "the list of results");
            if (std::ranges::any_of(files, &FileEntry::is_file)) numbers.push_back(run.number);
        } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a purged parent must not hold up its child's results
        }
    }
    return numbers;
}

class Fetch {
public:
    Fetch(const Registration& run, reply::Files listed)
        : run_(run),
          notes_(run.number),
          listed_(std::move(listed)),
          project_(real_path(run.project).value_or(run.project)),
          staging_(fmt::format("{}/.ferry-fetch/{}", project_, file_label(uid_in(run.directory)))),
          own_(read_files(notes_.receipts())),
          newer_(read_files(notes_.newer())),
          others_(run.project),
          report_{.project = project_, .passed_over = listed_.passed_over} {}

    // Gives what is here now, whether it came this time or before. A result that has changed here comes again only
    // `on_request`.
    FileList perform(const FileList& offered, bool on_request, Link& link, Dialogue& dialogue) {
        std::set<std::pair<std::string_view, std::uint64_t>> present;
        for (const auto& receipt : own_) {
            const auto here = look_at(project_, receipt.path);
            if (here && (!on_request || here->stamp == receipt.stamp)) present.emplace(receipt.target, receipt.source);
        }
        FileList wanted;
        for (const auto& entry : offered) {
            const bool is_here = present.contains({entry.path, entry.version()});
            report_.up_to_date += is_here ? 1 : 0;
            if (!Arrival::is_barred(entry.path)) (is_here ? delivered_ : wanted).push_back(entry);
            if (lowercase(base_name(entry.path)) == ".git") report_.left.push_back(entry.path);
        }
        const auto complaints = download(wanted, link, dialogue);
        place_all(wanted);
        if (!missing_.empty() && !complaints.empty()) trouble_ = complaints;
        sort_by_path(delivered_);
        return delivered_;
    }

    Fetched report() {
        if (trouble_.empty()) return std::move(report_);
        throw Error(Blame::cluster,
                    fmt::format("{} could not be fetched, such as {}; the others were{}",
                                counted(missing_.size(), "file"), in_quotes(missing_[0]), trouble_),
                    fmt::format("ferry fetch {}", run_.number));
    }

private:
    std::string download(const FileList& wanted, Link& link, Dialogue& dialogue) {
        if (std::ranges::none_of(wanted, &FileEntry::is_file)) return {};
        for (const auto& folder : {parent_of(staging_), staging_}) {
            if (const auto here = look_at("", folder); here && here->kind != FileKind::folder) {
                throw Error(Blame::system, printable(folder) + " is a link or a file, where ferry needs a folder",
                            "remove it");
            }
            make_folders(folder);
        }
        Carrier carrier(link, notes_.folder() + "/globus", dialogue);
        return carrier.carry({Direction::down, staging_, listed_.folder, {}, basis()}, [&] {
            auto rest = wanted;
            std::erase_if(rest, [&](const FileEntry& entry) {
                const auto staged = look_at(staging_, entry.path);
                if (!entry.is_file() || (staged && staged->looks_like(entry))) return true;
                if (staged) remove_tree(join_path(staging_, entry.path));  // or it would pass for the new one
                return false;
            });
            return rest;
        });
    }

    [[nodiscard]] std::string basis() const { return existing_part_of(join_path(project_, listed_.typed_in)); }

    bool is_replaceable(const FileEntry& here) {
        if (!sent_) sent_ = read_files(notes_.sent());
        const bool was_hidden = has_stamp(newer_, here) && std::ranges::binary_search(listed_.inherited, here.path);
        if ((has_stamp(*sent_, here) && !was_hidden) || has_stamp(own_, here)) return true;
        const auto began = age_of(notes_.sent());
        return others_.vouch_for(here, [&](const Receipts::OfRun& other) {
            return other.age > began || std::ranges::count(listed_.ancestors, other.run.directory) > 0;
        });
    }

    void place_all(const FileList& wanted) {
        // Two runs may bring files of one name at once.
        make_folders(state_folder() + "/uploads");
        const auto lock =
            lock_on_this_host(fmt::format("{}/uploads/{}.placing", state_folder(), to_hex(hash_of(project_))));
        Arrival arrival(project_, fmt::format("run{}", run_.number),
                        [this](const auto& here) { return is_replaceable(here); });
        FileList receipts;
        const auto save = [&] {
            sort_by_path(receipts);
            receipts.erase(std::ranges::unique(receipts, {}, &FileEntry::path).begin(), receipts.end());
            if (!receipts.empty()) write_files(notes_.receipts(), merged(own_, receipts));
        };
        try {
            for (const auto& entry : wanted) place(entry, arrival, receipts);
        } catch (const Error&) {
            save();
            throw;
        }
        save();
        if (wanted.empty() || real_path(staging_) != staging_) return;
        remove_tree(staging_);
        rmdir(parent_of(staging_).c_str());
    }

    void place(const FileEntry& entry, Arrival& arrival, FileList& receipts) {
        const auto staged = look_at(staging_, entry.path);
        if (entry.is_file() && (!staged || !staged->is_file())) return missing_.push_back(entry.path);
        auto homed = entry;
        homed.path = join_path(listed_.typed_in, entry.path);
        if (entry.is_file()) homed.size = staged.value_or(entry).size;
        const auto [way, path] = arrival.place(homed, join_path(staging_, entry.path));
        if (entry.kind == FileKind::folder) return;
        if (way == Landing::Way::left) return report_.left.push_back(homed.path);
        delivered_.push_back(entry);
        if (way == Landing::Way::beside) report_.kept_both.emplace_back(homed.path, path);
        if (way == Landing::Way::already_there) {
            ++report_.up_to_date;
        } else {
            report_.files.push_back(path);
            report_.size += homed.size;
        }
        if (auto receipt = look_at(project_, path)) {
            receipt->source = entry.version();
            receipt->target = entry.path;
            receipts.push_back(std::move(*receipt));
        }
    }

    const Registration& run_;
    RunNotes notes_;
    reply::Files listed_;
    std::string project_;
    std::string staging_;
    FileList own_;
    FileList newer_;
    Receipts others_;
    std::optional<FileList> sent_;
    FileList delivered_;
    Strings missing_;
    std::string trouble_;
    Fetched report_;
};

}  // namespace

Fetched fetch_results(Link& link, Registration& run, const Strings& globs, bool on_request, Dialogue& dialogue) {
    const auto lock = take_turn(link, RunNotes(run.number).folder() + "/lock", "fetching this run", dialogue);
    auto listed = link.ask(op::ListResults{ref_of(run), globs, on_request});
    const auto offered = decode_files(listed.list.bytes, "the list of results");
    const auto parents = unfetched_among(listed.ancestors, link);
    if (offered.empty()) {
        if (!listed.folder.empty()) link.ask(op::NoteFetched{ref_of(run), std::move(listed.list)});
        return {.passed_over = listed.passed_over, .unfetched_parents = parents};
    }
    find_home_for(run, path_below(listed.folder, run.directory).has_value());
    Fetch fetch(run, std::move(listed));
    const auto delivered = fetch.perform(offered, on_request, link, dialogue);
    link.ask(op::NoteFetched{ref_of(run), {encode_files(delivered)}});
    auto report = fetch.report();
    report.unfetched_parents = parents;
    return report;
}

}  // namespace ferry
