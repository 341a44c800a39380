#include "client/calls.hpp"

#include "util/clock.hpp"
#include "util/json_codec.hpp"
#include "util/signals.hpp"

namespace ferry {
namespace {

constexpr std::size_t kPieceSent = 8 * kMiB;
constexpr Seconds kEagerPace = 0.01;

struct Bookmark {
    static constexpr unsigned kFormat = 1;
    unsigned format = kFormat;
    ResultsCursor cursor;
    bool is_final = false;  // the run succeeded, and everything of it is here
    void fields(auto& visit) { visit("format", format)("cursor", cursor)("is_final", is_final); }
};

Bookmark read_bookmark(const std::string& path, const File& results) {
    const auto text = read_if_present(path);
    const auto mark = text ? json::read_stored<Bookmark>(*text, path) : Bookmark();
    const bool is_cut_short = mark.cursor.length > 0 && results.read_at(mark.cursor.length - 1, 1).empty();
    return is_cut_short ? Bookmark() : mark;
}

}  // namespace

void send_inputs(Link& link, const std::string& run_directory, const std::string& folder, Dialogue& dialogue) {
    for (const auto& name : list_folder(folder)) {
        const auto path = join_path(folder, name);
        if (!link.is_remote() && link_input(run_directory, name, path)) continue;
        const auto file = File::open(path);
        const auto size = look_at(folder, name).value_or(FileEntry()).size;
        for (std::uint64_t offset = 0; offset == 0 || offset < size; offset += kPieceSent) {
            if (offset > 0 && link.is_remote()) dialogue.show_transfer(offset, size);
            link.ask(op::PutInput{
                run_directory, name, offset, {file.read_at(offset, std::min<std::uint64_t>(kPieceSent, size))}});
        }
        if (size > kPieceSent && link.is_remote()) dialogue.end_transfer();
    }
}

Collection collect(Link& link, Registration& run, const CollectWish& wish, Dialogue& dialogue) {
    const RunNotes notes(run.number);
    Collection got{.path = link.is_remote() ? notes.results() : join_path(wish.folder, base_name(run.directory))};
    make_folders(parent_of(got.path));
    const auto lock = lock_on_this_host(got.path + ".lock");
    const auto file = File::open_to_change(got.path);
    auto mark = read_bookmark(got.path + ".json", file);
    if (const auto last = mark.is_final ? notes.last_status() : std::nullopt)
        return {*last, {}, got.path, mark.cursor.length};

    const auto before = mark.cursor.length;
    const auto until = real_clock().now() + wish.patience;
    const Listener keep = [&](const Notice& notice) {
        if (const auto* part = std::get_if<notice::Results>(&notice)) file.write_at(part->offset, part->data.bytes);
    };
    for (;; link.rest(wish.length && !link.is_remote() ? std::min(kEagerPace, got.status.pace) : got.status.pace)) {
        auto seen = link.ask(op::Results{ref_of(run), mark.cursor}, keep);
        mark.cursor = std::move(seen.cursor);
        got.status = as_seen(run, std::move(seen.status));
        got.failed = std::move(seen.failed);
        const bool has_news = wish.length && (mark.cursor.length > wish.length || got.failed.size() > wish.failed);
        if (got.status.over || has_news || real_clock().now() >= until || signal_is_pending(SIGINT)) break;
    }
    got.length = mark.cursor.length;
    // The copy of a run that is on this machine can be made again.
    if (link.is_remote() && got.length > before) file.sync();
    replace_file(got.path + ".json", json::write(mark), Durability::cached);
    const auto& tasks = got.status.tasks;
    const bool has_paused = got.length > before && tasks.waiting + tasks.running == 0;
    if (link.is_remote() && (got.status.over || has_paused))
        got.fetched = fetch_results(link, run, {}, false, dialogue);
    if (!got.status.over) return got;
    link.ask(op::NoteCollected{ref_of(run)});
    mark.is_final = link.is_remote() && got.status.state == State::done;
    if (mark.is_final) replace_file(got.path + ".json", json::write(mark));
    return got;
}

}  // namespace ferry
