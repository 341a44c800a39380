#include "scheduler/listing_cache.hpp"

#include <unistd.h>

#include "util/clock.hpp"
#include "util/file.hpp"
#include "util/json_codec.hpp"
#include "util/platform.hpp"

namespace ferry {
namespace {

struct Cached {
    static constexpr unsigned kFormat = 1;
    unsigned format = kFormat;
    std::string clock;
    Listing listing;
    void fields(auto& visit) { visit("format", format)("clock", clock)("listing", listing); }
};

}  // namespace

ListingCache::ListingCache(const std::string& workspace) : path_(workspace + "/listings/" + platform::host_name()) {}

Listing ListingCache::get(Seconds not_before, const std::function<Listing()>& ask) const {
    auto& clock = real_clock();
    File lock;
    try {
        make_folders(parent_of(path_));
        lock = lock_on_this_host(path_ + ".lock");
        auto cached = json::read<Cached>(read_if_present(path_).value_or("{}"), path_);
        const bool usable = cached.format == Cached::kFormat && cached.clock == clock.name();
        if (usable && cached.listing.asked_at >= not_before) return std::move(cached.listing);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): with no cache, ask
    }
    const auto asked_at = clock.now();
    Cached fresh{.clock = clock.name(), .listing = ask()};
    fresh.listing.asked_at = asked_at;
    try {
        replace_file(path_, json::write(fresh), Durability::cached);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a full disk must not hide the answer
    }
    return std::move(fresh.listing);
}

void ListingCache::forget() const { unlink(path_.c_str()); }

}  // namespace ferry
