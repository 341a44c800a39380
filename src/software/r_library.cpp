#include "software/r_library.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "software/embedded.hpp"
#include "software/module_system.hpp"
#include "software/system_libraries.hpp"
#include "software/task_variables.hpp"
#include "util/hash.hpp"
#include "util/platform.hpp"
#include "util/quotation.hpp"

namespace ferry {
namespace {

constexpr const char* kModulesNote = "/ferry-modules";

Strings words_of(std::string_view text) { return split_words(text).value_or(Strings()); }

std::string description_field(const std::string& description, const std::string& name) {
    const auto text = "\n" + description;
    const auto start = text.find("\n" + name + ":");
    if (start == std::string::npos) return {};
    auto end = text.find('\n', start + 1);
    while (end < text.size() - 1 && contains(" \t", text.substr(end + 1, 1))) end = text.find('\n', end + 1);
    const auto field = text.substr(start, end - start);
    return std::string(trim(std::string_view(field).substr(name.size() + 2)));
}

std::optional<InstalledPackage> read_package(const std::string& folder) {
    if (!is_folder(folder) || !path_exists(folder + "/Meta/package.rds")) return {};
    const auto description = read_if_present(folder + "/DESCRIPTION").value_or("");
    InstalledPackage package{description_field(description, "Version")};
    const auto needs = description_field(description, "Depends") + "," + description_field(description, "Imports");
    for (const auto entry : split(needs, ',')) {
        const auto name = trim(entry.substr(0, entry.find('(')));
        if (!name.empty() && name != "R") package.needs.emplace_back(name);
    }
    package.modules = words_of(read_if_present(folder + kModulesNote).value_or(""));
    return package;
}

// The same R may be offered under several compilers, whose packages do not mix.
std::string module_file_of_r(const Environment& environment) {
    const auto listed = value_of(environment, "_LMFILES_");
    const auto files = split(listed, ':');
    const auto modules = loaded_modules(environment);
    for (std::size_t i = 0; i < std::min(files.size(), modules.size()); ++i) {
        if (plain_module_name(modules[i]) == "r") return std::string(files[i]);
    }
    return {};
}

std::string image_stamp(const Surroundings& surroundings) {
    struct stat about{};
    if (surroundings.wrapper.empty() || stat(surroundings.wrapper.back().c_str(), &about) != 0) return {};
    return fmt::format("{} {} {}", base_name(surroundings.wrapper.back()), about.st_size, about.st_mtim.tv_sec);
}

// A user's .Renviron or profile may set library paths of its own, and so hide the packages that a build needs.
void keep_libraries(const std::string& work, const Environment& user, Environment& build) {
    const auto named = value_of(user, "R_ENVIRON_USER");
    const auto variables =
        read_if_present(named.empty() ? value_of(user, "HOME") + "/.Renviron" : expanded_in(named, user));
    replace_file(work + "/Renviron",
                 variables.value_or("") + "\nR_LIBS=${FERRY_R_LIBS}\nR_PROFILE_USER=${FERRY_PROFILE}\n",
                 Durability::cached);
    replace_file(work + "/Rprofile", embedded_file("r/build_profile.R"), Durability::cached);
    build.insert({{"FERRY_R_LIBS", build["R_LIBS"]},
                  {"R_ENVIRON_USER", work + "/Renviron"},
                  {"FERRY_PROFILE", work + "/Rprofile"},
                  {"R_PROFILE_USER", work + "/Rprofile"}});
}

// Such a package has the path that it was built at written into it.
bool must_stay(const std::string& built) {
    const auto staged = lowercase(description_field(read_file(built + "/DESCRIPTION"), "StagedInstall"));
    return staged == "no" || staged == "false";
}

void publish(const std::string& built, const std::string& to, const std::string& aside) {
    if (rename(built.c_str(), to.c_str()) == 0) return;
    static_cast<void>(rename(to.c_str(), aside.c_str()));
    if (rename(built.c_str(), to.c_str()) != 0 && !read_package(to)) throw SystemError("write " + to);
}

}  // namespace

std::optional<Records> survey_r(const Surroundings& surroundings, const Memory& memory, const std::string& folder,
                                bool with_packages) {
    const auto& environment = surroundings.environment;
    const auto path = surroundings.source_of_r();
    if (!path) return {};
    RProgram program{
        .name = "survey", .options = {"--default-packages=NULL"}, .folder = is_folder(folder) ? folder : "/"};
    if (with_packages) program.request.add("with_packages");
    Strings key{program.text(), program.request.text(), real_path(*path).value_or(*path),
                value_of(environment, "HOME")};
    Strings files{*path};
    for (const auto* name : {"/.Rprofile", "/.Renviron"}) {
        if (path_exists(program.folder + name)) key.push_back(files.emplace_back(program.folder + name));
    }
    for (const auto& assignment : to_assignments(environment)) {
        if (starts_with_any(assignment, {"R_", "RENV_", "_LMFILES_=", "CONDA_PREFIX="})) key.push_back(assignment);
    }
    auto survey = memory.recall_or(key, kDay, [&] {
        auto answer = run_r(program, surroundings, memory);
        // A profile may count on `methods`, or load a package that only ferry's library has.
        for (const auto* option : {"--no-restore", "--no-init-file"}) {
            program.options = {option};
            if (answer.has("failure")) answer = run_r(program, surroundings, memory);
        }
        for (const auto& file : files) answer.add("file", {file});
        return answer.has("failure") ? Records() : answer;
    });
    return survey.empty() ? std::nullopt : std::optional(std::move(survey));
}

RLibrary::RLibrary(const std::string& root, Records survey, const Surroundings& surroundings, const std::string& pins)
    : survey_(std::move(survey)) {
    const auto build = shell_line({survey_.value("home"), survey_.value("platform"),
                                   module_file_of_r(surroundings.environment), image_stamp(surroundings)});
    folder_ = fmt::format("{}/{}-{}-{}", root, survey_.value("r_version"), platform::cpu_type(),
                          to_hex(hash_of(build)).substr(0, 8));
    if (!pins.empty()) paths_.push_back(folder_ + "/locked-" + to_hex(hash_of(pins)).substr(0, 8));
    paths_.push_back(folder_ + "/library");
    look();
}

void RLibrary::look() {
    packages_.clear();
    for (const auto& package : survey_.all("installed")) packages_[package[0]] = {package[1], words_of(package[2])};
    for (const auto& path : std::views::reverse(paths_)) {
        for (const auto& name : list_folder(path)) {
            if (auto package = read_package(join_path(path, name))) packages_[name] = std::move(*package);
        }
    }
}

Strings RLibrary::closure_of(Strings names) const {
    std::set<std::string> seen(names.begin(), names.end());
    for (std::size_t i = 0; i < names.size(); ++i) {
        const auto package = packages_.find(names[i]);
        for (const auto& need : package == packages_.end() ? Strings() : package->second.needs) {
            if (seen.insert(need).second) names.push_back(need);
        }
    }
    return names;
}

File RLibrary::take_turn(const std::function<void()>& while_waiting) {
    make_folders(paths_[0]);
    auto lock = File::create(folder_ + "/turn");
    if (!try_lock(lock)) {
        while_waiting();
        lock = lock_on_this_host(folder_ + "/turn");
    }
    // Some file systems grant the lock to everyone.
    for (const auto& name : list_folder(folder_ + "/building")) {
        const auto path = folder_ + "/building/" + name;
        const auto pid = to_number<pid_t>(name.substr(0, name.find('@'))).value_or(0);
        const bool is_dead = name.ends_with("@" + platform::host_name()) && !platform::facts_of(pid);
        if ((is_dead || age_of(path) > 2 * kDay) && !path_exists(path + "/stays")) remove_tree(path);
    }
    look();
    return lock;
}

std::string RLibrary::install_own_part(const std::string& folder, const Surroundings& surroundings) const {
    const auto source = folder + "/ferry";
    auto library = folder + "/library";
    for (const auto& part : {source + "/R", library}) make_folders(part);
    replace_file(source + "/DESCRIPTION", "Package: ferry\nVersion: " FERRY_VERSION "\n", Durability::cached);
    replace_file(source + "/NAMESPACE", "exportPattern(\"^ferry_\")\n", Durability::cached);
    replace_file(source + "/R/checkpoint.R", embedded_file("checkpoint.R"), Durability::cached);
    const auto result =
        surroundings.run({.words = {survey_.value("home") + "/bin/R", "--vanilla", "CMD", "INSTALL", "--no-docs",
                                    "--no-test-load", "--no-byte-compile", "--library=" + library, source},
                          .environment = {{"R_TESTS", ""}},
                          .folder = folder,
                          .timeout = 10 * kMinute});
    remove_tree(source);
    if (result.ok()) return library;
    throw bad_input("R could not take ferry's checkpoint functions" + quotation_of(result.output + result.errors, 6),
                    "install ferry's R package there");
}

void RLibrary::install(const std::string& name, const std::string& tarball, const Surroundings& surroundings,
                       const Strings& modules, unsigned cores) {
    const auto work =
        fmt::format("{}/building/{}@{}@{}", folder_, getpid(), to_hex(random_number()), platform::host_name());
    for (const auto* part : {"/library", "/tmp"}) make_folders(work + part);
    auto libraries = paths_;
    std::ranges::copy(survey_.values("library"), std::back_inserter(libraries));
    // /tmp may be small, or may forbid running a configure script.
    Environment own{{"R_LIBS", join(libraries, ":")}, {"TMPDIR", work + "/tmp"}, {"R_TESTS", ""}};
    if (!surroundings.environment.contains("MAKEFLAGS")) own["MAKEFLAGS"] = fmt::format("-j{}", cores);
    limit_threads(own, 1);
    keep_libraries(work, surroundings.environment, own);
    const auto result =
        surroundings.run({.words = {"sh", "-c", "exec \"$@\" 2>&1", "sh", survey_.value("home") + "/bin/R", "CMD",
                                    "INSTALL", "--no-docs", "--library=" + work + "/library", tarball},
                          .environment = own,
                          .folder = work,
                          .timeout = 12 * kHour});
    const auto built = join_path(work + "/library", name);
    const auto log = fmt::format("{}/logs/{}.log", folder_, name);
    const bool whole = result.ok() && read_package(built);
    const bool stays = whole && must_stay(built);
    if (whole) {
        if (!modules.empty()) replace_file(built + kModulesNote, shell_line(modules));
        if (stays) {
            replace_file(work + "/stays", "");
            if (symlink(built.c_str(), (work + "/link").c_str()) != 0) throw SystemError("write in " + work);
        }
        publish(stays ? work + "/link" : built, join_path(paths_[0], name), work + "/replaced");
        remove_tree(log);
    }
    for (const auto& part : stays ? Strings{"/tmp", "/replaced", "/Renviron"} : Strings{""}) remove_tree(work + part);
    if (whole) return look();
    make_folders(parent_of(log));
    replace_file(log, result.output + result.errors);
    const auto fault = diagnose_build(result.output + result.errors);
    const auto& likely = fault.likely_module;
    const auto loaded = likely.empty() ? "" : loaded_as(likely, surroundings.environment);
    const auto advice =
        loaded.empty() ? "--module " + shell_quote(likely) : "another version than " + printable(loaded);
    throw Error(
        Blame::input,
        fmt::format("{} did not build{}\n| (all of it: {})", name, quotation_of(fault.line), printable(log)),
        likely.empty() ? "" : fmt::format("{}; `ferry modules {}` shows its versions", advice, shell_quote(likely)));
}

}  // namespace ferry
