// Running out of memory where the worker cannot measure it: under a limit on address space, which refuses an
// allocation and kills nothing, and in ranks that the scheduler starts. Only the task's last words tell of it.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace ferry {

bool is_address_space_limited();
void keep_last_words(std::string& kept, std::string_view errors);
bool tells_of_no_memory(std::string_view last_words);
// srun ends the other ranks, and then exits with their status.
std::optional<unsigned> status_of_failed_rank(std::string_view last_words);

}  // namespace ferry
