// What to do when the scheduler refuses a batch.
#pragma once

#include "model/ledger.hpp"

namespace ferry {

enum class Objection : std::uint8_t { too_many_jobs, too_long, too_large, other };

struct Refusal {
    Objection objection = Objection::other;
    std::string message;  // the scheduler's own words
    std::string advice;
};

struct Retreat {
    Events events;
    bool asks_for_less = false;  // if not, asking again at once would be refused again
    Strings cancel;
};

Retreat retreat_from(const Ledger& ledger, EntryNumber batch, const Refusal& refusal);

}  // namespace ferry
