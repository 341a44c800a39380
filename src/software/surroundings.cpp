#include "software/surroundings.hpp"

#include "software/embedded.hpp"
#include "util/file.hpp"
#include "util/hash.hpp"

namespace ferry {
namespace {

constexpr std::string_view kVariablesFollow{"\0ferry-variables\0", 17};

}  // namespace

CommandResult Surroundings::run(Command command) const {
    command.words.insert(command.words.begin(), wrapper.begin(), wrapper.end());
    command.environment.insert(environment.begin(), environment.end());
    command.ends_with_parent = true;
    return run_command(command);
}

bool Surroundings::has_program(const std::string& name, const std::string& folder) const {
    return find_program(name, value_of(environment, "PATH"), folder).has_value();
}

std::optional<std::string> Surroundings::source_of_r() const {
    return wrapper.empty() ? find_program("Rscript", value_of(environment, "PATH"), "/") : wrapper.back();
}

Change environment_after(std::string_view script, const Strings& arguments, const Environment& environment,
                         Seconds patience) {
    Strings words{"bash",
                  "--noprofile",
                  "--norc",
                  "-c",
                  std::string(embedded_file(script)).append(embedded_file("print_variables.sh")),
                  "ferry"};
    words.insert(words.end(), arguments.begin(), arguments.end());
    const auto result = Surroundings{environment}.run({.words = words, .timeout = patience, .most_output = 4 * kMiB});
    const auto start = result.output.find(kVariablesFollow);
    if (!result.ok() || start == std::string::npos) return {{}, result.errors, result.timed_out};
    const auto entries = split(std::string_view(result.output).substr(start + kVariablesFollow.size()), '\0');
    auto after = to_environment({entries.begin(), entries.end()});
    for (const auto* own : {"_", "SHLVL", "PWD", "OLDPWD"}) {
        after.erase(own);
        if (const auto before = environment.find(own); before != environment.end()) after.insert(*before);
    }
    return {std::move(after), result.errors};
}

std::string RProgram::text() const {
    return std::string(embedded_file("r/records.R")) + embedded_folder("r/" + name) +
           "emit(\"r_version\", as.character(getRversion()))\ninvisible(main())\nemit(\"finished\")\n";
}

Records run_r(const RProgram& program, const Surroundings& surroundings, const Memory& memory) {
    const auto text = program.text();
    const auto path = join_path(memory.folder(), program.name + "-" + to_hex(hash_of(text)) + ".R");
    make_folders(memory.folder());
    if (!path_exists(path) || age_of(path) > kDay) replace_file(path, text, Durability::cached);
    Strings words{"Rscript", path};
    words.insert(words.begin() + 1, program.options.begin(), program.options.end());
    const auto result = surroundings.run({.words = words,
                                          .environment = {{"R_ENABLE_JIT", "0"}, {"R_TESTS", ""}},
                                          .folder = program.folder,
                                          .input = program.request.text(),
                                          .timeout = program.timeout});
    auto answer = Records::parse(result.output);
    if (!answer.has("finished")) answer.add("failure", {result.timed_out ? "R did not end in time" : result.errors});
    return answer;
}

void prepend_to_path(Environment& environment, const std::string& folder) {
    auto& path = environment["PATH"];
    path = folder + (path.empty() ? "" : ":" + path);
}

}  // namespace ferry
