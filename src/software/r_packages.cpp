#include "software/r_packages.hpp"

#include <fmt/core.h>

#include "software/r_script.hpp"
#include "software/system_libraries.hpp"
#include "software/versions.hpp"
#include "util/quotation.hpp"

namespace ferry {
namespace {

std::vector<PackageWant> wants_in(const Records& facts) {
    std::vector<PackageWant> wants;
    const auto want_of = [&](const std::string& name) -> PackageWant& {
        const auto found = std::ranges::find(wants, name, &PackageWant::name);
        return found != wants.end() ? *found : wants.emplace_back(PackageWant{name});
    };
    const auto raise = [&](PackageWant& want, const Fields& record) {
        if (want.place.line > 0 && certainty_of(record) <= want.certainty) return;
        want.certainty = certainty_of(record);
        want.place = finding_at(record, facts);
    };
    const auto bound = [](PackageWant& want, const char* rule, const std::string& version) {
        want.rule = rule;
        want.version = version;
    };
    for (const auto& record : facts.all("package")) raise(want_of(record[3]), record);
    for (const auto& least : facts.all("least")) bound(want_of(least[0]), ">=", least[1]);
    for (const auto& exact : facts.all("exact")) bound(want_of(exact[0]), "==", exact[1]);
    for (const auto& locked : facts.all("locked")) {
        if (locked[0] == "renv" && std::ranges::count(wants, "renv", &PackageWant::name) == 0) continue;
        auto& want = want_of(locked[0]);
        bound(want, "==", locked[1]);
        raise(want, {{facts.value("project") + "/renv.lock", "1", "maybe"}});
    }
    return wants;
}

std::string title_of(const PackageWant& want) {
    return printable(want.name + (want.rule.empty() ? "" : (want.rule == "==" ? " " : " >= ") + want.version));
}

}  // namespace

std::string pins_in(const Records& facts) {
    std::string pins;
    for (const auto& locked : facts.all("locked")) pins += locked[0] + " " + locked[1] + "\n";
    return pins;
}

Records download_packages(Records request, const std::string& folder, const Surroundings& surroundings,
                          const Memory& memory) {
    if (!folder.empty()) {
        make_folders(folder);
        request.add("folder", {folder});
    }
    // With the user's profiles, which may name a proxy.
    auto answer = run_r({"download", request, {}, "/", 12 * kHour}, surroundings, memory);
    if (!answer.has("r_version"))
        answer = run_r({"download", request, {"--no-init-file"}, "/", 12 * kHour}, surroundings, memory);
    if (!answer.has("failure")) return answer;
    Records failed;
    for (const auto* kind : {"want", "tarball"}) {
        for (const auto& name : request.values(kind)) {
            failed.add("unavailable", {name, "R failed to download it: " + std::string(trim(answer.value("failure")))});
        }
    }
    return failed;
}

RPackages::RPackages(Toolbox& toolbox, RLibrary& library, const Records& facts, Records sources)
    : toolbox_(toolbox), library_(library), facts_(facts), sources_(std::move(sources)), wants_(wants_in(facts)) {}

bool RPackages::is_met(const PackageWant& want) const {
    const auto there = library_.packages().find(want.name);
    if (there == library_.packages().end()) return false;
    const int order = compare_versions(there->second.version, want.version);
    return want.rule.empty() || order == 0 || (want.rule == ">=" && order > 0);
}

// An installed package may have lost one that it needs, though one that the script never reaches may not matter.
std::vector<PackageWant> RPackages::unmet() const {
    auto unmet = wants_;
    std::erase_if(unmet, [&](const auto& want) { return is_met(want); });
    for (const auto& want : wants_) {
        for (const auto& need : library_.closure_of({want.name})) {
            if (library_.packages().contains(need) || std::ranges::count(unmet, need, &PackageWant::name) > 0) continue;
            unmet.push_back(
                {.name = need, .certainty = std::min(want.certainty, Certainty::maybe), .place = want.place});
        }
    }
    // What a script needs of it is lent, and a repository's package of that name would be somebody else's.
    std::erase_if(unmet, [](const auto& want) { return want.name == "ferry"; });
    return unmet;
}

bool RPackages::lacks_own_package() const {
    return facts_.has("script") && std::ranges::count(wants_, "ferry", &PackageWant::name) > 0 && !is_met({"ferry"});
}

Strings RPackages::key_of(const PackageWant& want) const {
    return {"failed", library_.paths()[0], title_of(want), sources_.text(), shell_line(toolbox_.orders().modules)};
}

std::vector<PackageWant> RPackages::missing(Certainty least) {
    auto wants = unmet();
    std::erase_if(wants, [&](const PackageWant& want) {
        if (want.certainty < least) return true;
        const bool can_do_without = want.certainty != Certainty::sure && facts_.has("script");
        const auto earlier = can_do_without ? toolbox_.memory().recall(key_of(want), kDay) : std::nullopt;
        if (earlier) failures_[want.name] = {earlier->value("why"), "ferry install " + shell_quote(want.name), true};
        return earlier.has_value();
    });
    return wants;
}

Records RPackages::request_for(const std::vector<PackageWant>& wants, const Strings& tarballs) const {
    auto request = sources_;
    request.add("for_r", {library_.survey().value("r_version")});
    for (const auto& [name, package] : library_.packages()) request.add("have", {name, package.version});
    for (const auto& want : wants_) {
        if (want.rule == "==") request.add("pin", {want.name, want.version});
    }
    for (const auto& want : wants) request.add("want", {want.name, want.rule, want.version});
    for (const auto& path : tarballs) request.add("tarball", {path});
    return request;
}

void RPackages::note_answer(const Records& answer) {
    std::string unreachable;
    for (const auto& source : answer.all("unreachable")) unreachable += source[0] + ": " + source[1] + "\n";
    for (const auto& got : answer.all("got")) failures_.erase(got[0]);
    for (const auto& lack : answer.all("unavailable")) {
        auto remedy = lack[2].empty() ? "" : "did you mean " + in_quotes(lack[2]) + "?";
        if (contains(lack[1], "needs R"))
            remedy = "a newer R with --module, or an older version: ferry install PACKAGE@VERSION";
        if (contains(lack[1], "be reached")) remedy = "check the network, or set `mirror` to a repository that answers";
        if (remedy.empty()) remedy = "check the name; or get its source, and: ferry install FILE.tar.gz";
        failures_[lack[0]] = {printable(lack[1]) + (lack[2].empty() ? quotation_of(unreachable, 3) : ""), remedy};
    }
}

void RPackages::leave_to_laptop(const std::vector<PackageWant>& wants) {
    for (const auto& want : wants) failures_.erase(want.name);
}

void RPackages::load_modules_for(const std::string& package) {
    for (const auto& names : modules_for_package(package)) toolbox_.offer(names, " for " + package);
}

void RPackages::load_modules() {
    Strings names;
    std::ranges::transform(wants_, std::back_inserter(names), &PackageWant::name);
    for (const auto& name : library_.closure_of(names)) {
        const auto package = library_.packages().find(name);
        if (package == library_.packages().end()) continue;
        for (const auto& module : package->second.modules) toolbox_.offer({module}, " for " + name);
        load_modules_for(name);
    }
}

void RPackages::install(const Records& answer, const std::string& folder, unsigned cores, const Tell& tell) {
    const auto all = answer.all("got");
    std::size_t count = 0;
    for (const auto& got : all) {
        ++count;
        const auto& name = got[0];
        const auto& label = got[4].empty() ? name : got[4];
        if (got[4].empty() && is_met({name, "==", got[1]})) continue;
        const auto needs = split_words(got[3]).value_or(Strings());
        const auto broken =
            std::ranges::find_if(needs, [&](const auto& need) { return failures_.contains(need) && !is_met({need}); });
        if (broken != needs.end()) {
            failures_[label] = failures_[name] = failures_[*broken];
            continue;
        }
        for (const auto& need : library_.closure_of(needs)) load_modules_for(need);
        load_modules_for(name);
        for (const auto& note : toolbox_.take_notes()) tell(note);
        const auto old = library_.packages().find(name);
        const bool replaces = old != library_.packages().end() && library_.paths().size() == 1;
        tell(fmt::format("Installing {} {} ({} of {}){}", name, got[1], count, all.size(),
                         replaces ? ", in place of " + old->second.version + " for every project" : ""));
        try {
            library_.install(name, join_path(folder, got[2]), toolbox_.surroundings(), modules_behind(name, needs),
                             cores);
        } catch (const Error& error) {
            if (error.blame() != Blame::input) throw;
            failures_[label] =
                failures_[name] = {error.what(), error.next_step().empty() ? "read that log" : error.next_step()};
        }
    }
}

// Those that the user named, and those loaded for it. Another package's in the same run are no concern of its.
Strings RPackages::modules_behind(const std::string& name, const Strings& needs) const {
    auto modules = toolbox_.ordered();
    auto packages = library_.closure_of(needs);
    packages.push_back(name);
    for (const auto& package : packages) {
        for (const auto& names : modules_for_package(package)) {
            const auto loaded = toolbox_.loaded_among(names);
            if (!loaded.empty() && std::ranges::count(modules, loaded) == 0) modules.push_back(loaded);
        }
    }
    return modules;
}

// A network may be back in a minute, so only a package that the script has a way around is given up for that.
void RPackages::remember(const PackageWant& want, const Failure& failure) const {
    if (want.certainty != Certainty::guarded && !contains(failure.why, "did not build")) return;
    Records cause;
    cause.add("why", {failure.why});
    toolbox_.memory().keep(key_of(want), cause);
}

ScriptFindings RPackages::findings(bool left, const Tell& tell) {
    ScriptFindings found;
    auto wants = unmet();
    for (const auto& path : facts_.values("tarball")) wants.push_back({.name = path, .certainty = Certainty::sure});
    for (const auto& want : wants) {
        const auto failure = failures_.find(want.name);
        const bool has_failed = failure != failures_.end();
        if (has_failed && want.certainty != Certainty::sure && !failure->second.is_remembered)
            remember(want, failure->second);
        if (has_failed && want.certainty == Certainty::guarded) {
            tell(fmt::format("Going on without {}: {}", title_of(want),
                             failure->second.why.substr(0, failure->second.why.find('\n'))));
        }
        if (want.certainty == Certainty::guarded || (!has_failed && !left)) continue;
        const auto other = library_.packages().find(want.name);
        const bool has_other = other != library_.packages().end();
        auto& finding = found.emplace_back(want.place);
        finding.is_error = has_failed && want.certainty == Certainty::sure && (!has_other || want.place.file.empty());
        finding.code = "package";
        finding.message = fmt::format(
            "the package {} {}{}{}", title_of(want), has_failed ? "cannot be had" : "is not installed",
            has_other ? ", so it stays at " + other->second.version : "", has_failed ? ": " + failure->second.why : "");
        finding.remedy = has_failed ? failure->second.remedy : "ferry install " + shell_quote(want.name);
    }
    return found;
}

}  // namespace ferry
