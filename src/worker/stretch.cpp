#include "worker/stretch.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>

#include "files/copying.hpp"
#include "plan/tunables.hpp"
#include "util/error.hpp"
#include "util/hash.hpp"
#include "util/platform.hpp"

namespace ferry {
namespace {

constexpr Bytes kMostCompared = 256 * kMiB;

// Equal for folders that hold the same. Past what can be read in a moment, a file's time stands for its content.
std::uint64_t fingerprint_of(const std::string& folder) {
    std::string text;
    Bytes read = 0;
    for (const auto& entry : scan_folder(folder)) {
        const bool is_read = entry.is_file() && read + entry.size <= kMostCompared;
        if (is_read) read += entry.size;
        const auto mark = is_read ? hash_of_file(join_path(folder, entry.path)) : entry.is_file() ? entry.modified : 0;
        text += fmt::format("{}/{}/{}/", entry.path, entry.target, mark);
    }
    return hash_of(text);
}

void move_folder(const std::string& from, const std::string& to) {
    remove_tree(to);
    if (rename(from.c_str(), to.c_str()) != 0) throw SystemError("write " + to);
}

void copy_whole(const std::string& from, const std::string& to) {
    const auto draft = parent_of(to) + "/draft";
    remove_tree(draft);
    copy_folder(from, draft);
    for (const auto& entry : scan_folder(draft)) {
        if (entry.is_file()) File::open(join_path(draft, entry.path)).sync();
    }
    move_folder(draft, to);
}

std::string good_folder(const std::string& folder, unsigned number) {
    return fmt::format("{}/good-{}", folder, number);
}

void keep_only(const std::string& folder, const std::string& kept) {
    for (const auto& name : list_folder(folder)) {
        if (name.starts_with("good-") && name != base_name(kept)) remove_tree(join_path(folder, name));
    }
}

// The R package saves so, and never leaves its file half written.
bool is_always_whole(const std::string& folder) {
    const auto entries = scan_folder(folder);
    return entries.size() == 1 && entries[0].path == "r-loops.rds";
}

bool is_late(Outcome outcome) { return outcome == Outcome::timeout || outcome == Outcome::cut_short; }

// The task saves by itself, in `now`. A copy of what it last ended with is kept, since it may write in place.
class OwnSaving final : public Stretch {
public:
    OwnSaving(const Terms& terms, const std::string& folder, unsigned checkpoints, TaskCommand::Line& line)
        : Stretch(folder), good_(good_folder(folder, checkpoints)), has_launcher_(terms.spread.is_launched()) {
        for (const auto& mark : {due_, heeded_}) remove_tree(mark);
        make_folders(folder);
        if (!is_folder(now_)) is_folder(good_) ? copy_whole(good_, now_) : make_folders(now_);
        before_ = fingerprint_of(now_);
        is_vouched_for_ = is_always_whole(now_);
        if (!is_vouched_for_) {
            if (!is_folder(good_)) copy_whole(now_, good_);
            keep_only(folder, good_);
            is_vouched_for_ = before_ == fingerprint_of(good_) || read_if_present(unhurt_) == to_hex(before_);
        }
        append(line.variables,
               {"FERRY_CHECKPOINT_DIR=" + now_, "FERRY_CHECKPOINT_DUE=" + due_,
                fmt::format("FERRY_CHECKPOINT_EVERY={}", terms.checkpoint.value_or(Checkpointing()).every)});
    }

    // The signal would end a process that does not catch it, and R, which takes it as an order to quit.
    void warn(pid_t leader, const std::vector<pid_t>& members) override {
        try {
            File::create(due_);
        } catch (const SystemError&) {  // NOLINT(bugprone-empty-catch): the signal may still do
        }
        const auto is_r = [](pid_t pid) {
            const auto words = platform::arguments_of(pid);
            return !words.empty() && lowercase(base_name(words[0])) == "r";
        };
        // An MPI launcher passes it on to every rank.
        if (has_launcher_ && contains(shell_line(platform::arguments_of(leader)), "Rscript")) return;
        for (const pid_t pid : has_launcher_ ? std::vector{leader} : members) {
            if (platform::has_handler(pid, SIGUSR1).value_or(pid == leader) && !is_r(pid)) kill(pid, SIGUSR1);
        }
    }

private:
    Outcome weigh(Outcome plain, unsigned status, const Remark& remark) override {
        if (plain == Outcome::done && !path_exists(due_)) return plain;
        const auto after = fingerprint_of(now_);
        const bool has_news = after != before_;
        if (has_news) remove_tree(doubtful_);
        if (status == tunable::kPausedStatus || path_exists(heeded_)) {
            return has_news ? Outcome::paused : plain == Outcome::interrupted ? plain : Outcome::stalled;
        }
        if (plain == Outcome::done && has_news)
            remark("the task was warned, and then exited with 0, so it is done; one that has more to do exits with 85");
        if (plain == Outcome::exit && has_news && status < 128) replace_file(unhurt_, to_hex(after));
        if (is_late(plain) && has_news) return Outcome::overran;
        if (plain == Outcome::timeout)
            remark("the time is up, and the task has saved nothing new in $FERRY_CHECKPOINT_DIR");
        if (has_news || (plain != Outcome::exit && plain != Outcome::signal)) return plain;
        if (is_folder(doubtful_)) {
            move_folder(doubtful_, now_);  // it fails with the older one too, so the newer was not the cause
        } else if (!is_vouched_for_) {
            move_folder(now_, doubtful_);
            remark("the task may have been ended while it saved, so it goes back to the checkpoint before");
            return Outcome::overran;
        }
        return plain;
    }

    std::string now_ = folder() + "/now";
    std::string due_ = folder() + "/due";
    std::string heeded_ = due_ + ".heeded";
    std::string unhurt_ = folder() + "/unhurt";  // the fingerprint of what a task left that ended by itself
    std::string doubtful_ = folder() + "/doubtful";
    std::string good_;
    bool has_launcher_;
    std::uint64_t before_ = 0;
    bool is_vouched_for_ = false;
};

// A job script's own output file goes back to its length at the checkpoint, as the program does.
void rewind_copies(const std::string& folder, unsigned checkpoints, const ScriptSurroundings::Files& files) {
    for (std::size_t stream = 0; stream < files.copies.size(); ++stream) {
        const auto& path = files.copies.at(stream);
        struct stat about{};
        if (files.appends.at(stream) || stat(path.c_str(), &about) != 0 || !S_ISREG(about.st_mode)) continue;
        const auto note = fmt::format("{}/printed-{}", folder, stream);
        const auto noted = checkpoints == 0 ? "0 0" : read_if_present(note).value_or("");
        const auto cells = fields_of(noted);
        if (cells.size() != 2 || to_number<unsigned>(cells[0]) != checkpoints) {
            replace_file(note, fmt::format("{} {}", checkpoints, about.st_size));
        } else if (truncate(path.c_str(), std::min(to_number<off_t>(cells[1]).value_or(0), about.st_size)) != 0) {
            throw SystemError("write " + path);
        }
    }
}

// Every checkpoint ends the stretch, a periodic one too, so that it is known exactly what was printed before it.
class Imaging final : public Stretch {
public:
    Imaging(const Terms& terms, const std::string& folder, const std::string& support, unsigned checkpoints,
            TaskCommand::Line& line)
        : Stretch(folder), next_(good_folder(folder, checkpoints + 1)) {
        const auto last = checkpoints == 0 ? "" : good_folder(folder, checkpoints);
        keep_only(folder, last);
        make_folders(next_);
        rewind_copies(folder, checkpoints, line.files);
        const auto place = line.words.begin() + static_cast<std::ptrdiff_t>(terms.software.wrapper.size());
        line.words.insert(place, {"bash", support + "/dmtcp.sh", last, next_});
        // The restored program still has files there, and may be on another node.
        for (auto& variable : line.variables) {
            if (variable.starts_with("TMPDIR=")) variable = "TMPDIR=" + folder + "/tmp";
        }
        make_folders(folder + "/tmp");
    }

    void warn(pid_t leader, const std::vector<pid_t>& /*members*/) override { kill(leader, SIGUSR1); }

private:
    Outcome weigh(Outcome plain, unsigned /*status*/, const Remark& remark) override {
        if (path_exists(next_ + "/complete")) return Outcome::paused;
        if (path_exists(next_ + "/spoiled") && plain != Outcome::interrupted) return Outcome::stalled;
        if (plain == Outcome::timeout)
            remark("the time was up before DMTCP had saved; try a longer --checkpoint-warning");
        return plain;
    }

    std::string next_;
};

}  // namespace

std::unique_ptr<Stretch> Stretch::begin(const Terms& terms, const std::string& run_directory, TaskId task,
                                        unsigned checkpoints, TaskCommand::Line& line) {
    const auto folder = checkpoint_folder(run_directory, task);
    const bool goes_on = checkpoints > 0 || is_folder(folder);
    std::unique_ptr<Stretch> stretch;
    if (terms.uses_dmtcp()) {
        stretch = std::make_unique<Imaging>(terms, folder, support_folder(run_directory), checkpoints, line);
    } else {
        stretch = std::make_unique<OwnSaving>(terms, folder, checkpoints, line);
    }
    if (goes_on) line.files.appends = {true, true};
    return stretch;
}

Outcome Stretch::judge(Outcome plain, unsigned status, const Remark& remark) {
    try {
        return weigh(plain, status, remark);
    } catch (const SystemError& error) {
        remark(error.what());
        return plain;
    }
}

std::optional<Seconds> warning_time(const Terms& terms, Seconds time) {
    const auto saving = terms.checkpoint.value_or(Checkpointing());
    const auto before_limit = std::max(time - saving.warning, time / 2);
    if (saving.is_dmtcp()) return time > 0 ? std::min(before_limit, saving.every) : saving.every;
    return time > 0 ? std::optional(before_limit) : std::nullopt;
}

void discard_checkpoints(const std::string& folder) {
    try {
        remove_tree(folder);
    } catch (const SystemError&) {  // NOLINT(bugprone-empty-catch): see the header
    }
}

}  // namespace ferry
