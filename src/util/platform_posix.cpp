// The seam for a Mac or a BSD: POSIX's calls, and the system's own `ps`, `df` and `lsof` for what it has no call for.
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>
#include <utmpx.h>

#include <algorithm>
#include <csignal>
#include <map>

#include "util/clock.hpp"
#include "util/error.hpp"
#include "util/file.hpp"
#include "util/hash.hpp"
#include "util/platform.hpp"
#include "util/process.hpp"

namespace ferry::platform {
namespace {

constexpr Seconds kTableLife = 0.1;

std::string& program_path() {
    static std::string path;
    return path;
}

CommandResult ask_system(const Strings& words) {
    const auto path = variable("PATH") + ":/usr/bin:/bin:/usr/sbin";
    auto result = run_command({.words = words, .environment = {{"PATH", path}, {"LC_ALL", "C"}, {"TZ", "UTC"}}});
    if (!result.started) throw Error(Blame::system, words[0] + " is not installed on this machine", "install it");
    return result;
}

bool is_alive(pid_t pid) { return pid > 0 && (kill(pid, 0) == 0 || errno == EPERM); }

struct Listed {
    ProcessFacts facts;
    Strings words;  // its arguments, then its variables, all cut at spaces
};

class ProcessTable {
public:
    const std::map<pid_t, Listed>& fresh() {
        const auto listing = ask_system(
            {"ps", "axeww", "-o", "pid=", "-o", "ppid=", "-o", "rss=", "-o", "stat=", "-o", "lstart=", "-o", "args="});
        if (!listing.ok()) throw Error(Blame::system, "ps does not list the processes: " + printable(listing.errors));
        rows_.clear();
        for (const auto line : lines_of(listing.output)) add(fields_of(line));
        read_at_ = real_clock().now();
        return rows_;
    }

    const std::map<pid_t, Listed>& recent() { return real_clock().now() > read_at_ + kTableLife ? fresh() : rows_; }

    const Listed* find(pid_t pid) {
        if (!is_alive(pid)) return nullptr;
        const auto& rows = recent().contains(pid) ? rows_ : fresh();
        return rows.contains(pid) ? &rows.at(pid) : nullptr;
    }

private:
    void add(const std::vector<std::string_view>& cells) {
        constexpr std::ptrdiff_t kStart = 4;
        constexpr std::ptrdiff_t kWords = 9;  // the start is five: Wed Dec 30 08:35:13 2026
        const auto pid = std::ssize(cells) < kWords ? std::nullopt : to_number<pid_t>(cells[0]);
        if (!pid) return;
        const auto started = join(Strings(cells.begin() + kStart, cells.begin() + kWords), " ");
        const bool is_zombie = cells[3].starts_with('Z');
        rows_[*pid] = {{.parent = to_number<pid_t>(cells[1]).value_or(0),
                        .zombie = is_zombie,
                        .started = hash_of(started) >> 32U,
                        .resident = to_number<Bytes>(cells[2]).value_or(0) * kKiB},
                       is_zombie ? Strings() : Strings(cells.begin() + kWords, cells.end())};
    }

    std::map<pid_t, Listed> rows_;
    Seconds read_at_ = -kTableLife;
};

ProcessTable& processes() {
    static ProcessTable table;
    return table;
}

// Those of a list that still live.
Strings living_among(std::string_view keepers) {
    Strings living;
    for (const auto keeper : fields_of(keepers, ",")) {
        if (is_alive(to_number<pid_t>(keeper).value_or(0))) living.emplace_back(keeper);
    }
    return living;
}

bool is_kept_by(pid_t keeper, const Listed& process) {
    const auto prefix = std::string(kKeepersVariable) + "=";
    const auto mark = std::ranges::find_if(process.words, [&](const auto& word) { return word.starts_with(prefix); });
    const auto living = mark == process.words.end() ? Strings() : living_among(mark->substr(prefix.size()));
    return !living.empty() && living.back() == std::to_string(keeper);
}

std::string file_system_of(const std::string& path) {
    const auto listing = ask_system({"df", "-P", "--", path}).output;
    const auto lines = lines_of(listing);
    return lines.size() < 2 ? "" : std::string(lines[1].substr(0, lines[1].find(' ')));
}

int closed_on_exec(int fd) {
    if (fd >= 0) fcntl(fd, F_SETFD, FD_CLOEXEC);
    return fd;
}

}  // namespace

std::string boot_id() {
    utmpx wanted{};
    wanted.ut_type = BOOT_TIME;
    setutxent();
    const auto* boot = getutxid(&wanted);
    auto id = boot == nullptr ? "" : std::to_string(boot->ut_tv.tv_sec);
    endutxent();
    return id;
}

void note_own_name(const char* name) {
    const auto found = contains(name, "/") ? name : find_program(name, variable("PATH"), ".").value_or(name);
    program_path() = real_path(found).value_or(found);
}

std::string own_program() { return program_path(); }

bool can_preload() { return false; }

unsigned usable_cores() { return static_cast<unsigned>(std::max(1L, sysconf(_SC_NPROCESSORS_ONLN))); }

Bytes usable_memory() {
    return static_cast<Bytes>(sysconf(_SC_PHYS_PAGES)) * static_cast<Bytes>(sysconf(_SC_PAGESIZE));
}

bool may_be_stale(const std::string& path) {
    return !starts_with_any(file_system_of(path), {"/dev/", "overlay", "tmpfs"});
}

bool is_in_memory(const std::string& path) { return file_system_of(path) == "tmpfs"; }

bool is_own_listener(unsigned port) {
    return ask_system(
               {"lsof", "-t", "-a", "-u", std::to_string(geteuid()), fmt::format("-iTCP:{}", port), "-sTCP:LISTEN"})
        .ok();
}

std::optional<Ends> open_pipe() {
    Ends ends{};
    if (pipe(ends.data()) != 0) return {};
    return Ends{closed_on_exec(ends[0]), closed_on_exec(ends[1])};
}

std::optional<Ends> open_socket_pair(int type) {
    Ends ends{};
    if (socketpair(AF_UNIX, type, 0, ends.data()) != 0) return {};
    return Ends{closed_on_exec(ends[0]), closed_on_exec(ends[1])};
}

int open_stream_socket(int family) {
    const int fd = closed_on_exec(socket(family, SOCK_STREAM, 0));
    if (fd >= 0) fcntl(fd, F_SETFL, O_NONBLOCK);
    return fd;
}

bool clone_file(int /*from*/, int /*to*/) { return false; }

void start_syncing(int /*file*/) {}

bool sync_content(int file) { return fsync(file) == 0; }

void adopt_orphans() {
    auto keepers = living_among(variable(kKeepersVariable));
    keepers.push_back(std::to_string(getpid()));
    setenv(kKeepersVariable, join(keepers, ",").c_str(), 1);
}

void signal_at_parent_death(int /*signal*/) {}

void close_descriptors_from(int lowest) {
    constexpr int kUsualLimit = 1024;
    for (int fd = lowest; fd < kUsualLimit; ++fd) close(fd);
}

int rules_to_write_only_in(const Strings& /*folders*/) { return -1; }

void submit_to_rules(int /*rules*/) {}

std::optional<ProcessFacts> facts_of(pid_t pid) {
    const auto* listed = processes().find(pid);
    return listed == nullptr ? std::nullopt : std::optional(listed->facts);
}

std::vector<pid_t> all_processes() {
    std::vector<pid_t> all;
    for (const auto& [pid, listed] : processes().fresh()) all.push_back(pid);
    return all;
}

std::vector<pid_t> children_of(pid_t pid) {
    // Every walk of a tree begins here.
    const bool is_self = pid == getpid();
    const auto& rows = is_self ? processes().fresh() : processes().recent();
    std::vector<pid_t> children;
    for (const auto& [other, listed] : rows) {
        const auto parent = rows.find(listed.facts.parent);
        const bool is_orphan =
            is_self && is_kept_by(pid, listed) && (parent == rows.end() || !is_kept_by(pid, parent->second));
        if ((listed.facts.parent == pid || is_orphan) && other != pid && is_alive(other)) children.push_back(other);
    }
    return children;
}

Strings arguments_of(pid_t pid) {
    auto words = environment_of(pid);
    // The program's path may have spaces in it.
    for (std::size_t count = 1; count <= std::min<std::size_t>(words.size(), 8) && words[0].starts_with('/'); ++count) {
        const auto end = words.begin() + static_cast<std::ptrdiff_t>(count);
        auto path = join(Strings(words.begin(), end), " ");
        if (!path_exists(path) || is_folder(path)) continue;
        *words.erase(words.begin(), end - 1) = std::move(path);
        break;
    }
    const auto is_variable = [](const auto& word) { return contains(word, "=") && !word.starts_with('-'); };
    if (!words.empty()) words.erase(std::find_if(words.begin() + 1, words.end(), is_variable), words.end());
    return words;
}

Strings environment_of(pid_t pid) {
    const auto* listed = processes().find(pid);
    return listed == nullptr ? Strings() : listed->words;
}

bool use_one_address_space(pid_t /*first*/, pid_t /*second*/) { return false; }

// Too much for a process that shares pages, and never too little.
std::optional<Bytes> own_share_of_memory(pid_t pid) { return facts_of(pid).value_or(ProcessFacts()).resident; }

std::optional<Bytes> highest_resident(pid_t /*pid*/) { return {}; }

Bytes peak_in(const rusage& usage) {
#ifdef __APPLE__
    return static_cast<Bytes>(usage.ru_maxrss);
#else
    return static_cast<Bytes>(usage.ru_maxrss) * kKiB;
#endif
}

std::optional<bool> has_handler(pid_t /*pid*/, int /*signal*/) { return {}; }

std::optional<std::uint64_t> memory_kills() { return {}; }

}  // namespace ferry::platform
