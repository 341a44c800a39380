#include "sim/lagging_disk.hpp"

#include "util/error.hpp"
#include "util/hash.hpp"

namespace ferry::sim {
namespace {

constexpr Seconds kSyncTime = 0.005;
constexpr Seconds kLinkTime = 0.001;

}  // namespace

class LaggingDisk::Appender final : public AppendFile {
public:
    Appender(LaggingDisk& disk, Stored& file) : disk_(disk), file_(file) {}

    void append(std::string_view bytes) override {
        auto& process = disk_.fibers_.self();
        if (process.killed) throw Killed();
        const auto& faults = disk_.scenario_.faults;
        const bool crashes = process.may_crash && disk_.dice_.chance(faults.crash_at_write / 4);
        const bool fills = !disk_.has_filled_ && disk_.dice_.chance(faults.disk_fills);
        file_.bytes += bytes.substr(0, crashes || fills ? disk_.dice_.below(bytes.size() + 1) : bytes.size());
        file_.growth.emplace_back(disk_.fibers_.now(), file_.bytes.size());
        disk_.has_filled_ |= fills;
        if (fills) throw SystemError("write", ENOSPC);
        if (crashes) throw Killed();
    }

    void sync() override {
        if (file_.synced == file_.bytes.size()) return;
        disk_.fibers_.sleep(kSyncTime);
        file_.synced = file_.bytes.size();
    }

private:
    LaggingDisk& disk_;
    Stored& file_;
};

std::optional<std::string_view> LaggingDisk::view(const std::string& path) {
    const auto found = files_.find(path);
    if (found == files_.end()) return {};
    const auto& file = found->second;
    if (settled_ || file.writer == nullptr || file.writer->host == fibers_.self().host) return file.bytes;
    const auto share = static_cast<double>((hash_of(fibers_.self().host) * (file.salt | 1)) >> 54) / 1024;
    // Most reads are nearly fresh, and a few as stale as can be.
    const auto seen_at = fibers_.now() - scenario_.terms.site.cache_time * (share < 0.7 ? share / 100 : share);
    const auto unseen = std::ranges::upper_bound(file.growth, seen_at, {}, &std::pair<Seconds, std::size_t>::first);
    if (unseen == file.growth.begin()) return {};
    return std::string_view(file.bytes).substr(0, std::prev(unseen)->second);
}

bool LaggingDisk::exists(const std::string& path) { return view(path).has_value(); }

std::optional<std::string> LaggingDisk::read(const std::string& path) {
    const auto bytes = view(path);
    return bytes ? std::optional<std::string>(*bytes) : std::nullopt;
}

std::string LaggingDisk::read_part(const std::string& path, std::uint64_t offset, std::size_t length) {
    const auto bytes = view(path).value_or("");
    return std::string(bytes.substr(std::min<std::size_t>(offset, bytes.size()), length));
}

void LaggingDisk::maybe_crash() {
    if (fibers_.self().may_crash && dice_.chance(scenario_.faults.crash_at_write)) throw Killed();
}

LaggingDisk::Stored& LaggingDisk::add(const std::string& path) {
    return files_[path] = {.growth = {{fibers_.now(), 0}}, .writer = &fibers_.self(), .salt = dice_.any()};
}

bool LaggingDisk::create_once(const std::string& path, std::string_view content) {
    fibers_.sleep(kSyncTime + kLinkTime * dice_.between(0, 2));
    maybe_crash();
    if (files_.contains(path)) return false;
    auto& file = add(path);
    file.bytes = content;
    file.growth[0].second = content.size();
    maybe_crash();
    return !dice_.chance(scenario_.faults.link_lies);
}

std::unique_ptr<AppendFile> LaggingDisk::create(const std::string& path) {
    maybe_crash();
    auto& file = add(path);
    appended_.emplace(file.writer, &file);
    return std::make_unique<Appender>(*this, file);
}

void LaggingDisk::give_up(const std::string& path, const std::string& new_name) {
    if (files_.erase(path) > 0) add(new_name);
}

void LaggingDisk::tear_tails_of(const Process& process) {
    const auto [first, last] = appended_.equal_range(&process);
    for (auto entry = first; entry != last; ++entry) {
        auto& file = *entry->second;
        file.bytes.resize(file.synced + dice_.below(file.bytes.size() - file.synced + 1));
    }
}

}  // namespace ferry::sim
