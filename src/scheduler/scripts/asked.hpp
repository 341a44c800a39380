// What a job script's directives have asked for so far, and each dialect's reader.
#pragma once

#include <stdexcept>

#include "scheduler/options.hpp"
#include "scheduler/scripts/directives.hpp"

namespace ferry::scripts {

// An amount, and what it counts for.
enum class Each : std::uint8_t { job, node, rank, core, gpu };

struct Asked {
    const ScriptReading* reading = nullptr;
    JobScript script;  // its file names have Slurm's patterns, whatever the dialect
    unsigned nodes = 0;
    unsigned ranks = 0;
    unsigned node_ranks = 0;
    unsigned rank_cpus = 0;
    // Cores that are ranks or threads, as the script may use them.
    unsigned slots = 0;
    unsigned node_slots = 0;
    bool slots_are_ranks = false;
    bool slots_may_spread = false;
    bool nodes_are_chunks = false;  // which may share a host, unless they are scattered
    bool scatters = false;
    unsigned gpu_cpus = 0;
    std::map<Each, Bytes> memory;               // the largest counts
    std::map<std::string, Bytes> named_memory;  // by Grid Engine's resource
    bool is_soft = false;                       // what follows is only a wish
    Seconds soft_time = 0;
    std::map<Each, unsigned> gpus;
    std::string gpu_type;
    Seconds time = 0;
    std::string array;
    unsigned throttle = 0;
    std::string queue;
    std::string account;
    std::string mail;
    std::optional<Strings> mail_on;
    bool joins_into_errors = false;
    std::string shell;
    Choices choices;
    Strings notes;

    // These throw if the text is not one.
    void set_array(std::string_view text);
    void set_indices(const std::vector<std::string_view>& ranges);
    static unsigned count(std::string_view text);
    template <class Value>
    static Value needed(const std::optional<Value>& value, const char* what);
    void set_warning(std::string_view signal);
    // From a list such as `A=1,B`. A bare name is inherited anyway.
    void add_variables(std::string_view list);
    // False if the directive that asks for one is better left as it is.
    bool takes_whole_node();
    // `letters` stand for begin, end and fail.
    void set_mail_letters(std::string_view given, std::string_view letters);
};

// Its words are what the text should have been.
class Unreadable : public std::invalid_argument {
    using std::invalid_argument::invalid_argument;
};

template <class Value>
Value Asked::needed(const std::optional<Value>& value, const char* what) {
    if (!value) throw Unreadable(what);
    return *value;
}

// What is left of an option when all that ferry has an equivalent for is taken.
struct Rest {
    Strings words;
    bool is_moot = false;  // it could not be passed on, even to its own scheduler
};

Rest read_sbatch(const RawOption& option, Asked& asked);
Rest read_gridengine(const RawOption& option, Asked& asked);
Rest read_pbs(const RawOption& option, Asked& asked);
Rest read_bsub(const RawOption& option, Asked& asked);

// Turns the amounts into choices. `text` is the script's commands.
void settle_amounts(std::string_view text, Asked& asked);

// For the two that write `[host:]path`, with variables. `patterns` pairs each spelling with Slurm's.
std::string file_pattern(std::string path, std::initializer_list<std::pair<std::string, const char*>> patterns);

}  // namespace ferry::scripts
