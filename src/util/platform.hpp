// What differs between systems: platform_linux.cpp has Linux's own calls, and platform_posix.cpp does without them.
// The rest of the program, but for preload/, keeps to what Linux and macOS both have.
#pragma once

#include <sys/types.h>

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "util/text.hpp"
#include "util/units.hpp"

struct rusage;  // NOLINT(readability-identifier-naming): the system's

namespace ferry::platform {

std::string host_name();
// What this program is built for, as `uname -sm` would say it.
std::string machine_kind();
// Tells apart CPUs that cannot run each other's native builds, as in x86_64-avx2.
std::string cpu_type();
// Differs after a restart of the machine.
std::string boot_id();
// With argv[0], before the next is called.
void note_own_name(const char* name);
// A path that opens this very program; on Linux, even after its file was replaced.
std::string own_program();
// Whether tasks can load the libraries in preload/.
bool can_preload();
unsigned usable_cores();
Bytes usable_memory();
// False where the file system is known to belong to this machine alone.
bool may_be_stale(const std::string& path);
bool is_in_memory(const std::string& path);

// Whether a process of this user's listens on the TCP port.
bool is_own_listener(unsigned port);

// These are closed on exec. Where they fail, errno says why.
using Ends = std::array<int, 2>;
std::optional<Ends> open_pipe();
std::optional<Ends> open_socket_pair(int type);
// It does not block. -1 on failure.
int open_stream_socket(int family);

// Makes an empty file share another's blocks. False where the file system cannot.
bool clone_file(int from, int to);

// Begins to write a file to its disk, and does not wait.
void start_syncing(int file);
bool sync_content(int file);

// Descendants whose parents end become children of this process, so that none can slip away.
void adopt_orphans();
// Where no call does that, those that would adopt list themselves in this variable, which descendants must inherit.
// An orphan then counts among the children of the last of them that lives, but cannot be waited for.
constexpr const char* kKeepersVariable = "FERRY_KEEPERS";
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
Bytes peak_in(const rusage& usage);
std::optional<bool> has_handler(pid_t pid, int signal);
// How many processes the kernel has killed for memory in this process's control group.
std::optional<std::uint64_t> memory_kills();

}  // namespace ferry::platform
