#include "usage/readers/sacct_layout.hpp"

#include <algorithm>

#include "util/error.hpp"

namespace ferry {
namespace {

constexpr std::string_view kOfXdmod =
    "JobID JobIDRaw Cluster Partition QOS Account Group GID User UID Submit Eligible Start End Elapsed ExitCode State "
    "NNodes NCPUS ReqCPUS ReqMem ReqTRES AllocTRES Timelimit NodeList JobName";
constexpr std::string_view kOfFreeText = " jobname comment admincomment systemcomment submitline workdir constraints ";
constexpr const char* kHowToDump =
    "sacct --allusers --parsable2 --duplicates --starttime 2025-01-01 --format ALL, or ferry usage import --on CLUSTER";

// sacct takes a width after a name, and a spreadsheet puts quotes around it.
std::string plain_name(std::string_view name) {
    return lowercase(trim(replaced(std::string(name.substr(0, name.find('%'))), "\"", "")));
}

Strings as_strings(const std::vector<std::string_view>& words) { return {words.begin(), words.end()}; }

}  // namespace

SacctLayout::SacctLayout(const Strings& names, char separator) : separator_(separator), width_(names.size()) {
    is_raw_ = separator == '|' && !contains(names.at(0), "\"") && (names.size() < 2 || !names[1].starts_with(' '));
    using enum SacctColumn;
    places_.fill(kAbsent);
    for (std::size_t i = 0; i < names.size(); ++i) {
        const auto plain = plain_name(names[i]);
        if (const auto column = columns_.emplace_back(enum_named<SacctColumn>(plain)); column && !has(*column))
            places_.at(static_cast<std::size_t>(*column)) = i;
        if (contains(kOfFreeText, " " + plain + " ")) free_places_.push_back(i);
    }
    // The first of these that it has.
    const auto need = [&](std::initializer_list<SacctColumn> columns) {
        const auto* found = std::ranges::find_if(columns, [&](auto column) { return has(column); });
        if (found != columns.end()) least_width_ = std::max(least_width_, place_of(*found) + 1);
        return found != columns.end();
    };
    need({user});
    need({end});
    need({cpus, allocated, allocated_cpus});
    Strings missing;
    if (!need({id, raw_id})) missing.emplace_back("JobID");
    if (!need({state})) missing.emplace_back("State");
    if (!need({elapsed, raw_elapsed}) && !(has(end) && need({start}))) missing.emplace_back("Elapsed");
    if (!missing.empty()) throw bad_input("its columns lack " + join(missing, " and "), kHowToDump);
}

SacctLayout SacctLayout::of_xdmod() { return {as_strings(fields_of(kOfXdmod)), '|'}; }

std::optional<SacctLayout> SacctLayout::of_header(std::string_view line) {
    const auto names_an_id = [](const std::vector<std::string_view>& names) {
        const auto is = [&](auto... wanted) {
            return std::ranges::any_of(names, [&](auto name) { return ((plain_name(name) == wanted) || ...); });
        };
        const auto is_name = [](std::string_view name) { return !contains_any(name, {":", "=", "/"}); };
        return names.size() > 1 && is("jobid", "jobidraw") && std::ranges::all_of(names, is_name);
    };
    for (const char separator : std::string_view("|\t;,")) {
        if (const auto names = split(line, separator); names_an_id(names))
            return SacctLayout(as_strings(names), separator);
    }
    if (contains(line, "  ") && names_an_id(fields_of(line)))
        throw bad_input("it is sacct's table for the eye, which cuts long values short", kHowToDump);
    return {};
}

}  // namespace ferry
