#include "client/history.hpp"

#include "service/places.hpp"
#include "util/hash.hpp"
#include "util/json_codec.hpp"

namespace ferry {
namespace {

struct Entry {
    static constexpr unsigned kFormat = 1;
    unsigned format = kFormat;
    Precedent precedent;
    void fields(auto& visit) { visit("format", format)("precedent", precedent); }
};

std::string path_of(const std::string& key) { return state_folder() + "/history/" + key; }

std::optional<Entry> read_entry(const std::string& key) {
    try {
        const auto text = read_if_present(path_of(key));
        return text ? std::optional(json::read_stored<Entry>(*text, path_of(key))) : std::nullopt;
    } catch (const LaterFormat&) {
        return Entry{.format = Entry::kFormat + 1};
    } catch (const Error&) {
        return {};
    }
}

}  // namespace

std::string history_key(const Wish& wish) {
    if (wish.calls || wish.session) return {};
    Strings parts{current_folder(), wish.in.value_or("")};
    append(parts, wish.words);
    for (const auto& source : wish.sources) {
        if (source.kind != Source::Kind::commands) continue;
        if (source.text == "-") return {};
        parts.push_back(source.text);
    }
    return to_hex(hash_of(shell_line(parts)));
}

std::optional<Precedent> recall(const std::string& key) {
    const auto entry = key.empty() ? std::nullopt : read_entry(key);
    return entry && entry->format <= Entry::kFormat ? std::optional(entry->precedent) : std::nullopt;
}

void keep_in_history(const std::string& key, const Precedent& precedent) {
    if (key.empty()) return;
    if (const auto old = read_entry(key); old && (old->format > Entry::kFormat || old->precedent.at >= precedent.at))
        return;
    try {
        make_folders(parent_of(path_of(key)));
        replace_file(path_of(key), json::write(Entry{.precedent = precedent}) + "\n", Durability::cached);
    } catch (const SystemError&) {  // NOLINT(bugprone-empty-catch): see the header
    }
}

}  // namespace ferry
