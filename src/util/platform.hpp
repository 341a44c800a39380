// What POSIX has no call for. The rest of the program reads nothing in /proc or /sys.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "util/text.hpp"
#include "util/units.hpp"

namespace ferry::platform {

std::string host_name();
// What this program is built for, as `uname -sm` would say it.
std::string machine_kind();
// Tells apart CPUs that cannot run each other's native builds, as in x86_64-avx2.
std::string cpu_type();
// Differs after a restart of the machine.
std::string boot_id();
// A path that opens this very program, even after its file was replaced.
std::string own_program();
unsigned usable_cores();
Bytes usable_memory();
// False where the file system is known to belong to this machine alone.
bool may_be_stale(const std::string& path);
bool is_in_memory(const std::string& path);

// Whether a process of this user's listens on the TCP port.
bool is_own_listener(unsigned port);

// Makes an empty file share another's blocks. False where the file system cannot.
bool clone_file(int from, int to);

// Begins to write a file to its disk, and does not wait.
void start_syncing(int file);

// Descendants whose parents end become children of this process, so that none can slip away.
void adopt_orphans();
// Safe between vfork and exec.
void signal_at_parent_death(int signal);
// Safe between vfork and exec.
void close_descriptors_from(int lowest);

// Rules by which a process may change files only below these folders. -1 where the kernel has none.
int rules_to_write_only_in(const Strings& folders);
// Binds this process and its descendants to them for good. Safe between vfork and exec.
void submit_to_rules(int rules);

struct ProcessFacts {
    pid_t parent = 0;
    bool zombie = false;
    std::uint64_t started = 0;  // with the pid, tells a process from a later one of the same number
    Bytes resident = 0;
};
std::optional<ProcessFacts> facts_of(pid_t pid);
std::vector<pid_t> all_processes();
std::vector<pid_t> children_of(pid_t pid);
Strings arguments_of(pid_t pid);
Strings environment_of(pid_t pid);
// As a child does with its parent between vfork and exec. False where the kernel does not tell.
bool use_one_address_space(pid_t first, pid_t second);
// Resident memory, with each shared page divided among its sharers. Slow for a large process.
std::optional<Bytes> own_share_of_memory(pid_t pid);
// The most that it has had resident.
std::optional<Bytes> highest_resident(pid_t pid);
std::optional<bool> has_handler(pid_t pid, int signal);
// How many processes the kernel has killed for memory in this process's control group.
std::optional<std::uint64_t> memory_kills();

}  // namespace ferry::platform
