// What --json prints for estimate, report, capacity and share. Scripts rely on these fields: add, and change none.
#pragma once

#include "client/polling.hpp"

namespace ferry {

std::string to_json(const Estimate& estimate, const std::string& command);
std::string to_json(const Account& account);
std::string to_json(const Polled<Capacity>& polled);
std::string to_json(const Polled<Standing>& polled);

}  // namespace ferry
