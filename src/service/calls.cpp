#include "service/calls.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include "store/results_file.hpp"

namespace ferry {
namespace {

constexpr const char* kReceipt = "receipt";

// What a killed command left there goes with old downloads.
std::string waiting_room(const std::string& run_directory) {
    return parent_of(run_directory) + "/downloads/" + base_name(run_directory);
}

std::string input_path(const std::string& run_directory, const std::string& name) {
    if (name.empty() || name.starts_with('.') || contains(name, "/"))
        throw bad_input(in_quotes(name) + " cannot name an input", "a plain name");
    const auto folder = is_folder(run_directory) ? calls_folder(run_directory) : waiting_room(run_directory);
    make_folders(folder);
    return join_path(folder, name);
}

std::string collected_mark(const RunHandle& run) { return run.directory.path() + "/collected"; }

void read_worker(const RunHandle& run, EntryNumber worker, ResultsCursor& cursor,
                 const std::function<void(std::uint64_t, std::string)>& visit) {
    const auto file = File::open_if_present(run.directory.results(worker));
    if (!file) return;
    auto place = std::ranges::find(cursor.places, worker, &ResultsCursor::Place::worker);
    if (place == cursor.places.end()) place = cursor.places.insert(place, {worker});
    const auto give = [&](std::uint64_t at, std::string bytes) { visit(cursor.length + at, std::move(bytes)); };
    while (const auto block = read_block(*file, place->offset, give)) {
        place->offset = block->next;
        cursor.length += block->size;
        if (block->ends_attempt) cursor.heard.insert(block->task);
    }
}

}  // namespace

void put_input(const std::string& run_directory, const std::string& name, std::uint64_t offset,
               std::string_view bytes) {
    const auto file = File::open_to_change(input_path(run_directory, name));
    file.resize(offset);
    file.write_at(offset, bytes);
}

bool link_input(const std::string& run_directory, const std::string& name, const std::string& source) {
    return link(source.c_str(), input_path(run_directory, name).c_str()) == 0;
}

void move_inputs_in(const std::string& run_directory) {
    if (rename(waiting_room(run_directory).c_str(), calls_folder(run_directory).c_str()) != 0)
        throw SystemError("move the inputs to " + run_directory);
}

void add_tasks(RunHandle& run, const event::Add& add) {
    run.log.transact([&](const Ledger& ledger) {
        return ledger.accepts_tasks() && (add.last > ledger.tasks || add.is_final) ? Events{add} : Events();
    });
    const auto done = run.ledger().done();
    const auto folder = calls_folder(run.directory.path());
    for (const auto& name : list_folder(folder)) {
        if (done.contains(to_number<TaskId>(name).value_or(0))) remove_tree(join_path(folder, name));
    }
}

void give_results(Watch& watch, ResultsCursor& cursor, const std::function<void(std::uint64_t, std::string)>& visit) {
    const auto& run = watch.run();
    const auto& ledger = run.ledger();
    if (!run.spec.calls) {
        throw bad_input(fmt::format("run {} was not started by the R package's functions", run.spec.number),
                        fmt::format("ferry logs {}", run.spec.number));
    }
    if (cursor.length == 0) {
        auto receipt = read_file(join_path(calls_folder(run.directory.path()), kReceipt));
        cursor.length = receipt.size();
        visit(0, std::move(receipt));
    }
    const auto states = watch.task_states();
    const auto is_behind = [&] { return !(states.done + states.failed - cursor.heard).empty(); };
    for (const auto& seat : ledger.seats) {
        if (ledger.is_working(seat)) read_worker(run, seat.worker, cursor, visit);
    }
    // The file system may be behind the journals, and the last look must not be.
    const auto deadline = run.clock->now() + (watch.is_over() ? ledger.site().cache_time : 0);
    for (bool is_due = watch.is_over() || is_behind(); is_due;) {
        for (const auto& past : ledger.past) {
            if (past.role == Role::worker && past.worker != 0) read_worker(run, past.worker, cursor, visit);
        }
        is_due = is_behind() && run.clock->now() < deadline;
        if (is_due) run.clock->sleep(0.5);
    }
}

void note_collected(const RunHandle& run) {
    replace_file(collected_mark(run), std::to_string(run.ledger().length), Durability::cached);
    const auto folder = calls_folder(run.directory.path());
    for (const auto& name : run.ledger().succeeded() ? list_folder(folder) : Strings()) {
        if (name != kReceipt) remove_tree(join_path(folder, name));
    }
}

bool has_uncollected_results(const RunHandle& run) {
    const auto& ledger = run.ledger();
    return run.spec.calls && ledger.terms().linger == 0 && ledger.done_count() > 0 &&
           read_if_present(collected_mark(run)) != std::to_string(ledger.length);
}

}  // namespace ferry
