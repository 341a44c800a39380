#include "worker/last_words.hpp"

#include <sys/resource.h>

#include <csignal>
#include <cstring>

#include "util/text.hpp"
#include "util/units.hpp"

namespace ferry {
namespace {

constexpr std::size_t kKept = 2 * kKiB;

}  // namespace

bool is_address_space_limited() {
    rlimit space{};
    rlimit data{};
    return getrlimit(RLIMIT_AS, &space) == 0 && getrlimit(RLIMIT_DATA, &data) == 0 &&
           (space.rlim_cur != RLIM_INFINITY || data.rlim_cur != RLIM_INFINITY);
}

void keep_last_words(std::string& kept, std::string_view errors) {
    kept += errors.substr(errors.size() - std::min(errors.size(), kKept));
    kept.erase(0, kept.size() - std::min(kept.size(), kKept));
}

std::optional<unsigned> status_of_failed_rank(std::string_view last_words) {
    for (const auto line : lines_of(last_words)) {
        if (!line.starts_with("srun: error: ")) continue;
        if (contains(line, ": Exited with exit code ")) return to_number<unsigned>(fields_of(line).back());
        // Not the signals with which Slurm ends the other ranks.
        for (const int signal : {SIGSEGV, SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGPIPE}) {
            if (contains(line, std::string(": ") + strsignal(signal))) return 128 + signal;
        }
    }
    return {};
}

bool tells_of_no_memory(std::string_view last_words) {
    const auto text = lowercase(last_words);
    // More memory on the host would not help a GPU.
    return !contains(text, "cuda") &&
           contains_any(text, {"cannot allocate", "memoryerror", "bad_alloc", "out of memory", "memory exhausted",
                               "oom-kill", "oom_kill", "failed to map segment", "could not allocate memory"});
}

}  // namespace ferry
