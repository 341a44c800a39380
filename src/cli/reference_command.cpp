// What the manual page, the completions and the reference are generated from.
#include "cli/command_table.hpp"
#include "cli/commands.hpp"
#include "cli/json_values.hpp"
#include "cli/terminal.hpp"
#include "service/settings.hpp"

namespace ferry {
namespace {

Json choices_in(std::string_view allowed) {
    return array_of(fields_of(allowed), [](auto word) { return Json(word); });
}

Json option_json(const OptionSpec& spec) {
    const auto key = std::ranges::find(setting_keys(), spec.name, &SettingKey::option);
    return {{"name", spec.name},
            {"takes_value", spec.takes_value},
            {"letter", spec.letter == 0 ? Json() : Json(std::string(1, spec.letter))},
            {"choices", choices_in(key == setting_keys().end() ? spec.choices : key->allowed)}};
}

Json setting_json(const SettingKey& key) {
    return {{"name", key.name},
            {"option", or_null(key.option)},
            {"kind", name_of(key.kind)},
            {"scope", name_of(key.scope)},
            {"choices", choices_in(key.allowed)}};
}

}  // namespace

int reference_command(const Arguments& /*arguments*/) {
    auto commands = subcommands();
    std::erase_if(commands, [](const auto& command) { return command.name.starts_with('_'); });
    Json topics;
    for (const auto& topic : help_topics()) topics[topic] = help_on(topic);
    const auto command_json = [](const Subcommand& command) {
        return Json{{"name", command.name}, {"options", array_of(command.options, option_json)}};
    };
    print_data(dump({{"version", FERRY_VERSION},
                     {"commands", array_of(commands, command_json)},
                     {"topics", topics},
                     {"settings", array_of(setting_keys(), setting_json)}}) +
               "\n");
    return 0;
}

}  // namespace ferry
