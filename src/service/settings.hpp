// Options and settings share their keys and their checks. Each source is a layer, and the last one wins.
#pragma once

#include <optional>
#include <span>

#include "model/terms.hpp"

namespace ferry {

enum class ValueKind : std::uint8_t {
    text,
    flag,
    count,
    positive,
    size,
    span,
    core_hours,
    address,
    events,
    words,
    names,
    assignments,
    seed,
    gpus,
    choice
};
constexpr auto names_of(ValueKind /*unused*/) {
    return name_list("text", "flag", "count", "positive", "size", "span", "core_hours", "address", "events", "words",
                     "names", "assignments", "seed", "gpus", "choice");
}
enum class Scope : std::uint8_t { anywhere, top, cluster };
constexpr auto names_of(Scope /*unused*/) { return name_list("anywhere", "top", "cluster"); }

struct SettingKey {
    std::string_view name;
    std::string_view option;  // empty if it has none
    ValueKind kind = ValueKind::text;
    Scope scope = Scope::anywhere;
    std::string_view allowed = {};  // for a choice, between spaces
};

struct GpuWish {
    std::string type;
    unsigned count = 0;
};
GpuWish read_gpus(const std::string& value);

std::span<const SettingKey> setting_keys();
const SettingKey* find_setting(std::string_view name);
// Throws, naming `origin`, if the value cannot be one of this key's.
void check_value(const SettingKey& key, const std::string& value, const std::string& origin);
// Variables add up; anything else is replaced.
void overlay(Choices& base, const Choices& stronger);

class Settings {
public:
    explicit Settings(Choices choices) : choices_(std::move(choices)) {}

    [[nodiscard]] const Choices& choices() const { return choices_; }
    [[nodiscard]] std::string text(std::string_view name) const;
    [[nodiscard]] Strings list(std::string_view name) const;
    [[nodiscard]] bool flag(std::string_view name, bool otherwise = false) const {
        return text(name).empty() ? otherwise : text(name) == "true";
    }
    // In bytes, seconds or core seconds, as the key's kind has it.
    [[nodiscard]] std::optional<double> amount(std::string_view name) const;
    [[nodiscard]] unsigned count(std::string_view name, unsigned otherwise = 0) const;

private:
    Choices choices_;
};

struct SettingsFile {
    Choices top;
    std::map<std::string, Choices> clusters;
};

// `name` is for messages.
SettingsFile parse_settings(std::string bytes, const std::string& name);

// What a site's profile says: see docs/sites.md.
struct Profile {
    std::string name;
    std::string title;
    Strings hosts;
    std::string variable;
    Strings notes;
    bool retired = false;
    std::string successor;
    Choices choices;
    Strings warnings;
};

Profile parse_profile(std::string bytes, const std::string& path);

// The user's file, then the project's if one is given.
class SettingsFiles {
public:
    explicit SettingsFiles(const std::string& project);
    [[nodiscard]] Settings for_cluster(const std::string& cluster) const;

private:
    std::vector<SettingsFile> files_;
};

}  // namespace ferry
