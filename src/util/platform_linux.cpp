#include <fcntl.h>
#include <fmt/core.h>
#include <linux/fs.h>
#include <linux/kcmp.h>
#include <linux/landlock.h>
#include <linux/magic.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "util/error.hpp"
#include "util/file.hpp"
#include "util/platform.hpp"

namespace ferry::platform {
namespace {

// Empty when the process has gone or is not ours to look at.
std::string peek(const std::string& path) {
    try {
        return read_if_present(path).value_or("");
    } catch (const SystemError&) {
        return {};
    }
}

Strings names_in(const std::string& folder) {
    try {
        return list_folder(folder);
    } catch (const SystemError&) {
        return {};
    }
}

Strings words_in(const std::string& path) {
    const auto text = peek(path);
    const auto words = split(text, '\0');
    return {words.begin(), words.end() - 1};
}

std::optional<std::uint64_t> number_after(std::string_view text, std::string_view label) {
    for (const auto line : lines_of(text)) {
        if (line.starts_with(label)) return to_number<std::uint64_t>(split(trim(line.substr(label.size())), ' ')[0]);
    }
    return std::nullopt;
}

// A file of this process's memory control group, then of each group above it.
Strings memory_group_files(std::string_view version_1_name, std::string_view version_2_name) {
    std::string root;
    std::string group;
    std::string_view name;
    const auto groups = peek("/proc/self/cgroup");
    for (const auto line : lines_of(groups)) {
        const auto parts = split(line, ':');
        if (parts.size() != 3) continue;
        const bool version_1 = contains(parts[1], "memory");
        if (!version_1 && !(parts[1].empty() && root.empty())) continue;
        root = version_1 ? "/sys/fs/cgroup/memory" : "/sys/fs/cgroup";
        name = version_1 ? version_1_name : version_2_name;
        group = parts[2];
    }
    // A container's mount shows only its own part of the tree, while the group's name is whole.
    while (!group.empty() && !is_folder(root + group)) group.erase(0, group.find('/', 1));
    Strings files;
    for (; !root.empty(); group.resize(group.rfind('/'))) {
        files.push_back(fmt::format("{}{}/{}", root, group, name));
        if (!contains(group, "/")) break;
    }
    return files;
}

std::vector<pid_t> children_by_scanning(pid_t pid) {
    std::vector<pid_t> children;
    for (const pid_t other : all_processes()) {
        const auto facts = facts_of(other);
        if (facts && facts->parent == pid) children.push_back(other);
    }
    return children;
}

Bytes page_size() { return static_cast<Bytes>(sysconf(_SC_PAGESIZE)); }

}  // namespace

std::string boot_id() { return peek("/proc/sys/kernel/random/boot_id").substr(0, 8); }

void note_own_name(const char* /*name*/) {}

std::string own_program() { return "/proc/self/exe"; }

bool can_preload() { return true; }

unsigned usable_cores() {
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof cores, &cores) == 0) return static_cast<unsigned>(CPU_COUNT(&cores));
    return static_cast<unsigned>(std::max(1L, sysconf(_SC_NPROCESSORS_ONLN)));
}

Bytes usable_memory() {
    Bytes memory = static_cast<Bytes>(sysconf(_SC_PHYS_PAGES)) * page_size();
    for (const auto& file : memory_group_files("memory.limit_in_bytes", "memory.max")) {
        memory = std::min(memory, to_number<Bytes>(trim(peek(file))).value_or(memory));
    }
    return memory;
}

bool is_in_memory(const std::string& path) {
    struct statfs about{};
    return statfs(path.c_str(), &about) == 0 && about.f_type == TMPFS_MAGIC;
}

bool may_be_stale(const std::string& path) {
    constexpr std::uint32_t kZfs = 0x2fc12fc1;
    constexpr std::array<std::uint32_t, 7> kOwnDisks{EXT4_SUPER_MAGIC,      XFS_SUPER_MAGIC, BTRFS_SUPER_MAGIC, kZfs,
                                                     OVERLAYFS_SUPER_MAGIC, TMPFS_MAGIC,     F2FS_SUPER_MAGIC};
    struct statfs about{};
    return statfs(path.c_str(), &about) != 0 ||
           std::ranges::find(kOwnDisks, static_cast<std::uint32_t>(about.f_type)) == kOwnDisks.end();
}

std::optional<Ends> open_pipe() {
    Ends ends{};
    return pipe2(ends.data(), O_CLOEXEC) == 0 ? std::optional(ends) : std::nullopt;
}

std::optional<Ends> open_socket_pair(int type) {
    Ends ends{};
    return socketpair(AF_UNIX, type | SOCK_CLOEXEC, 0, ends.data()) == 0 ? std::optional(ends) : std::nullopt;
}

int open_stream_socket(int family) { return socket(family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0); }

bool clone_file(int from, int to) { return ioctl(to, FICLONE, from) == 0; }

void start_syncing(int file) { sync_file_range(file, 0, 0, SYNC_FILE_RANGE_WRITE); }

bool sync_content(int file) { return fdatasync(file) == 0; }

bool is_own_listener(unsigned port) {
    const auto table = read_if_present("/proc/net/tcp").value_or("");
    return std::ranges::any_of(lines_of(table), [&](std::string_view line) {
        const auto cells = fields_of(line);
        return cells.size() > 7 && cells[1].ends_with(fmt::format(":{:04X}", port)) && cells[3] == "0A" &&
               to_number<uid_t>(cells[7]) == geteuid();
    });
}

void adopt_orphans() { prctl(PR_SET_CHILD_SUBREAPER, 1); }

void signal_at_parent_death(int signal) { prctl(PR_SET_PDEATHSIG, signal); }

int rules_to_write_only_in(const Strings& folders) {
    constexpr std::uint64_t kTruncate = 1 << 14;  // newer than the headers
    // Before its second version, Landlock refuses every move between folders.
    const auto version = syscall(SYS_landlock_create_ruleset, nullptr, 0, LANDLOCK_CREATE_RULESET_VERSION);
    if (version < 2) return -1;
    constexpr std::uint64_t kReading =
        LANDLOCK_ACCESS_FS_EXECUTE | LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR;
    const landlock_ruleset_attr changes{((kTruncate - 1) & ~kReading) | (version > 2 ? kTruncate : 0)};
    const auto rules = static_cast<int>(syscall(SYS_landlock_create_ruleset, &changes, sizeof changes, 0));
    for (const auto& folder : folders) {
        const File opened(open(folder.c_str(), O_PATH | O_CLOEXEC));
        const landlock_path_beneath_attr rule{changes.handled_access_fs, opened.fd()};
        syscall(SYS_landlock_add_rule, rules, LANDLOCK_RULE_PATH_BENEATH, &rule, 0);
    }
    return rules;
}

void submit_to_rules(int rules) {
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    syscall(SYS_landlock_restrict_self, rules, 0);
}

void close_descriptors_from(int lowest) {
    constexpr int kUsualLimit = 1024;
    if (syscall(SYS_close_range, lowest, ~0U, 0) == 0) return;
    for (int fd = lowest; fd < kUsualLimit; ++fd) close(fd);
}

std::optional<ProcessFacts> facts_of(pid_t pid) {
    // qemu makes up a process's own file, with another time of starting than others see, but not its thread's.
    const auto text =
        peek(pid == getpid() ? fmt::format("/proc/{0}/task/{0}/stat", pid) : fmt::format("/proc/{}/stat", pid));
    // The name, in brackets, may hold anything. proc(5) numbers the field after it 3.
    const auto name_end = text.rfind(") ");
    if (name_end == std::string::npos) return std::nullopt;
    const auto fields = split(std::string_view(text).substr(name_end + 2), ' ');
    if (fields.size() < 22) return std::nullopt;
    const auto field = [&](std::size_t number) { return to_number<std::uint64_t>(fields[number - 3]).value_or(0); };
    return ProcessFacts{.parent = static_cast<pid_t>(field(4)),
                        .zombie = fields[0] == "Z",
                        .started = field(22),
                        .resident = field(24) * page_size()};
}

std::vector<pid_t> all_processes() {
    std::vector<pid_t> all;
    for (const auto& name : names_in("/proc")) {
        if (const auto pid = to_number<pid_t>(name)) all.push_back(*pid);
    }
    return all;
}

std::vector<pid_t> children_of(pid_t pid) {
    static const bool kernel_lists_children = path_exists(fmt::format("/proc/self/task/{}/children", getpid()));
    if (!kernel_lists_children) return children_by_scanning(pid);
    std::vector<pid_t> children;
    for (const auto& thread : names_in(fmt::format("/proc/{}/task", pid))) {
        const auto text = peek(fmt::format("/proc/{}/task/{}/children", pid, thread));
        for (const auto word : split(text, ' ')) {
            if (const auto child = to_number<pid_t>(word)) children.push_back(*child);
        }
    }
    return children;
}

Strings arguments_of(pid_t pid) {
    auto words = words_in(fmt::format("/proc/{}/cmdline", pid));
    // For a program of another machine, the kernel puts qemu and the program's path first.
    if (words.size() > 2 && words[0].ends_with("-binfmt-P")) words.erase(words.begin(), words.begin() + 2);
    return words;
}

Strings environment_of(pid_t pid) { return words_in(fmt::format("/proc/{}/environ", pid)); }

bool use_one_address_space(pid_t first, pid_t second) { return syscall(SYS_kcmp, first, second, KCMP_VM, 0L, 0L) == 0; }

std::optional<Bytes> own_share_of_memory(pid_t pid) {
    auto text = peek(fmt::format("/proc/{}/smaps_rollup", pid));
    if (text.empty()) text = peek(fmt::format("/proc/{}/smaps", pid));  // before Linux 4.14
    std::optional<Bytes> share;
    for (const auto line : lines_of(text)) {
        if (line.starts_with("Pss:")) share = share.value_or(0) + (number_after(line, "Pss:").value_or(0) * kKiB);
    }
    return share;
}

std::optional<Bytes> highest_resident(pid_t pid) {
    const auto amount = number_after(peek(fmt::format("/proc/{}/status", pid)), "VmHWM:");
    return amount ? std::optional(*amount * kKiB) : std::nullopt;
}

Bytes peak_in(const rusage& usage) { return static_cast<Bytes>(usage.ru_maxrss) * kKiB; }

std::optional<bool> has_handler(pid_t pid, int signal) {
    const auto text = peek(fmt::format("/proc/{}/status", pid));
    const auto at = text.find("\nSigCgt:");
    if (at == std::string::npos) return {};
    return (std::strtoull(&text[at + 8], nullptr, 16) >> (signal - 1) & 1) != 0;
}

std::optional<std::uint64_t> memory_kills() {
    for (const auto& file : memory_group_files("memory.oom_control", "memory.events")) {
        if (const auto kills = number_after(peek(file), "oom_kill ")) return kills;
    }
    return std::nullopt;
}

}  // namespace ferry::platform
