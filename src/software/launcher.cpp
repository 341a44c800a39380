#include "software/launcher.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "util/encoding.hpp"
#include "util/file.hpp"
#include "util/units.hpp"

namespace ferry {
namespace {

constexpr Bytes kHeadSize = 64 * kKiB;

bool has_ending(const Launcher& launcher, const std::string& path) {
    const auto name = lowercase(base_name(path));
    return std::ranges::any_of(launcher.endings, [&](const auto& ending) { return name.ends_with(lowercase(ending)); });
}

std::string_view first_line_of(std::string_view head) {
    return head.substr(0, std::min<std::size_t>(head.find('\n'), 512));
}

// The #! line is read here, not by the kernel, so that the script needs no permission to execute.
Strings words_of_first_line(std::string_view head) {
    const auto line = first_line_of(head);
    return head.starts_with("#!") ? split_words(trim(line.substr(0, line.find(" #")).substr(2))).value_or(Strings())
                                  : Strings();
}

// What `env` would start, or else the first word.
std::string interpreter_in(const Strings& words) {
    if (words.empty() || base_name(words[0]) != "env") return words.empty() ? "" : words[0];
    const auto found = std::find_if(words.begin() + 1, words.end(),
                                    [](const auto& word) { return !word.starts_with('-') && !contains(word, "="); });
    return found == words.end() ? words[0] : *found;
}

void check_script(const ScriptFile& script, std::string_view head, const std::string& word, Launcher& launcher) {
    const bool is_binary = head.substr(0, 512).find('\0') != std::string::npos;
    auto& words = launcher.command;
    if (words.empty() && !script.executable) {
        throw bad_input("ferry cannot tell what runs " + in_quotes(word),
                        is_binary
                            ? "chmod +x " + shell_quote(word)
                            : "a name that ends in .R or .sh, a #! line, --with LAUNCHER, or: ferry run -- PROGRAM " +
                                  shell_quote(word));
    }
    if (words.empty() && !is_binary) launcher = {.command = {"bash"}, .program = "bash"};  // as a shell would
}

// A return further down may be data, as in an installer with an archive at its end.
bool needs_plain_copy(std::string_view bytes, bool is_job_script) {
    if (starts_with_any(bytes, {kUtf8Mark, kLittleEndianMark, kBigEndianMark})) return true;
    const auto first_line = bytes.substr(0, bytes.find('\n'));
    return first_line.ends_with('\r') || (first_line == bytes && contains(bytes, "\r")) ||
           (is_job_script && contains(bytes, "\r\n"));
}

// A scheduler gives a script to the shell that its directives name, or to some shell, whatever the file is called.
void prefer_job_shell(const std::string& named, std::vector<Launcher>& fitting) {
    if (!fitting.empty() && (named.empty() || !base_name(fitting[0].program).ends_with("sh"))) return;
    const auto shell = named.empty() ? "bash" : named;
    fitting = {{.command = {shell}, .program = shell}, {.command = {base_name(shell)}, .program = base_name(shell)}};
}

}  // namespace

Launchers::Launchers(std::vector<Launcher> all, const std::string& with) : all_(std::move(all)) {
    if (with.empty()) return;
    Strings names;
    for (const auto& launcher : all_) {
        names.push_back(launcher.name);
        const auto is_it = [&](const std::string& name) { return lowercase(name) == lowercase(with); };
        if (!forced_ && (is_it(launcher.name) || std::ranges::any_of(launcher.aliases, is_it))) forced_ = launcher;
    }
    // `r` is littler, but `R` is not.
    if (with == "R") forced_ = for_program("Rscript");
    if (forced_) return;
    if (auto named = for_program(with); !named.name.empty() && !contains(with, "/")) forced_ = std::move(named);
    if (forced_) return;
    const auto meant = near_miss(lowercase(with), names);
    throw bad_input("there is no launcher " + in_quotes(with),
                    meant ? "did you mean " + in_quotes(*meant) + "?" : "one of " + join(names, ", "));
}

std::vector<Launcher> Launchers::for_script(const std::string& path, std::string_view head) const {
    if (forced_) return {*forced_};
    std::vector<Launcher> fitting;
    std::ranges::copy_if(all_, std::back_inserter(fitting), [&](const auto& one) { return has_ending(one, path); });
    const auto words = words_of_first_line(head);
    if (words.empty()) return fitting;
    const auto interpreter = interpreter_in(words);
    const auto named = std::ranges::find_if(
        all_, [&](const auto& one) { return std::ranges::count(one.interpreters, base_name(interpreter)) > 0; });
    // An R script's line mostly has the path of R on the laptop.
    if (!fitting.empty() && fitting[0].is_r())
        return named != all_.end() && named->is_r() ? std::vector{*named} : fitting;
    auto as_written = named != all_.end() ? *named : Launcher();
    as_written.command = words;
    as_written.program = interpreter;
    if (named == all_.end()) return {as_written};
    return {as_written, *named};
}

Launcher Launchers::for_program(const std::string& program, const std::string& name) const {
    auto found = std::ranges::find(all_, name, &Launcher::name);
    if (found == all_.end()) found = std::ranges::find(all_, base_name(program), &Launcher::program);
    if (found == all_.end()) {
        found = std::ranges::find_if(
            all_, [&](const auto& one) { return std::ranges::count(one.interpreters, program) > 0; });
    }
    auto launcher = found == all_.end() ? Launcher() : *found;
    if (name.empty() || launcher.name != name) launcher.program = program;
    return launcher;
}

bool Launchers::knows_ending(const std::string& word) const {
    return std::ranges::any_of(all_, [&](const auto& launcher) { return has_ending(launcher, word); });
}

Error missing_script(const std::string& word, const std::string& folder) {
    const auto path = absolute_path(word, folder);
    if (is_folder(path)) return bad_input(in_quotes(word) + " is a folder, not a script", "name the script inside it");
    std::string advice = "check the name, and the folder you are in";
    if (contains(word, " ")) advice = "for a shell line: ferry run -- bash -c " + shell_quote(word);
    if (is_folder(parent_of(path))) {
        if (const auto meant = near_miss(base_name(word), list_folder(parent_of(path)))) {
            advice = "did you mean " + in_quotes(*meant) + "?";
        }
    }
    return bad_input(
        fmt::format("there is no script or program {} in {} or on PATH", in_quotes(word), printable(folder)), advice);
}

std::string plain_head(const ScriptFile& script) {
    return with_unix_line_ends(
        without_byte_order_mark(script.content.bytes.substr(0, kHeadSize), printable(script.path)));
}

std::optional<ScriptFile> read_script(const std::string& path) {
    if (!path_exists(path) || is_folder(path)) return {};
    return ScriptFile{path, {File::open(path).read_at(0, kHeadSize)}, access(path.c_str(), X_OK) == 0};
}

std::string script_among(const Strings& words, const Launcher& launcher) {
    for (std::size_t i = 1; i < words.size(); ++i) {
        if (words[i] == "-e" || !words[i].starts_with('-')) return has_ending(launcher, words[i]) ? words[i] : "";
    }
    return {};
}

bool counts_on_r(std::string_view code) {
    const auto sets_up = [](std::string_view line) {
        line = trim(line);
        return !line.starts_with('#') &&
               (starts_with_any(line, {". ", "ml "}) ||
                std::ranges::any_of(std::array{"module ", "source ", "spack ", " activate", "PATH="},
                                    [&](auto* text) { return contains(line, text); }));
    };
    const bool starts_r = contains(code, "Rscript ") || contains(code, "R CMD ");
    return starts_r && !starts_containers(code) && std::ranges::none_of(lines_of(code), sets_up);
}

bool starts_containers(std::string_view code) { return contains(code, "apptainer ") || contains(code, "singularity "); }

Launch plan_launch(const std::string& word, const std::string& folder, const Launchers& launchers,
                   const ProgramFinder& finder, const std::optional<ScriptFile>& sent,
                   const std::optional<std::string>& job_shell) {
    const auto path = absolute_path(word, folder);
    // As in a shell, a data file named `sort` does not hide the program.
    const bool is_own = job_shell || contains(word, "/") || launchers.is_forced() || launchers.knows_ending(word) ||
                        !finder.is_there(word);
    const auto script = sent || !is_own ? sent : read_script(path);
    if (!script || !is_own) {
        Launch launch{launchers.for_program(word)};
        launch.launcher.command.clear();
        launch.launcher.prepare.clear();
        const bool is_script = launchers.is_forced() || launchers.knows_ending(word);
        if (is_script ? finder.is_there(word) && !launchers.is_forced() : finder.provide(launch.launcher))
            return launch;
        throw launch.launcher.name.empty() || is_script ? missing_script(word, folder)
                                                        : finder.why_missing(launch.launcher);
    }
    const auto head = plain_head(*script);
    auto fitting = launchers.for_script(word, head);
    if (job_shell && !launchers.is_forced()) prefer_job_shell(*job_shell, fitting);
    if (fitting.empty()) fitting.emplace_back();
    for (auto& launcher : fitting) {
        if (!job_shell) check_script(*script, head, word, launcher);
        if (launcher.command.empty() || finder.provide(launcher)) {
            if (base_name(launcher.program).ends_with("sh") &&
                needs_plain_copy(script->content.bytes, job_shell.has_value())) {
                auto& words = launcher.command;
                words.insert(words.begin(), {"bash", "{support}/unix_lines.sh", std::to_string(words.size())});
            }
            return {launcher, path, head};
        }
    }
    throw finder.why_missing(fitting[0]);
}

}  // namespace ferry
