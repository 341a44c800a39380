#include "scheduler/job_script.hpp"

#include <fmt/core.h>

#include <cctype>

namespace ferry {
namespace {

constexpr std::string_view kTag = ".ferry-";
constexpr std::size_t kLongestLabel = 80;
constexpr std::string_view kBody =
#include "scheduler/job.sh.inc"
    ;

}  // namespace

std::string job_script(const JobRequest& request) {
    if (request.intent.role == Role::mail) return "#!/bin/sh\ntrue\n";  // LSF refuses one with no command
    return fmt::format("#!/bin/sh\nferry_program={}\nferry_run={}\nferry_batch={}\n{}",
                       shell_quote(request.terms->program), shell_quote(request.directory), request.batch,
                       kBody.substr(kBody.find('\n') + 1));
}

std::string job_name(const JobRequest& request, std::string_view label) {
    std::string plain(label.substr(0, kLongestLabel));
    for (auto& c : plain) {
        if (std::isalnum(static_cast<unsigned char>(c)) == 0 && c != '-' && c != '.') c = '_';
    }
    // Grid Engine refuses a leading digit, and an option's value is safest without a leading dash.
    if (request.spec->scheduler != "slurm" && std::isalpha(static_cast<unsigned char>(plain[0])) == 0) {
        plain.insert(0, "run_");
    }
    return fmt::format("{}{}{}-{}", plain, kTag, request.spec->uid, request.batch);
}

void read_tag(std::string_view name, Job& job) {
    job.name = name;
    const auto start = name.rfind(kTag);
    if (start == std::string_view::npos) return;
    const auto parts = split(name.substr(start + kTag.size()), '-');
    const auto batch = parts.size() == 2 ? to_number<EntryNumber>(parts[1]) : std::nullopt;
    if (!batch) return;
    job.run = parts[0];
    job.seat.batch = *batch;
}

}  // namespace ferry
