#include "store/registry.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "store/run_directory.hpp"
#include "util/file.hpp"
#include "util/json_codec.hpp"

namespace ferry {

void Registry::add(Registration& run) const {
    make_folders(folder_);
    const auto numbers = newest_first();
    const auto text = json::write(run) + "\n";
    run.number = numbers.empty() ? 1 : numbers.front() + 1;
    while (!create_once(path_of(run.number), text) && read_if_present(path_of(run.number)) != text) ++run.number;
}

void Registry::update(const Registration& run) const { replace_file(path_of(run.number), json::write(run) + "\n"); }

// An empty file holds the highest number; the others need no marker.
void Registry::remove(std::uint32_t number) const {
    File::create(path_of(number));
    const auto numbers = newest_first();
    if (numbers.front() != number) take_back(number);
}

void Registry::take_back(std::uint32_t number) const { remove_tree(path_of(number)); }

std::optional<Registration> Registry::find(std::uint32_t number) const {
    const auto text = read_if_present(path_of(number));
    if (!text || text->empty()) return {};
    try {
        auto run = json::read_stored<Registration>(*text, path_of(number));
        run.number = number;
        return run;
    } catch (const LaterFormat&) {
        throw;
    } catch (const Error&) {
        throw Error(Blame::system,
                    fmt::format("the note of where run {} is cannot be read: {}", number, printable(path_of(number))),
                    fmt::format("ferry clean {} --force, which forgets it; or name another run by its number", number));
    }
}

std::optional<Registration> Registry::peek(std::uint32_t number) const {
    const auto text = read_if_present(path_of(number));
    try {
        auto run = json::read<Registration>(text.value_or(""), path_of(number));
        run.number = number;
        return run;
    } catch (const Error&) {
        return {};
    }
}

void Registry::require_readable_above(std::uint32_t number) const {
    for (const auto newer : newest_first()) {
        if (newer > number && !peek(newer)) static_cast<void>(find(newer));
    }
}

std::vector<std::uint32_t> Registry::newest_first() const {
    std::vector<std::uint32_t> numbers;
    for (const auto& name : list_folder(folder_)) {
        if (const auto number = to_number<std::uint32_t>(name)) numbers.push_back(*number);
    }
    std::ranges::sort(numbers, std::greater<>());
    return numbers;
}

}  // namespace ferry
