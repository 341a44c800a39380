#include "service/job_scripts.hpp"

#include <unistd.h>

#include "scheduler/sendmail.hpp"
#include "util/file.hpp"

namespace ferry {

Directives directives_in(std::string_view head, const std::string& name, const Setup& setup, const Choices& profile,
                         const Choices& typed, bool has_tasks) {
    if (contains(head, std::string_view("\0", 1))) return {};
    std::optional<Discovery> found;
    const auto site = [&]() -> const Discovery& {
        const Layers layers(profile, setup.settings, typed);
        return found ? *found
                     : found.emplace(discover_site(setup, layers, workspace_for(setup, layers), Freshness::recent));
    };
    auto directives = read_directives(
        head, {.name = name,
               .target = setup.scheduler,
               .typed = typed,
               .can_mail = setup.scheduler != "local" || has_sendmail(),
               .has_tasks = has_tasks,
               .site = [&] { return site().site; },
               .is_known =
                   [&](const std::string& key, const std::string& sought) {
                       return key == "queue" ? std::ranges::count(site().queues, sought, &Queue::name) > 0
                                             : std::ranges::count(site().accounts, sought) > 0;
                   }});
    for (const auto& [key, values] : directives.choices) {
        for (const auto& value : values)
            check_value(*find_setting(key), value, "the directives of " + printable(name) + ", " + key);
    }
    return directives;
}

Directives directives_for(const RunRequest& request, const Choices& profile) {
    if (request.calls) {
        const auto asked =
            directives_in(request.calls->directives, "sge.qsub.options", request.setup, profile, request.typed, true);
        return {.choices = asked.choices, .notes = asked.notes};
    }
    if (request.words.empty() || request.session) return {};
    const auto& word = request.words[0];
    auto script = request.script;
    if (!script && (request.in || !request.setup.is_remote())) {
        const auto path = absolute_path(word, request.in ? folder_named_by_in(request) : request.workdir);
        // As in a shell, a file here does not hide a program of its name.
        const bool is_hidden = !contains_any(word, {"/", "."}) && find_program(word, variable("PATH"), "/");
        if (!is_hidden && access(path.c_str(), R_OK) == 0) script = read_script(path);
    }
    return script ? directives_in(plain_head(*script), word, request.setup, profile, request.typed,
                                  !request.sources.empty())
                  : Directives();
}

Choices directed(const Directives& directives, const Choices& settings, const Choices& typed) {
    auto choices = directives.choices;
    overlay(choices, typed);
    if (!directives.choices.contains("options")) return choices;
    // The last of two options wins, so the script's go between.
    auto& options = choices["options"] = typed.contains("options") ? Strings() : Settings(settings).list("options");
    append(options, directives.choices.at("options"));
    append(options, Settings(typed).list("options"));
    return choices;
}

}  // namespace ferry
