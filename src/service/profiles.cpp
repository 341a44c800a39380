#include "service/profiles.hpp"

#include <fnmatch.h>
#include <unistd.h>

#include "service/places.hpp"
#include "util/environment.hpp"
#include "util/error.hpp"
#include "util/file.hpp"
#include "util/platform.hpp"
#include "util/saved_file.hpp"

namespace ferry {
namespace {

constexpr std::pair<std::string_view, std::string_view> kBuiltIn[] = {
#include "sites.inc"
};

void add_folder(std::vector<ProfileText>& texts, const std::string& folder) {
    if (access(folder.c_str(), R_OK) != 0 || !is_folder(folder)) return;
    for (const auto& name : list_folder(folder)) {
        const auto path = join_path(folder, name);
        if (name.ends_with(".toml")) texts.push_back({path, read_saved(path, kSettingsLimits)});
    }
}

bool has_variable(const std::string& assignment) {
    const auto equals = assignment.find('=');
    return equals != std::string::npos &&
           variable(assignment.substr(0, equals).c_str()) == assignment.substr(equals + 1);
}

}  // namespace

std::vector<ProfileText> own_profiles() {
    std::vector<ProfileText> texts;
    add_folder(texts, config_folder() + "/sites");
    return texts;
}

std::vector<Profile> all_profiles(const std::vector<ProfileText>& first) {
    auto texts = first;
    add_folder(texts, config_folder() + "/sites");
    const auto listed = variable("FERRY_SITES") + ":/etc/ferry/sites";
    for (const auto folder : split(listed, ':')) add_folder(texts, std::string(folder));
    for (const auto& [name, text] : kBuiltIn) texts.push_back({std::string(name), std::string(text)});
    std::vector<Profile> profiles;
    for (auto& [path, text] : texts) {
        auto profile = parse_profile(std::move(text), path);
        if (std::ranges::count(profiles, profile.name, &Profile::name) == 0) profiles.push_back(std::move(profile));
    }
    return profiles;
}

bool is_for_host(const Profile& profile, const Strings& hosts) {
    return std::ranges::any_of(profile.hosts, [&](const std::string& pattern) {
        return std::ranges::any_of(
            hosts, [&](const std::string& host) { return fnmatch(pattern.c_str(), host.c_str(), FNM_CASEFOLD) == 0; });
    });
}

Profile profile_for(const Setup& setup) {
    const auto named = Settings(setup.settings).text("profile");
    if (named == "none" || (named.empty() && setup.scheduler == "local" && !setup.is_remote())) return {};
    auto hosts = setup.hosts;
    hosts.push_back(platform::host_name());
    Strings names;
    for (auto& profile : all_profiles(setup.profiles)) {
        const bool fits = !profile.retired && (is_for_host(profile, hosts) || has_variable(profile.variable));
        if (named.empty() ? fits : profile.name == named) return std::move(profile);
        names.push_back(profile.name);
    }
    if (named.empty()) return {};
    const auto meant = near_miss(named, names);
    throw bad_input("there is no site profile " + in_quotes(named),
                    meant ? "did you mean " + *meant + "?" : "one of " + join(names, ", ") + "; or \"none\"");
}

}  // namespace ferry
