#include "usage/org_chart.hpp"

#include <fmt/core.h>

#include "model/table_reader.hpp"
#include "util/error.hpp"

namespace ferry {
namespace {

constexpr std::pair<Facet, const char*> kKeys[] = {
    {Facet::user, "user"}, {Facet::account, "account"}, {Facet::group, "group"}};

}  // namespace

OrgChart::OrgChart(const SavedFile& file) {
    const auto& name = file.name;
    constexpr const char* kForm =
        "a header such as user,department,faculty, then one row for each user, account or group";
    Strings header;
    const auto place_of = [&](const char* column) { return std::ranges::find(header, column) - header.begin(); };
    const auto has = [&](const char* column) { return place_of(column) < std::ssize(header); };
    const auto take_header = [&](const Strings& names) {
        for (const auto& column : names) header.push_back(lowercase(column));
        if (!has("user") && !has("account") && !has("group"))
            throw bad_input(name + " has no column named user, account or group", kForm);
        if (!has("department") && !has("faculty"))
            throw bad_input(name + " has no column named department or faculty", kForm);
    };
    std::map<std::string, std::string> faculties;
    const auto take_row = [&](const TableRow& row) {
        const auto& cells = row.cells;
        // R writes NA for what is missing.
        const auto cell = [&](const char* column) {
            return has(column) && cells[place_of(column)] != "NA" ? cells[place_of(column)] : "";
        };
        const Affiliation told{cell("department"), cell("faculty")};
        if (!told.department.empty() && !told.faculty.empty()) faculties.emplace(told.department, told.faculty);
        const auto* key = std::ranges::find_if(kKeys, [&](const auto& one) { return !cell(one.second).empty(); });
        if (key == std::end(kKeys) || (told.department.empty() && told.faculty.empty())) return;
        const auto& [known, is_new] = rows_.emplace(std::pair(key->first, cell(key->second)), told);
        if (!is_new && (known->second.department != told.department || known->second.faculty != told.faculty)) {
            throw bad_input(fmt::format("{} puts {} {} in two places", name, key->second, in_quotes(cell(key->second))),
                            "keep one of its rows");
        }
    };
    read_table(file, {kForm, {"user", "account", "group", "department", "faculty"}, take_header, take_row});
    for (auto& [key, affiliation] : rows_) {
        if (affiliation.faculty.empty()) affiliation.faculty = faculties[affiliation.department];
    }
}

Affiliation OrgChart::of(const Party& party) const {
    for (const auto& [facet, column] : kKeys) {
        const auto found = rows_.find({facet, party.at(static_cast<std::size_t>(facet))});
        if (found != rows_.end()) return found->second;
    }
    return {};
}

}  // namespace ferry
