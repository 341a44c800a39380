#include "software/support.hpp"

#include "software/embedded.hpp"
#include "util/file.hpp"

namespace ferry {

Strings with_support(Strings words, const std::string& folder) {
    constexpr std::string_view kSupport = "{support}";
    for (auto& word : words) {
        if (const auto at = word.find(kSupport); at != std::string::npos) word.replace(at, kSupport.size(), folder);
    }
    return words;
}

void write_helpers(const std::string& folder, const Terms& terms) {
    if (terms.spread.ranks > 0) write_program(folder + "/bin/reach", embedded_file("launch/reach.sh"));
    if (terms.spread.ranks > 0) write_support({folder + "/mpi.R"}, folder);
    if (terms.job_script && terms.job_script->dialect == "slurm")
        write_program(folder + "/bin/srun", embedded_file("launch/srun.sh"));
}

void write_support(const Strings& words, const std::string& folder) {
    make_folders(folder);
    for (const auto& word : with_support(words, folder)) {
        const auto text = embedded_file("launch/" + base_name(word));
        if (parent_of(word) == folder && !text.empty()) replace_file(word, text);
    }
}

}  // namespace ferry
