// A run's folder on the shared file system. Each file has one writer.
//
//     spec.json   rows   environment-<id>     written before the first job
//     software/                               the launcher's own files, and what it has built
//     log/<n>                                 the claim log
//     workers/<id>.journal, <id>.output       one pair for each start of a worker
//     calls/, workers/<id>.results            the R package's inputs, and what its calls return
//     checkpoints/<task>/                     what a task has saved, until it is done
//     trial/                                  where an estimate's tasks work, and what they wrote elsewhere
//     jobs/*.log                              what a job itself had to say
//     dependants/<uid>                        the folder of a run that waits for this one
//     spare, or full                          space to give up when the disk fills, so that the stop can be logged
#pragma once

#include "model/job.hpp"
#include "model/spec.hpp"
#include "model/sweep.hpp"
#include "util/disk.hpp"
#include "util/environment.hpp"

namespace ferry {

class RunDirectory {
public:
    RunDirectory(Disk& disk, std::string path) : disk_(&disk), path_(std::move(path)) {}

    [[nodiscard]] Disk& disk() const { return *disk_; }
    [[nodiscard]] const std::string& path() const { return path_; }
    [[nodiscard]] std::string log_folder() const { return path_ + "/log"; }
    [[nodiscard]] std::string jobs_folder() const { return path_ + "/jobs"; }
    [[nodiscard]] std::string journal(EntryNumber worker) const;
    [[nodiscard]] std::string output(EntryNumber worker) const;
    [[nodiscard]] std::string results(EntryNumber worker) const;

    // Nothing if it is missing. Throws if it is damaged, or from a later ferry.
    [[nodiscard]] std::optional<Spec> read_spec() const;
    [[nodiscard]] Parameters parameters(const Spec& spec) const;
    [[nodiscard]] bool ran_out_of_space() const { return disk_->exists(path_ + "/full"); }
    void give_up_spare() const { disk_->give_up(path_ + "/spare", path_ + "/full"); }

    // These use the real file system.
    void create(const Spec& spec, const std::string& rows) const;
    void renew_spare() const;
    [[nodiscard]] std::string read_rows() const;
    // Returns the file's name.
    [[nodiscard]] std::string save_environment(const Environment& environment) const;
    [[nodiscard]] Environment read_environment(const std::string& name) const;
    void add_dependant(const std::string& uid, const std::string& folder) const;
    [[nodiscard]] Strings dependants() const;

private:
    Disk* disk_;
    std::string path_;
};

inline std::string support_folder(const std::string& run_directory) { return run_directory + "/software"; }

inline std::string calls_folder(const std::string& run_directory) { return run_directory + "/calls"; }

inline std::string checkpoint_folder(const std::string& run_directory, TaskId task) {
    return run_directory + "/checkpoints/" + std::to_string(task);
}

// These two stand for the root folder.
inline std::string mirror_folder(const std::string& run_directory) { return run_directory + "/trial/mirror"; }
inline std::string diverted_folder(const std::string& run_directory) { return run_directory + "/trial/diverted"; }

// Where the ranks of an MPI program that is being debugged leave their backtraces.
inline std::string traces_folder(const std::string& run_directory) { return run_directory + "/traces"; }

// How an R sweep's tasks start, and why. Any worker may replace it.
inline std::string r_start_note(const std::string& run_directory) { return support_folder(run_directory) + "/r-start"; }

}  // namespace ferry
