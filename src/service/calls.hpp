// Runs whose tasks are calls from the R package: their inputs on the way in, and their results on the way out.
#pragma once

#include "service/watch.hpp"

namespace ferry {

// How far a collector has come. It travels, as LogCursor does.
struct ResultsCursor {
    struct Place {
        EntryNumber worker = 0;
        std::uint64_t offset = 0;
        void fields(auto& visit) { visit("worker", worker)("offset", offset); }
    };
    std::vector<Place> places;
    RangeSet heard;            // tasks of which an attempt has been given whole
    std::uint64_t length = 0;  // of all that has been given, which begins with the run's receipt
    void fields(auto& visit) { visit("places", places)("heard", heard)("length", length); }
};

// Before the run exists, its inputs wait beside its folder. Safe to repeat.
void put_input(const std::string& run_directory, const std::string& name, std::uint64_t offset, std::string_view bytes);
// On this machine, without copying. False if that cannot be done.
bool link_input(const std::string& run_directory, const std::string& name, const std::string& source);
void move_inputs_in(const std::string& run_directory);
// Does nothing if the run takes no more.
void add_tasks(RunHandle& run, const event::Add& add);

// Gives what is new, each part with its place in the whole. What lies beyond the cursor's length counts for nothing.
void give_results(Watch& watch, ResultsCursor& cursor, const std::function<void(std::uint64_t, std::string)>& visit);
// Frees the inputs, if no task can need them again.
void note_collected(const RunHandle& run);
bool has_uncollected_results(const RunHandle& run);

}  // namespace ferry
