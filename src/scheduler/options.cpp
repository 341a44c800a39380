#include "scheduler/options.hpp"

#include <fmt/core.h>

#include "util/error.hpp"

namespace ferry {
namespace {

std::vector<RawOption> raw_options(const Strings& options, bool glued) {
    Strings words;
    for (const auto& option : options) append(words, split_words(option).value_or(Strings{option}));
    return group_options(words, glued);
}

}  // namespace

std::string RawOption::name() const {
    return words[0].starts_with("--") ? words[0].substr(0, words[0].find('=')) : words[0];
}

std::string RawOption::value() const {
    const auto own = words[0].substr(name().size());
    return own.empty() ? join({words.begin() + 1, words.end()}, " ") : own.substr(1);
}

std::vector<RawOption> group_options(const Strings& words, bool glued) {
    std::vector<RawOption> options;
    for (const auto& word : words) {
        const bool begins = word.size() > 1 && word[0] == '-' && std::isdigit(static_cast<unsigned char>(word[1])) == 0;
        if (!begins && !options.empty()) {
            options.back().words.push_back(word);
        } else if (begins && glued && word[1] != '-' && word.size() > 2) {
            options.push_back({{word.substr(0, 2), word.substr(2)}});
        } else {
            options.push_back({{word}});
        }
    }
    return options;
}

std::vector<RawOption> options_for(const JobRequest& request, bool glued,
                                   const std::function<bool(const RawOption&)>& is_hardware) {
    auto options = raw_options(request.terms->options, glued);
    if (request.runs_tasks()) return options;
    const bool is_lsf = request.spec->scheduler == "lsf";
    std::erase_if(options, [&](const RawOption& option) {
        const auto name = option.name();
        const bool is_for_mail =
            is_lsf ? name == "-B" || name == "-N" || name == "-u"
                   : name.starts_with("--mail") || (request.spec->scheduler != "slurm" && lowercase(name) == "-m");
        // Whoever releases the workers must not have to know of the jobs that follow them.
        const bool holds = option.words.size() == 1 && (lowercase(name) == "-h" || name == "--hold");
        return is_for_mail || holds || (request.is_modest && is_hardware(option));
    });
    return options;
}

Strings words_of(const std::vector<RawOption>& options) {
    Strings words;
    for (const auto& option : options) append(words, option.words);
    return words;
}

void refuse_contradictions(const Strings& options, bool glued, const std::map<std::string, const char*>& instead) {
    for (const auto& option : raw_options(options, glued)) {
        Strings keys{option.name()};
        const auto value = option.value();
        for (const auto part : fields_of(value, ",:[] ")) {
            keys.push_back(fmt::format("{} {}", option.name(), part.substr(0, part.find('='))));
        }
        for (const auto& key : keys) {
            if (!instead.contains(key)) continue;
            throw bad_input(fmt::format("--option {} would contradict what ferry itself asks of the scheduler",
                                        printable(shell_line(option.words))),
                            fmt::format("ferry's own {}", instead.at(key)));
        }
    }
}

}  // namespace ferry
