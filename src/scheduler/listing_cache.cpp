#include "scheduler/listing_cache.hpp"

#include <unistd.h>

#include "util/clock.hpp"
#include "util/file.hpp"
#include "util/json_codec.hpp"
#include "util/platform.hpp"

namespace ferry {
namespace {

template <class Answer>
struct Cached {
    static constexpr unsigned kFormat = 1;
    unsigned format = kFormat;
    std::string clock;
    Answer listing;
    void fields(auto& visit) { visit("format", format)("clock", clock)("listing", listing); }
};

template <class Answer>
Answer cached_at(const std::string& path, Seconds not_before, const std::function<Answer()>& ask) {
    auto& clock = real_clock();
    File lock;
    try {
        make_folders(parent_of(path));
        lock = lock_on_this_host(path + ".lock");
        auto cached = json::read<Cached<Answer>>(read_if_present(path).value_or("{}"), path);
        const bool usable = cached.format == Cached<Answer>::kFormat && cached.clock == clock.name();
        if (usable && cached.listing.asked_at >= not_before) return std::move(cached.listing);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): with no cache, ask
    }
    const auto asked_at = clock.now();
    Cached<Answer> fresh{.clock = clock.name(), .listing = ask()};
    fresh.listing.asked_at = asked_at;
    try {
        replace_file(path, json::write(fresh), Durability::cached);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a full disk must not hide the answer
    }
    return std::move(fresh.listing);
}

}  // namespace

ListingCache::ListingCache(const std::string& workspace, const char* scheduler)
    : path_(workspace + "/listings/" + platform::host_name() + "." + scheduler) {}

Listing ListingCache::get(Seconds not_before, const std::function<Listing()>& ask) const {
    return cached_at(path_, not_before, ask);
}

AccountingReplies ListingCache::accounting(Seconds not_before, const std::function<AccountingReplies()>& ask) const {
    return cached_at(path_ + ".accounting", not_before, ask);
}

void ListingCache::forget_accounting() const { unlink((path_ + ".accounting").c_str()); }

void ListingCache::forget() const { unlink(path_.c_str()); }

}  // namespace ferry
