// The one file that includes the TOML library, which is slow to compile.
#include <fmt/core.h>
#include <toml++/toml.h>

#include "service/settings.hpp"
#include "util/encoding.hpp"
#include "util/error.hpp"
#include "util/file.hpp"
#include "util/stored_format.hpp"

namespace ferry {
namespace {

constexpr unsigned kFormat = 1;

class Reader {
public:
    explicit Reader(std::string name) : name_(std::move(name)) {}

    [[nodiscard]] SettingsFile read(const toml::table& root) const {
        check_format(root["format"].value_or(kFormat), kFormat, name_);
        SettingsFile file;
        for (const auto& [key, node] : root) {
            if (key == "format") continue;
            if (key == "launcher") {
                read_launchers(node, file.top);
                continue;
            }
            if (key != "cluster") {
                read_key(key.str(), node, Scope::top, file.top);
                continue;
            }
            for (const auto& [cluster, own] :
                 table_at(node, "cluster", "[cluster.NAME], or default_cluster = \"NAME\"")) {
                for (const auto& [own_key, value] : table_at(own, cluster.str(), "[cluster.NAME], then its settings")) {
                    read_key(own_key.str(), value, Scope::cluster, file.clusters[std::string(cluster.str())]);
                }
            }
        }
        return file;
    }

    [[nodiscard]] Profile read_profile(const toml::table& root) const {
        check_format(root["format"].value_or(kFormat), kFormat, name_);
        Profile profile;
        const std::map<std::string_view, std::string*> texts{
            {"title", &profile.title}, {"variable", &profile.variable}, {"successor", &profile.successor}};
        for (const auto& [key, node] : root) {
            const auto name = key.str();
            if (texts.contains(name)) {
                *texts.at(name) = scalar(node, name);
                if (name == "variable") check_value(*find_setting("env"), profile.variable, origin(node, name));
            } else if (name == "hosts" || name == "notes") {
                (name == "hosts" ? profile.hosts : profile.notes) = one_or_many(node, name);
            } else if (name == "launcher") {
                read_launchers(node, profile.choices);
            } else if (name == "retired") {
                profile.retired = scalar(node, name) == "true";
            } else if (find_setting(name) != nullptr) {
                read_key(name, node, Scope::cluster, profile.choices);
            } else if (name != "format") {
                const auto slip = unknown(name, node);
                profile.warnings.push_back(fmt::format("warning: {}; {}", slip.what(), slip.next_step()));
            }
        }
        return profile;
    }

private:
    [[nodiscard]] Strings one_or_many(const toml::node& node, std::string_view key) const {
        if (!node.is_array()) return {scalar(node, key)};
        Strings values;
        for (const auto& element : *node.as_array()) values.push_back(scalar(element, key));
        return values;
    }

    [[nodiscard]] std::string origin(const toml::node& node, std::string_view key) const {
        return fmt::format("{}, line {}, {}", name_, node.source().begin.line, printable(key));
    }

    const toml::table& table_at(const toml::node& node, std::string_view key, const char* advice) const {
        if (const auto* table = node.as_table()) return *table;
        throw bad_input(origin(node, key) + ": this must be a section", advice);
    }

    [[nodiscard]] std::string scalar(const toml::node& node, std::string_view key) const {
        if (const auto* text = node.as_string()) return text->get();
        if (const auto* whole = node.as_integer()) return std::to_string(whole->get());
        if (const auto* real = node.as_floating_point()) return fmt::format("{}", real->get());
        if (const auto* truth = node.as_boolean()) return truth->get() ? "true" : "false";
        throw bad_input(origin(node, key) + ": this must be one text or number", "put the value in quotes");
    }

    [[nodiscard]] Error unknown(std::string_view name, const toml::node& node) const {
        Strings names{"cluster", "launcher"};
        for (const auto& key : setting_keys()) names.emplace_back(key.name);
        const auto meant = near_miss(name, names);
        return bad_input(origin(node, name) + ": there is no such setting",
                         meant ? "did you mean " + *meant + "?" : "see `ferry help settings`");
    }

    void read_launchers(const toml::node& node, Choices& into) const {
        const Strings known{"command", "program", "endings",  "interpreters",
                            "aliases", "modules", "language", "prepare"};
        for (const auto& [name, section] : table_at(node, "launcher", "[launcher.NAME], then its command")) {
            const auto prefix = fmt::format("launcher.{}.", name.str());
            into[prefix + "line"] = {std::to_string(section.source().begin.line)};
            for (const auto& [key, value] : table_at(section, name.str(), "[launcher.NAME], then its command")) {
                const std::string field(key.str());
                if (std::ranges::count(known, field) == 0) {
                    throw bad_input(origin(value, field) + ": a launcher has no such key",
                                    "one of " + join(known, ", "));
                }
                auto& words = into[prefix + field] = one_or_many(value, field);
                if (value.is_string() && (field == "command" || field == "prepare"))
                    words = split_words(words[0]).value_or(words);
                if (field == "endings") std::erase(words, "");
            }
        }
    }

    void read_key(std::string_view name, const toml::node& node, Scope scope, Choices& into) const {
        const auto* key = find_setting(name);
        if (key == nullptr) throw unknown(name, node);
        if (key->scope != Scope::anywhere && key->scope != scope) {
            const auto meant = name == "memory" ? "mem for one task's memory, or " : "";
            throw bad_input(origin(node, name) + ": this setting is in the wrong place",
                            scope == Scope::top ? fmt::format("{}move it under [cluster.NAME]", meant)
                                                : "move it above the first [section]");
        }
        auto& values = into[std::string(name)];
        const bool takes_many =
            key->kind == ValueKind::words || key->kind == ValueKind::events || key->kind == ValueKind::names;
        if (key->kind == ValueKind::assignments) {
            for (const auto& [variable, value] : table_at(node, name, "[env], then NAME = \"value\" on each line")) {
                values.push_back(fmt::format("{}={}", variable.str(), scalar(value, variable.str())));
            }
        } else {
            values = takes_many ? one_or_many(node, name) : Strings{scalar(node, name)};
        }
        for (const auto& value : values) check_value(*key, value, origin(node, name));
    }

    std::string name_;
};

toml::table parse_toml(std::string bytes, const std::string& name) {
    const auto text = with_unix_line_ends(decode_text(std::move(bytes), name));
    try {
        return toml::parse(text);
    } catch (const toml::parse_error& error) {
        throw bad_input(fmt::format("{}, line {}: {}", name, error.source().begin.line, printable(error.description())),
                        "settings are TOML, with text in straight quotes: mem = \"4G\"");
    }
}

}  // namespace

SettingsFile parse_settings(std::string bytes, const std::string& name) {
    return Reader(name).read(parse_toml(std::move(bytes), name));
}

Profile parse_profile(std::string bytes, const std::string& path) {
    auto profile = Reader(printable(path)).read_profile(parse_toml(std::move(bytes), printable(path)));
    profile.name = base_name(path.substr(0, path.rfind('.')));
    return profile;
}

}  // namespace ferry
