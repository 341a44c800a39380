#include "service/settings.hpp"

#include <fmt/core.h>

#include "service/places.hpp"
#include "util/error.hpp"
#include "util/file.hpp"
#include "util/saved_file.hpp"

namespace ferry {
namespace {

constexpr unsigned kLargestCount = 1'000'000;

constexpr SettingKey kKeys[] = {
    {"default_cluster", "", ValueKind::text, Scope::top},
    {"cpus", "cpus", ValueKind::positive},
    {"mem", "mem", ValueKind::size},
    {"time", "time", ValueKind::span},
    {"gpus", "gpus", ValueKind::gpus},
    {"ranks", "ranks", ValueKind::positive},
    {"nodes", "nodes", ValueKind::positive},
    {"spawn", "spawn", ValueKind::flag},
    {"mpi_launcher", ""},
    {"max_mem", "max-mem", ValueKind::size},
    {"max_time", "max-time", ValueKind::span},
    {"checkpoint", "checkpoint", ValueKind::choice, Scope::anywhere, "signal dmtcp"},
    {"checkpoint_warning", "checkpoint-warning", ValueKind::span},
    {"checkpoint_every", "checkpoint-every", ValueKind::span},
    {"account", "account"},
    {"queue", "queue"},
    {"options", "option", ValueKind::words},
    {"parallel", "parallel", ValueKind::positive},
    {"workers", "workers", ValueKind::positive},
    {"retries", "retries", ValueKind::count},
    {"keep_going", "keep-going", ValueKind::flag},
    {"stagger", "stagger", ValueKind::span},
    {"budget", "budget", ValueKind::core_hours},
    {"whole_node", "whole-node", ValueKind::flag},
    {"mail", "mail", ValueKind::address},
    {"mail_on", "mail-on", ValueKind::events},
    {"notify", "notify"},
    {"env", "env", ValueKind::assignments},
    {"fetch", "fetch", ValueKind::names},
    {"no_fetch", "no-fetch", ValueKind::flag},
    {"modules", "module", ValueKind::names},
    {"conda", "conda"},
    {"container", "container"},
    {"with", "with"},
    {"rng_seed", "rng-seed", ValueKind::seed},
    {"no_check", "no-check", ValueKind::flag},
    {"no_install", "no-install", ValueKind::flag},
    {"cold", "cold", ValueKind::flag},
    {"venv", ""},
    {"mirror", "", ValueKind::names},
    {"bioc_mirror", ""},
    {"library", ""},
    {"install_cores", "", ValueKind::positive},
    {"temporary_folder", ""},
    {"internet_in_jobs", "", ValueKind::flag, Scope::cluster},
    {"conda_allowed", "", ValueKind::flag, Scope::cluster},
    {"share_above", "", ValueKind::size},
    {"ask_above", "", ValueKind::size},
    {"status_timeout", "", ValueKind::span},
    {"globus_above", "", ValueKind::size},
    {"globus_local_endpoint", ""},
    {"globus_endpoint", "", ValueKind::text, Scope::cluster},
    {"program", "", ValueKind::text, Scope::cluster},
    {"profile", "", ValueKind::text, Scope::cluster},
    {"whole_nodes_only", "", ValueKind::flag, Scope::cluster},
    {"memory_option", "", ValueKind::flag, Scope::cluster},
    {"home_writable", "", ValueKind::flag, Scope::cluster},
    {"jobs_can_submit", "", ValueKind::flag, Scope::cluster},
    {"shortest_job", "", ValueKind::span, Scope::cluster},
    {"queues_by_time", "", ValueKind::names, Scope::cluster},
    {"node_cores", "", ValueKind::positive, Scope::cluster},
    {"node_memory", "", ValueKind::size, Scope::cluster},
    {"node_gpus", "", ValueKind::positive, Scope::cluster},
    {"gpu_type", "", ValueKind::text, Scope::cluster},
    {"gpu_resource", "", ValueKind::text, Scope::cluster},
    {"parallel_environment", "", ValueKind::text, Scope::cluster},
    {"memory_resource", "", ValueKind::text, Scope::cluster},
    {"memory_per", "", ValueKind::choice, Scope::cluster, "core host job"},
    {"memory_unit", "", ValueKind::choice, Scope::cluster, "KB MB GB"},
    {"virtual_memory", "", ValueKind::flag, Scope::cluster},
    {"interactive_queue", "", ValueKind::text, Scope::cluster},
    {"interactive_time", "", ValueKind::span, Scope::cluster},
    {"jupyterhub", "", ValueKind::text, Scope::cluster},
    {"workspace", "", ValueKind::text, Scope::cluster},
    {"accounting_log", "", ValueKind::text, Scope::cluster},
    {"cores", "", ValueKind::positive, Scope::cluster},
    {"memory", "", ValueKind::size, Scope::cluster},
    {"max_jobs", "", ValueKind::positive, Scope::cluster},
    {"min_job_time", "", ValueKind::span, Scope::cluster},
    {"max_job_time", "", ValueKind::span, Scope::cluster},
    {"cache_time", "", ValueKind::span, Scope::cluster},
    {"poll_interval", "", ValueKind::span, Scope::cluster},
    {"command_timeout", "", ValueKind::span, Scope::cluster},
};

double read_amount(ValueKind kind, const std::string& value) {
    if (kind == ValueKind::size) return static_cast<double>(parse_size(value));
    if (kind == ValueKind::span) return parse_span(value);
    if (kind == ValueKind::core_hours) {
        const auto hours = to_number<double>(value);
        if (!hours || !std::isfinite(*hours) || *hours <= 0) {
            throw bad_input(in_quotes(value) + " is not a number of core hours", "a number above 0, such as 500");
        }
        return *hours * kHour;
    }
    const unsigned least = kind == ValueKind::positive ? 1 : 0;
    const auto number = to_number<unsigned>(value);
    if (!number || *number < least || *number > kLargestCount) {
        throw bad_input(in_quotes(value) + " will not do",
                        fmt::format("a whole number from {} to {}", least, with_commas(kLargestCount)));
    }
    return *number;
}

void check(const SettingKey& key, const std::string& value) {
    if (value.find('\0') != std::string::npos) throw bad_input("the value holds a NUL character", "remove it");
    switch (key.kind) {
        case ValueKind::text: return;
        case ValueKind::names:
            if (key.name != "modules" || !(contains(" " + value, " -") || contains(value, ",-"))) return;
            throw bad_input(in_quotes(value) + " is not the name of a module", "one such as r/4.4.0");
        case ValueKind::seed:
            if (to_number<std::int64_t>(value)) return;
            throw bad_input(in_quotes(value) + " is not a seed", "a whole number, such as 2024");
        case ValueKind::gpus: read_gpus(value); return;
        case ValueKind::choice:
            if (std::ranges::count(fields_of(key.allowed), value) > 0) return;
            throw bad_input(in_quotes(value) + " will not do",
                            "one of " + replaced(std::string(key.allowed), " ", ", "));
        case ValueKind::flag:
            if (value == "true" || value == "false") return;
            throw bad_input(in_quotes(value) + " is not a truth value", "true or false");
        case ValueKind::address:
            if (!value.starts_with('-') && printable(value) == value && !contains(value, " ")) return;
            throw bad_input(in_quotes(value) + " is not a mail address", "one such as me@example.org");
        case ValueKind::events:
            for (const auto word : split(value, ',')) {
                if (enum_named<MailEvent>(trim(word))) continue;
                throw bad_input(in_quotes(word) + " is not an event", "any of begin,end,fail");
            }
            return;
        case ValueKind::words:
            if (const auto words = split_words(value); words && !words->empty() && words->front().starts_with('-')) {
                return;
            }
            throw bad_input(in_quotes(value) + " is not an option for the scheduler, or leaves a quote open",
                            "one such as --constraint=avx2");
        case ValueKind::assignments:
            if (const auto equals = value.find('='); equals != 0 && equals != std::string::npos) return;
            throw bad_input(in_quotes(value) + " sets no variable", "NAME=VALUE");
        default:
            const bool may_be_zero = key.kind == ValueKind::count || key.name == "stagger" ||
                                     key.name == "cache_time" || key.name == "min_job_time" ||
                                     key.name == "shortest_job";
            if (read_amount(key.kind, value) <= 0 && !may_be_zero) throw bad_input("it cannot be 0", "a larger value");
    }
}

}  // namespace

GpuWish read_gpus(const std::string& value) {
    const auto colon = value.rfind(':');
    const auto type = value.substr(0, colon == std::string::npos ? 0 : colon);
    const auto count = to_number<std::uint16_t>(value.substr(colon + 1));
    const auto is_plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '-' || c == '.'; };
    if (count && std::ranges::all_of(type, is_plain)) return {type, *count};
    throw bad_input(in_quotes(value) + " is not a number of GPUs", "N or TYPE:N, as in 1 or a100:2");
}

std::span<const SettingKey> setting_keys() { return kKeys; }

const SettingKey* find_setting(std::string_view name) {
    const auto* found = std::ranges::find(kKeys, name, &SettingKey::name);
    return found == std::end(kKeys) ? nullptr : found;
}

void check_value(const SettingKey& key, const std::string& value, const std::string& origin) {
    try {
        check(key, value);
    } catch (const Error& error) {
        throw bad_input(origin + ": " + error.what(), error.next_step());
    }
}

void overlay(Choices& base, const Choices& stronger) {
    for (const auto& [name, values] : stronger) {
        auto& kept = base[name];
        if (name == "fetch" && !stronger.contains("no_fetch")) base.erase("no_fetch");
        if (name != "env") kept.clear();
        append(kept, values);
    }
}

Strings Settings::list(std::string_view name) const {
    const auto found = choices_.find(std::string(name));
    return found == choices_.end() ? Strings() : found->second;
}

std::string Settings::text(std::string_view name) const {
    const auto values = list(name);
    return values.empty() ? "" : values.back();
}

std::optional<double> Settings::amount(std::string_view name) const {
    const auto value = text(name);
    if (value.empty()) return {};
    return read_amount(find_setting(name)->kind, value);
}

unsigned Settings::count(std::string_view name, unsigned otherwise) const {
    return static_cast<unsigned>(amount(name).value_or(otherwise));
}

SettingsFiles::SettingsFiles(const std::string& project) {
    Strings paths{user_settings_file()};
    if (!project.empty()) paths.push_back(project + "/ferry.toml");
    for (const auto& path : paths) {
        if (path_exists(path)) files_.push_back(parse_settings(read_saved(path, kSettingsLimits), printable(path)));
    }
}

Settings SettingsFiles::for_cluster(const std::string& cluster) const {
    Choices all;
    for (const auto& file : files_) {
        overlay(all, file.top);
        if (const auto own = file.clusters.find(cluster); own != file.clusters.end()) overlay(all, own->second);
    }
    return Settings(std::move(all));
}

}  // namespace ferry
