// Lmod or Environment Modules: loading, and what the system's own data says of its modules.
#pragma once

#include "software/surroundings.hpp"

namespace ferry {

// `r` of `r/4.2.2`, and its version. A name with no slash has none.
std::string module_name(const std::string& module);
std::string module_version(const std::string& module);
// `r` of `lang/R/4.2.2`.
std::string plain_module_name(const std::string& module);
Strings loaded_modules(const Environment& environment);
// The loaded one that is this module, or a version of this name. Empty if none is.
std::string loaded_as(const std::string& module, const Environment& environment);
// "lmod", "environment-modules", or empty.
std::string module_system_kind(const Environment& environment);

class ModuleSystem {
public:
    // `start` is the environment that the catalogue is seen from, and must have a module system.
    ModuleSystem(Environment start, Memory memory, Seconds patience);

    [[nodiscard]] Change load(const std::string& module, const Environment& environment) const;
    // Each must be met by one of its alternatives.
    [[nodiscard]] std::vector<Strings> prerequisites(const std::string& module, const Environment& environment) const;

    // Every module, also those that only a parent reveals.
    const Strings& catalogue();
    // The ways to reveal a module. An empty one if it needs no parent.
    std::vector<Strings> parents_of(const std::string& module);
    // Of the modules that need no parent.
    Strings defaults();
    // Drops what was remembered. False if nothing was.
    bool look_again();

private:
    [[nodiscard]] std::string ask(const Strings& words, const Environment& environment) const;
    Records remembered(const std::string& topic, const std::function<Records()>& find);
    const Records& listing();
    void explore(const Strings& parents, const Environment& environment, Strings& folders, Records& into) const;

    Environment start_;
    Memory memory_;
    Seconds patience_;
    bool is_lmod_;
    std::string tool_;
    bool is_fresh_ = false;
    std::optional<Records> listing_;
    Strings catalogue_;
};

}  // namespace ferry
