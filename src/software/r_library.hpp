// One build of R, the packages that it has, and ferry's library for it.
#pragma once

#include <map>

#include "software/surroundings.hpp"
#include "util/error.hpp"
#include "util/file.hpp"

namespace ferry {

struct InstalledPackage {
    std::string version;
    Strings needs;
    Strings modules;  // that ferry built it with
};

// What the R there says of itself, when it starts in `folder`. Nothing if there is none, or it does not answer.
std::optional<Records> survey_r(const Surroundings& surroundings, const Memory& memory, const std::string& folder,
                                bool with_packages);

class RLibrary {
public:
    // `pins` are a lock file's versions. Each such set has a library of its own, ahead of the common one.
    RLibrary(const std::string& root, Records survey, const Surroundings& surroundings, const std::string& pins);

    [[nodiscard]] const Records& survey() const { return survey_; }
    // The first is where packages are installed. They need not exist.
    [[nodiscard]] const Strings& paths() const { return paths_; }
    [[nodiscard]] const std::map<std::string, InstalledPackage>& packages() const { return packages_; }
    // These and all that they need, installed or not.
    [[nodiscard]] Strings closure_of(Strings names) const;

    // Lets one command on this host install at a time, clears up after a killed one, and looks again.
    // Commands on other hosts may build the same, but a package only ever appears whole.
    [[nodiscard]] File take_turn(const std::function<void()>& while_waiting);
    // Throws if the build fails, and then leaves nothing but its log.
    void install(const std::string& name, const std::string& tarball, const Surroundings& surroundings,
                 const Strings& modules, unsigned cores);
    // Makes a package `ferry` with only the functions that tasks call, in a library below `folder`. Gives its path.
    [[nodiscard]] std::string install_own_part(const std::string& folder, const Surroundings& surroundings) const;

private:
    void look();

    Records survey_;
    std::string folder_;
    Strings paths_;
    std::map<std::string, InstalledPackage> packages_;
};

}  // namespace ferry
