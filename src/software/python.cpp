#include "software/python.hpp"

#include "util/encoding.hpp"
#include "util/file.hpp"
#include "util/hash.hpp"
#include "util/platform.hpp"
#include "util/quotation.hpp"

namespace ferry {

std::string find_virtual_environment(const Strings& folders) {
    for (const auto& folder : folders) {
        for (const auto* name : {".venv", "venv", "env"}) {
            if (auto path = join_path(folder, name); path_exists(path + "/pyvenv.cfg")) return path;
        }
    }
    return {};
}

std::string requirements_of(const std::string& virtual_environment) {
    const auto path = parent_of(virtual_environment) + "/requirements.txt";
    if (auto listed = read_if_present(path)) return decode_text(std::move(*listed), printable(path));
    std::string pins;
    for (const auto& python : list_folder(virtual_environment + "/lib")) {
        const auto packages = join_path(virtual_environment + "/lib", python + "/site-packages");
        for (auto name : is_folder(packages) ? list_folder(packages) : Strings()) {
            if (!name.ends_with(".dist-info") || starts_with_any(name, {"pip-", "setuptools-"})) continue;
            name.resize(name.rfind('.'));
            if (contains(name, "-")) pins += name.replace(name.rfind('-'), 1, "==") + "\n";
        }
    }
    return pins;
}

void activate_virtual_environment(const std::string& folder, Environment& environment) {
    environment["VIRTUAL_ENV"] = folder;
    environment.erase("PYTHONHOME");
    prepend_to_path(environment, folder + "/bin");
}

BuiltEnvironment::BuiltEnvironment(const std::string& root, std::string requirements, Surroundings surroundings)
    : requirements_(std::move(requirements)), surroundings_(std::move(surroundings)) {
    const auto python = find_program("python3", value_of(surroundings_.environment, "PATH"), "/").value_or("");
    folder_ =
        join_path(root, to_hex(hash_of(real_path(python).value_or(python) + platform::cpu_type() + requirements_)));
}

bool BuiltEnvironment::is_ready() const { return path_exists(folder_ + "/ready"); }

// It cannot be moved once it is made, so a mark tells a whole one from a broken one.
std::optional<std::string> BuiltEnvironment::build(const std::string& project) const {
    make_folders(parent_of(folder_));
    const auto lock = lock_on_this_host(folder_ + ".lock");
    if (is_ready()) return {};
    remove_tree(folder_);
    auto result = surroundings_.run({.words = {"python3", "-m", "venv", folder_}, .timeout = kHour});
    if (result.ok()) {
        replace_file(folder_ + "/requirements.txt", requirements_);
        result =
            surroundings_.run({.words = {folder_ + "/bin/python3", "-m", "pip", "install", "--no-input", "--retries=1",
                                         "--disable-pip-version-check", "-r", folder_ + "/requirements.txt"},
                               .folder = project,
                               .timeout = 6 * kHour});
    }
    if (result.ok()) {
        replace_file(folder_ + "/ready", "");
        return {};
    }
    remove_tree(folder_);
    return quotation_of(result.errors.empty() ? result.output : result.errors, 3);
}

}  // namespace ferry
