// Getting the packages that a script needs into a build of R.
#pragma once

#include "software/findings.hpp"
#include "software/r_library.hpp"
#include "software/toolbox.hpp"

namespace ferry {

struct PackageWant {
    std::string name;
    std::string rule;  // "", ">=" or "=="
    std::string version;
    Certainty certainty = Certainty::guarded;
    ScriptFinding place;
};

// Each `locked` version, as text. Empty if there is no lock file.
std::string pins_in(const Records& facts);
// Runs r/download. With no folder it only looks.
Records download_packages(Records request, const std::string& folder, const Surroundings& surroundings,
                          const Memory& memory);

class RPackages {
public:
    using Tell = std::function<void(const std::string& note)>;

    // `facts` are a script's, and may have `exact NAME VERSION` and `tarball PATH` too.
    // `sources` are the `repository` and `fallback` records for r/download.
    RPackages(Toolbox& toolbox, RLibrary& library, const Records& facts, Records sources);

    // The script loads ferry's own package, which no repository has.
    [[nodiscard]] bool lacks_own_package() const;
    // The modules of system libraries, for those that are installed.
    void load_modules();
    // Without the optional ones that could not be had lately.
    std::vector<PackageWant> missing(Certainty least);
    [[nodiscard]] Records request_for(const std::vector<PackageWant>& wants, const Strings& tarballs) const;
    // Takes note of what r/download could not get.
    void note_answer(const Records& answer);
    // Forgets why these failed.
    void leave_to_laptop(const std::vector<PackageWant>& wants);
    void install(const Records& answer, const std::string& folder, unsigned cores, const Tell& tell);
    // Of those that failed, or that were `left` alone.
    ScriptFindings findings(bool left, const Tell& tell);

private:
    struct Failure {
        std::string why;
        std::string remedy;
        bool is_remembered = false;
    };

    [[nodiscard]] bool is_met(const PackageWant& want) const;
    [[nodiscard]] std::vector<PackageWant> unmet() const;
    [[nodiscard]] Strings key_of(const PackageWant& want) const;
    void remember(const PackageWant& want, const Failure& failure) const;
    void load_modules_for(const std::string& package);
    [[nodiscard]] Strings modules_behind(const std::string& name, const Strings& needs) const;

    Toolbox& toolbox_;
    RLibrary& library_;
    const Records& facts_;
    Records sources_;
    std::vector<PackageWant> wants_;
    std::map<std::string, Failure> failures_;
};

}  // namespace ferry
