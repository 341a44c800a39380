// One file of the claim log: a line `ferry-log 1 <checksum>`, a line of JSON events, and perhaps a line with
// the whole ledger as it was before them.
#pragma once

#include "model/ledger.hpp"

namespace ferry {

struct LogEntry {
    Events events;
    std::optional<Ledger> before;
};

// The nonce lets a writer know its own entry, even beside a rival's with the same events.
std::string encode_entry(const Events& events, std::uint64_t nonce, const Ledger* before);
// Nothing if the checksum fails, as it does for a stale, short read. Throws if it holds and the rest makes no sense.
std::optional<LogEntry> decode_entry(std::string_view bytes, bool with_ledger, const std::string& name);

}  // namespace ferry
