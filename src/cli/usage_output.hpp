// What the usage commands print. Scripts rely on the fields of the JSON and the CSV: add to them, and change none.
#pragma once

#include "usage/importer.hpp"
#include "usage/report.hpp"

namespace ferry {

// The logs that were refused, and the lines that could not be read.
std::string troubles_with(const std::vector<ImportedLog>& logs);
// `zone` is named if it mattered, unless it is empty.
Strings describe_import(const std::vector<ImportedLog>& logs, const std::string& zone, bool is_pull);
std::string import_to_json(const std::vector<ImportedLog>& logs, const std::string& store, const std::string& zone);

Strings describe(const UsageReport& report, const UsageQuery& query);
std::string to_json(const UsageReport& report, const UsageQuery& query);
std::string to_csv(const UsageReport& report, const UsageQuery& query);

}  // namespace ferry
