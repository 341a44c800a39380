// What is allowed, but is more often a mistake than meant.
#pragma once

#include "service/request.hpp"

namespace ferry {

Strings likely_slips(const RunRequest& request, const Draft& draft);

}  // namespace ferry
