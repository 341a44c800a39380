#include "store/claim_log.hpp"

#include "plan/tunables.hpp"
#include "util/error.hpp"
#include "util/file.hpp"

namespace ferry {
namespace {

// Entries at multiples of the stride carry the whole ledger; a large ledger goes only in every other one.
constexpr EntryNumber kStride = 32;
constexpr std::size_t kLargeLedger = 128;
constexpr Seconds kLongestBackOff = 5;

bool carries_ledger(const Ledger& ledger) {
    const auto stride = ledger.seats.size() + ledger.past.size() > kLargeLedger ? 2 * kStride : kStride;
    return ledger.length > 0 && ledger.length % stride == 0;
}

}  // namespace

std::string ClaimLog::path_of(EntryNumber entry) const { return directory_.log_folder() + "/" + std::to_string(entry); }

bool ClaimLog::fold_next() {
    const auto path = path_of(ledger_.length);
    auto bytes = directory_.disk().read(path);
    const auto entry = bytes ? decode_(*bytes, false, path) : std::nullopt;
    if (!bytes || !entry) return false;
    ledger_.apply(entry->events);
    last_folded_ = std::move(*bytes);
    return true;
}

void ClaimLog::replay(const std::function<void(const Events&, Seconds written)>& visit) const {
    for (EntryNumber number = 0; number < ledger_.length; ++number) {
        const auto path = path_of(number);
        const auto entry = decode_(directory_.disk().read(path).value_or(""), false, path);
        if (!entry) return;
        visit(entry->events, calendar_time() - age_of(path));
    }
}

void ClaimLog::gallop() {
    const auto exists = [&](EntryNumber mark) { return directory_.disk().exists(path_of(mark * kStride)); };
    const auto here = ledger_.length / kStride;
    auto reached = here + 2;  // any nearer, and reading on is as quick
    if (!exists(reached)) return;
    EntryNumber leap = 1;
    for (; exists(reached + leap); leap *= 2) reached += leap;
    for (leap /= 2; leap > 0; leap /= 2) {
        if (exists(reached + leap)) reached += leap;
    }
    for (; reached > here; --reached) {
        const auto path = path_of(reached * kStride);
        auto entry = decode_(directory_.disk().read(path).value_or(""), true, path);
        if (!entry || !entry->before || entry->before->length != reached * kStride) continue;
        ledger_ = std::move(*entry->before);
        ledger_.apply(entry->events);
        return;
    }
}

bool ClaimLog::catch_up() {
    directory_.disk().refresh(directory_.log_folder());
    // Asking for an entry that does not exist yet makes the file system remember its absence, so leap only when behind.
    constexpr int kFewEntries = 4;
    int folded = 0;
    while (fold_next()) {
        if (++folded == kFewEntries) gallop();
    }
    return folded > 0;
}

void ClaimLog::await(EntryNumber entry) {
    const auto deadline = clock_->now() + ledger_.site().cache_time + tunable::kVisibilityPatience;
    for (Seconds pause = 0.005; catch_up(), ledger_.length <= entry; pause = std::min(2 * pause, 1.0)) {
        if (clock_->now() > deadline) {
            throw Error(Blame::system, path_of(ledger_.length) + " is missing or damaged",
                        "ferry clean --force, and start the run again");
        }
        clock_->sleep(pause);
    }
}

bool ClaimLog::try_to_append(const Events& events) {
    const auto entry = ledger_.length;
    const auto bytes = encode_entry(events, clock_->random(), carries_ledger(ledger_) ? &ledger_ : nullptr);
    if (directory_.disk().create_once(path_of(entry), bytes)) {
        ledger_.apply(events);
        return true;
    }
    // The link may have succeeded and reported failure, so see whose entry it is, and read no further.
    const auto deadline = clock_->now() + ledger_.site().cache_time + tunable::kVisibilityPatience;
    for (Seconds pause = 0.005; !fold_next(); pause = std::min(2 * pause, 1.0)) {
        if (clock_->now() > deadline) throw Error(Blame::system, path_of(entry) + " is damaged");
        clock_->sleep(pause);
        directory_.disk().refresh(directory_.log_folder());
    }
    return last_folded_ == bytes;
}

bool ClaimLog::transact(const Decide& decide) {
    Seconds cost = kLongestBackOff;
    for (unsigned losses = 0;; ++losses) {
        catch_up();
        const auto events = decide(ledger_);
        if (events.empty()) return false;
        const auto started = clock_->now();
        if (try_to_append(events)) return true;
        // Many jobs start at once. Back off by a few times what one attempt costs, and by no more than it takes them
        // all to have their turn: whoever sleeps here holds tasks. One slow attempt says little of the next.
        cost = std::min(cost, clock_->now() - started);
        const auto turns = std::min<std::size_t>(1U << std::min(losses, 9U), 2 * (ledger_.seats.size() + 1));
        const auto window = std::min(cost * static_cast<double>(turns), kLongestBackOff);
        if (losses > 0) clock_->sleep(window * static_cast<double>(clock_->random() % 1000) / 1000);
    }
}

void ClaimLog::append(const Event& event) {
    transact([&](const Ledger& /*ledger*/) { return Events{event}; });
}

}  // namespace ferry
