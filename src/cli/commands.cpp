#include "cli/commands.hpp"

#include <fmt/core.h>

#include <set>

#include "cli/terminal.hpp"

namespace ferry {

std::optional<std::uint64_t> chosen_task(const Arguments& arguments) {
    const auto text = arguments.value("task");
    if (!text) return {};
    if (const auto number = to_number<std::uint64_t>(*text)) return number;
    throw bad_input("--task: " + in_quotes(*text) + " is not a task's number", "a whole number from 1");
}

Wish wish_from(const Arguments& arguments) {
    Wish wish{.words = arguments.operands,
              .cluster = arguments.value("on").value_or(""),
              .name = arguments.value("name"),
              .in = arguments.value("in"),
              .typed = arguments.choices()};
    const auto decimal = enum_named<DecimalMark>(arguments.value("decimal").value_or("")).value_or(DecimalMark::unsaid);
    append(wish.words, arguments.after_dashes);
    for (const auto& [name, value] : arguments.options) {
        if (name == "each") wish.sources.push_back({Source::Kind::each, value});
        if (name == "table") wish.sources.push_back({.kind = Source::Kind::table, .text = value, .decimal = decimal});
        if (name == "commands") wish.sources.push_back({Source::Kind::commands, value});
        if (name == "after") wish.after.emplace_back(After::success, value);
        if (name == "after-any") wish.after.emplace_back(After::any, value);
        if (name == "after-each") wish.after.emplace_back(After::each, value);
    }
    return wish;
}

Registration named_run(const Arguments& arguments, const std::string& command) {
    if (arguments.operands.size() == 1) return find_run(arguments.operands[0]);
    const auto& words = arguments.operands;
    const bool means_a_task = command == "logs" && words.size() == 2 && all_digits(words[1]);
    throw bad_input(fmt::format("ferry {} takes one run: its number, its name, or `last`", command),
                    means_a_task ? shell_line({"ferry", command, words[0], "--task", words[1]})
                                 : fmt::format("ferry {} last", command));
}

void warn_of(const std::vector<Complaint>& problems) {
    std::set<std::string> said;
    for (const auto& [what, next_step] : problems) {
        if (said.insert(what).second) say_warning(what, next_step);
    }
}

void relay(Stream stream, std::string_view bytes) {
    if (!bytes.empty()) stream == Stream::output ? print_data(bytes) : print_errors(bytes);
}

}  // namespace ferry
