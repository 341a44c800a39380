#include "scheduler/lsf/bsub_line.hpp"

#include <fmt/core.h>

#include "scheduler/job_script.hpp"
#include "scheduler/options.hpp"
#include "scheduler/replies.hpp"

namespace ferry::lsf {
namespace {

bool is_hardware(const RawOption& option) {
    return option.name() == "-x" || option.name() == "-gpu" ||
           (option.name() == "-R" && contains(option.value(), "gpu"));
}

// A requirement may have each section once, and not every LSF takes -R twice.
void add_to_section(std::string& requirement, const std::string& section, const std::string& part, const char* joint) {
    const auto at = requirement.find(section + "[");
    if (at == std::string::npos) {
        requirement += fmt::format(" {}[{}]", section, part);
        return;
    }
    const auto start = at + section.size() + 1;
    const auto length = std::min(requirement.find(']', start), requirement.size()) - start;
    const auto whole = [&](const std::string& one) {
        return section == "select" && contains(one, "||") ? "(" + one + ")" : one;
    };
    requirement.replace(start, length, whole(part) + joint + whole(requirement.substr(start, length)));
}

void add_requirement(std::string& requirement, std::string_view added) {
    for (const auto part : fields_of(added, "]")) {
        const auto open = part.find('[');
        const std::string section(open == std::string_view::npos ? "select" : trim(part.substr(0, open)));
        const std::string terms(trim(part.substr(open + 1)));
        if (!terms.empty()) add_to_section(requirement, section, terms, section == "select" ? " && " : ":");
    }
}

std::string requirement_of(const JobRequest& request, std::vector<RawOption>& raw) {
    const auto& site = request.terms->site;
    const auto size = request.geometry();
    std::string requirement;
    std::erase_if(raw, [&](const RawOption& option) {
        if (option.name() != "-R") return false;
        add_requirement(requirement, option.value());
        return true;
    });
    for (const auto& host : request.avoided_hosts)
        add_to_section(requirement, "select", "hname!='" + host + "'", " && ");
    add_to_section(requirement, "span", size.nodes == 1 ? "hosts=1" : fmt::format("ptile={}", size.cpus), ",");
    for (const auto& resource : request.memory_resources()) {
        const auto amount = divide_up(size.memory_as(resource), site.dialect.reserve_unit);
        add_to_section(requirement, "rusage", fmt::format("{}={}", resource.name, amount), ":");
    }
    if (const auto& gpus = site.dialect.gpus; gpus && size.gpus > 0) {
        add_to_section(requirement, "rusage", fmt::format("{}={}", gpus->name, size.gpus), ":");
    }
    return std::string(trim(requirement));
}

Strings allocation_options(const JobRequest& request) {
    const auto& terms = *request.terms;
    const auto& dialect = terms.site.dialect;
    const auto size = request.geometry();
    auto raw = options_for(request, false, is_hardware);
    Strings words;
    if (!terms.account.empty()) append(words, {"-P", terms.account});
    if (const auto queue = request.queue(); !queue.empty()) append(words, {"-q", queue});
    append(words, {"-n", std::to_string(size.nodes * size.cpus), "-R", requirement_of(request, raw), "-W",
                   fmt::format("{}", std::ceil(request.time() / kMinute))});
    // The limit may count for a process or for the job, and the job's figure is safe for both.
    if (terms.site.rules.memory_option) {
        append(words, {"-M", std::to_string(divide_up(size.nodes * size.memory, dialect.limit_unit))});
    }
    if (size.gpus > 0 && !dialect.gpus) {
        auto gpus = fmt::format("num={}{}", size.gpus, terms.gpu_type.empty() ? "" : ":gmodel=" + terms.gpu_type);
        std::erase_if(raw, [&](const RawOption& option) {
            if (option.name() == "-gpu") gpus += ":" + option.value();
            return option.name() == "-gpu";
        });
        append(words, {"-gpu", gpus});
    }
    if (request.intent.shape.whole_node) words.emplace_back("-x");
    append(words, words_of(raw));
    const auto count = request.intent.count;
    append(words, {"-J", job_name(request, request.spec->name) + (count > 1 ? fmt::format("[1-{}]", count) : "")});
    return words;
}

}  // namespace

void check_options(const Strings& options) {
    refuse_contradictions(options, false,
                          {{"-W", "--time"},
                           {"-M", "--mem"},
                           {"-n", "--cpus"},
                           {"-R span", "--nodes"},
                           {"-J", "--name"},
                           {"-K", "ferry wait"},
                           {"-I", "ferry shell"},
                           {"-Is", "ferry shell"},
                           {"-Ip", "ferry shell"}});
}

Strings bsub_line(const JobRequest& request) {
    Strings words{"bsub"};
    append(words, allocation_options(request));
    append(words, {"-o", "/dev/null"});  // or the job's report is mailed
    Strings conditions;
    for (const auto& job : whole_jobs(request.after, '[')) conditions.push_back("ended(" + job + ")");
    if (!conditions.empty()) append(words, {"-w", join(conditions, " && ")});
    // Only whole minutes can be named, and one that has begun would mean next year's.
    if (request.delay > 0) append(words, {"-b", time_from_now(request.delay + kMinute, "%m:%d:%H:%M")});
    if (request.intent.mail) words.emplace_back("-H");
    if (request.sends_mail()) append(words, {"-B", "-u", request.terms->mail});
    return words;
}

Strings interactive_line(const JobRequest& request, const std::string& program, TerminalWish wish) {
    Strings words{"bsub", wish.has_terminal ? "-Is" : "-I"};
    if (wish.x11) words.emplace_back("-XF");
    append(words, allocation_options(request));
    words.push_back(shell_quote(program));  // a shell reads it
    return words;
}

}  // namespace ferry::lsf
