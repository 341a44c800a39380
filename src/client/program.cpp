#include "client/program.hpp"

#include <fmt/core.h>

#include "service/places.hpp"
#include "service/wire.hpp"
#include "util/hash.hpp"
#include "util/platform.hpp"
#include "util/quotation.hpp"

namespace ferry {
namespace {

constexpr std::string_view kServeScript =
#include "client/serve.sh.inc"
    ;
constexpr std::string_view kInstallScript =
#include "client/install.sh.inc"
    ;

std::string without_comments(std::string_view script) {
    std::string code;
    for (const auto line : lines_of(script)) {
        if (!line.starts_with('#')) code.append(line).append("\n");
    }
    return code;
}

// `Linux x86_64` is ferry-linux-x86_64.
std::string build_name_for(const std::string& machine) {
    return "ferry-" + lowercase(replaced(printable(machine), " ", "-"));
}

std::string own_folder() { return parent_of(real_path(platform::own_program()).value_or("")); }

std::string folder_of_builds() { return parent_of(own_folder()) + "/libexec/ferry"; }

// The build for that kind of machine, on this one. Until the kind is known, this program stands for it.
std::string program_for(const std::string& machine, const Connection& connection, const Settings& settings) {
    if (auto path = with_home_expanded(settings.text("program")); !path.empty()) {
        if (path.starts_with('/') && path_exists(path) && !is_folder(path)) return path;
        throw bad_input(
            "the `program` setting names " + in_quotes(path) + ", which is not the full path of a file here",
            "a build of ferry for the cluster, on this machine");
    }
    if (machine.empty() || machine == platform::machine_kind()) return platform::own_program();
    const auto build = base_name(build_name_for(machine));
    for (const auto& folder : {folder_of_builds(), own_folder()}) {
        if (auto path = join_path(folder, build); path_exists(path) && !is_folder(path)) return path;
    }
    const auto& name = connection.destination().name;
    throw Error(Blame::cluster,
                fmt::format("{} is a {} machine, and this ferry is built for {}", name, printable(machine),
                            platform::machine_kind()),
                fmt::format("get a build of ferry for it, and save that as {}/{}\n"
                            "or name it in {}:\n[cluster.{}]\nprogram = \"/path/to/it\"",
                            folder_of_builds(), build, user_settings_file(), name));
}

// As shell words. The workspace serves where the home folder is full, or lets no program run.
Strings places_there(const Settings& settings) {
    Strings places{"\"$HOME\"/.ferry/bin"};
    const auto workspace = settings.text("workspace");
    if (workspace.starts_with('/') && !contains(workspace, "$")) places.push_back(shell_quote(workspace + "/bin"));
    return places;
}

std::string name_there(const std::string& program) { return "ferry-" + to_hex(hash_of_file(program)); }

void install(const Connection& connection, const Settings& settings, const std::string& program,
             const std::string& name, std::optional<Seconds> deadline) {
    const auto bytes = read_file(program);
    std::string complaints;
    for (const auto& place : places_there(settings)) {
        const auto session =
            Session::open(connection,
                          fmt::format("ferry_folder={} ferry_name={} ferry_size={}\n{}\n{}", place, name, bytes.size(),
                                      greeting("ready"), without_comments(kInstallScript)),
                          deadline);
        session->write(bytes);
        if (session->finish() == 0) return;
        if (!connection.is_open()) throw broken_connection(connection, session->errors());
        complaints += quotation_of(session->errors());
    }
    const auto& cluster = connection.destination().name;
    throw Error(Blame::cluster,
                fmt::format("ferry could not be copied to {}, or does not start there{}", cluster, complaints),
                fmt::format("free some space in your home folder there, or set `workspace` under [cluster.{}] to a\n"
                            "folder where programs can run; and check any `program` setting",
                            cluster));
}

}  // namespace

std::string check_machine(const Connection& connection, const Settings& settings) {
    auto machine = Session::open(connection, greeting("\"$(uname -sm)\""))->greeted_with();
    program_for(machine, connection, settings);
    return machine;
}

std::unique_ptr<Session> start_server(const Connection& connection, const Settings& settings,
                                      const std::string& machine, std::optional<Seconds> deadline) {
    const auto start = [&](const std::string& name) {
        return Session::open(
            connection,
            fmt::format("ferry_name={} ferry_command={}\nset -- {}\ngreet() {{ {}; }}\n{}", name, kServeCommand,
                        join(places_there(settings), " "), greeting("\"$1\""), without_comments(kServeScript)),
            deadline);
    };
    const auto expected = program_for(machine, connection, settings);
    auto name = name_there(expected);
    auto session = start(name);
    if (session->greeted_with() == "ready") return session;
    const auto program = program_for(session->greeted_with(), connection, settings);
    if (program != expected) name = name_there(program);
    session.reset();
    install(connection, settings, program, name, deadline);
    return start(name);
}

}  // namespace ferry
