// sacct quotes nothing, so a job's name or command line can add separators and newlines to its row.
#pragma once

#include "usage/readers/sacct_layout.hpp"

namespace ferry {

// Whether it looks like only the start of a row, which a newline in free text has broken.
bool may_break_off(std::string_view text, const SacctLayout& layout);
// Joins the surplus cells of one line into the columns of free text, so that the others look most like their kind.
void realign(std::vector<std::string_view>& cells, const SacctLayout& layout);

bool is_job_id(std::string_view text);
bool is_state_word(std::string_view text);

}  // namespace ferry
