#include "cli/arguments.hpp"

#include <fmt/core.h>
#include <getopt.h>

#include "service/settings.hpp"
#include "util/error.hpp"
#include "util/process.hpp"

namespace ferry {
namespace {

constexpr int kFirstLongCode = 256;

Error unknown_option(const std::string& command, const std::string& word, const std::vector<OptionSpec>& specs) {
    const auto typed = word.substr(0, word.find('='));
    Strings names;
    for (const auto& spec : specs) names.push_back("--" + spec.name);
    if (std::ranges::count(names, typed) > 0) return bad_input(typed + " takes no value", typed + " alone");
    auto meant = near_miss(typed, names);
    for (const auto& name : names) {
        if (!meant && typed.size() > 3 && (name.starts_with(typed) || typed.starts_with(name))) meant = name;
    }
    // What the schedulers call it.
    const std::map<std::string_view, std::string> own_names{
        {"--array", "--each"}, {"--partition", "--queue"}, {"--max-tasks", "--parallel"}, {"--walltime", "--time"}};
    if (own_names.contains(typed) && std::ranges::count(names, own_names.at(typed)) > 0) meant = own_names.at(typed);
    auto advice = meant ? "did you mean " + *meant + "?" : fmt::format("ferry {} --help", command);
    if (command == "run") {
        advice += "\nA script's own options go after --, as in: ferry run script.R -- " + printable(word);
    }
    return bad_input(fmt::format("ferry {} has no option {}", command, printable(typed)), advice);
}

}  // namespace

std::optional<std::string> Arguments::value(std::string_view name) const {
    const auto found =
        std::find_if(options.rbegin(), options.rend(), [&](const auto& given) { return given.first == name; });
    if (found == options.rend()) return {};
    return found->second;
}

Strings Arguments::values(std::string_view name) const {
    Strings all;
    for (const auto& [option, text] : options) {
        if (option == name) all.push_back(text);
    }
    return all;
}

Choices Arguments::choices() const {
    Choices choices;
    for (const auto& [name, text] : options) {
        const auto key = std::ranges::find(setting_keys(), name, &SettingKey::option);
        if (key == setting_keys().end()) continue;
        const auto& chosen = choices[std::string(key->name)].emplace_back(key->kind == ValueKind::flag ? "true" : text);
        const auto origin = name == "parallel" ? "-j" : "--" + name;
        if (chosen.empty() && key->kind != ValueKind::text) {
            throw bad_input(origin + " needs a value", "ferry run --help");
        }
        check_value(*key, chosen, origin);
    }
    return choices;
}

std::vector<OptionSpec> setting_options() {
    std::vector<OptionSpec> specs;
    for (const auto& key : setting_keys()) {
        if (key.option.empty()) continue;
        specs.push_back({std::string(key.option), key.kind != ValueKind::flag, key.name == "parallel" ? 'j' : '\0'});
    }
    return specs;
}

Arguments parse_arguments(const std::string& command, const Strings& words, const std::vector<OptionSpec>& specs) {
    std::string letters = "-:";  // operands in their places, and no messages of getopt's own
    std::vector<option> table;
    for (const auto& spec : specs) {
        table.push_back({spec.name.c_str(), spec.takes_value ? required_argument : no_argument, nullptr,
                         kFirstLongCode + static_cast<int>(table.size())});
        if (spec.letter != 0) letters += std::string(1, spec.letter) + (spec.takes_value ? ":" : "");
    }
    table.emplace_back();
    Strings line{command};
    line.insert(line.end(), words.begin(), words.end());
    auto argv = exec_array(line);

    Arguments parsed;
    optind = 0;
    for (std::size_t at = 1;; at = static_cast<std::size_t>(optind)) {
        const int code =
            getopt_long(static_cast<int>(line.size()), argv.data(), letters.c_str(), table.data(), nullptr);
        if (code == -1) break;
        const auto& word = line.at(at);
        if (code == 1) {
            parsed.operands.push_back(word);
            continue;
        }
        if (code == ':') throw bad_input(printable(word) + " needs a value", fmt::format("ferry {} --help", command));
        if (code == '?') throw unknown_option(command, word, specs);
        const bool is_long = code >= kFirstLongCode;
        const auto& spec =
            is_long ? specs.at(code - kFirstLongCode) : *std::ranges::find(specs, code, &OptionSpec::letter);
        // An abbreviation that works today could come to mean another option.
        if (is_long && word.substr(2, word.find('=') - 2) != spec.name) throw unknown_option(command, word, specs);
        if (const auto choices = fields_of(spec.choices);
            !choices.empty() && std::ranges::count(choices, optarg) == 0) {
            throw bad_input(fmt::format("--{} cannot be {}", spec.name, in_quotes(optarg)),
                            "one of " + replaced(std::string(spec.choices), " ", ", "));
        }
        parsed.options.emplace_back(spec.name, spec.takes_value ? optarg : "");
    }
    parsed.after_dashes.assign(line.begin() + optind, line.end());
    return parsed;
}

}  // namespace ferry
