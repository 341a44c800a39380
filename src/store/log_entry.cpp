#include "store/log_entry.hpp"

#include <fmt/core.h>

#include "store/run_directory.hpp"
#include "util/hash.hpp"
#include "util/json_codec.hpp"
#include "util/stored_format.hpp"

namespace ferry {
namespace {

constexpr unsigned kFormat = 1;
constexpr std::string_view kMagic = "ferry-log";

struct Body {
    Events events;
    std::string nonce;
    void fields(auto& visit) { visit("events", events)("nonce", nonce); }
};

}  // namespace

std::string encode_entry(const Events& events, std::uint64_t nonce, const Ledger* before) {
    auto body = json::write(Body{events, to_hex(nonce)}) + "\n";
    if (before != nullptr) body += json::write(*before) + "\n";
    return fmt::format("{} {} {}\n{}", kMagic, kFormat, to_hex(hash_of(body)), body);
}

std::optional<LogEntry> decode_entry(std::string_view bytes, bool with_ledger, const std::string& name) {
    const auto header_end = bytes.find('\n');
    if (header_end == std::string_view::npos) return {};
    const auto header = split(bytes.substr(0, header_end), ' ');
    if (header.size() < 3 || header[0] != kMagic) return {};
    check_format(to_number<unsigned>(header[1]).value_or(0), kFormat, name);
    const auto body = bytes.substr(header_end + 1);
    if (header[2] != to_hex(hash_of(body))) return {};
    const auto lines = lines_of(body);
    LogEntry entry{.events = json::read<Body>(lines.empty() ? "" : lines[0], name).events};
    if (with_ledger && lines.size() > 1) entry.before = json::read<Ledger>(lines[1], name);
    return entry;
}

}  // namespace ferry
