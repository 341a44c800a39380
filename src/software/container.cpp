#include "software/container.hpp"

#include <fmt/core.h>

#include "util/file.hpp"
#include "util/hash.hpp"
#include "util/quotation.hpp"

namespace ferry {

bool is_image_address(const std::string& image) {
    return contains(image, "://") || starts_with_any(image, {"docker-archive:", "oci-archive:"});
}

std::string fetched_image(const std::string& address, const Toolbox& toolbox, bool may_fetch,
                          const std::function<void(const std::string&)>& tell) {
    auto path = fmt::format("{}/images/{}.sif", toolbox.orders().state, to_hex(hash_of(address)));
    if (path_exists(path)) return path;
    if (!may_fetch) return {};
    tell("Fetching the image " + printable(address));
    make_folders(parent_of(path));
    const auto draft = path + "." + to_hex(random_number());
    const auto result = toolbox.surroundings().run(
        {.words = {toolbox.container_tool(), "build", draft, address}, .timeout = 12 * kHour});
    if (result.ok() && rename(draft.c_str(), path.c_str()) == 0) return path;
    remove_tree(draft);
    throw bad_input(
        fmt::format("the image {} could not be fetched{}", in_quotes(address), quotation_of(result.errors, 3)),
        "fetch it with `apptainer pull` where there is a network, and give its file");
}

void enter_container(Toolbox& toolbox, const std::string& image, const Strings& folders, const std::string& program) {
    if (!path_exists(image)) {
        throw bad_input("there is no container image " + in_quotes(image),
                        "a file in the project, or a full path on the cluster");
    }
    auto& environment = toolbox.environment();
    for (const auto& folder : folders) bind_folder(environment, folder);
    // Or the values of variables would be read as shell code.
    for (const auto* name : {"APPTAINER_NO_EVAL", "SINGULARITY_NO_EVAL"}) environment[name] = "1";
    toolbox.wrap_in({toolbox.container_tool(), "--silent", "exec", image});
    const auto sought = program.empty() || contains(program, "/") ? "sh" : program;
    const auto result =
        toolbox.surroundings().run({.words = {"sh", "-c", "command -v \"$0\" || echo ferry-lacks", sought},
                                    .folder = "/",
                                    .timeout = 10 * kMinute});
    if (contains(result.output, "ferry-lacks")) {
        throw bad_input(fmt::format("the container {} has no {}", in_quotes(base_name(image)), in_quotes(program)),
                        "an image that has it");
    }
    // An image need not have a shell.
    if (result.ok() || contains(result.errors, "not found in $PATH")) return;
    throw bad_input(
        fmt::format("the container {} does not start{}", in_quotes(base_name(image)), quotation_of(result.errors, 3)),
        "apptainer exec " + shell_quote(image) + " true");
}

void protect_from_container(Strings& assignments) {
    for (const auto& assignment : Strings(assignments)) {
        if (assignment.find("=~") != assignment.find('=')) continue;
        for (const auto* prefix : {"APPTAINERENV_", "SINGULARITYENV_"}) assignments.push_back(prefix + assignment);
    }
}

void bind_folder(Environment& environment, const std::string& folder) {
    // The list has no way to quote these.
    if (folder.find_first_of(",:\n") != std::string::npos || folder == "/") return;
    auto list = value_of(environment, environment.contains("APPTAINER_BIND") ? "APPTAINER_BIND" : "SINGULARITY_BIND");
    if (!contains("," + list + ",", "," + folder + ",")) list += (list.empty() ? "" : ",") + folder;
    environment["APPTAINER_BIND"] = environment["SINGULARITY_BIND"] = list;
}

}  // namespace ferry
