#include "usage/store.hpp"

#include "store/run_directory.hpp"
#include "util/error.hpp"
#include "util/stored_format.hpp"

namespace ferry {

void BlockBounds::add(const JobFigures& figures, const JobMark& mark) {
    ++jobs;
    if (figures.ended > 0) first_busy = std::min<std::int64_t>(first_busy, figures.began);
    ended.add(mark.ended);
    written.add(mark.ended_as_written);
}

void check_store(const Database& store) {
    if (store.number_from("PRAGMA application_id") != kUsageApplication)
        throw bad_input(store.name() + " is not one of ferry's usage stores", "--database with another file");
    check_format(static_cast<unsigned>(store.number_from("PRAGMA user_version")), kUsageFormat, store.name());
}

std::vector<Party> parties_in(const Database& store) {
    std::vector<Party> parties;
    for (auto row = store.prepare("SELECT cluster, user, unix_group, account, queue FROM ferry_parties ORDER BY id");
         row.next_row();) {
        parties.push_back({row.text(0), row.text(1), row.text(2), row.text(3), row.text(4)});
    }
    return parties;
}

std::vector<BlockBounds> blocks_in(const Database& store) {
    std::vector<BlockBounds> blocks;
    for (auto row = store.prepare("SELECT * FROM ferry_blocks ORDER BY id"); row.next_row();) {
        const auto extent = [&](int column) { return Extent{row.number(column), row.number(column + 1)}; };
        blocks.push_back({row.number(0), row.number(1), row.number(2), extent(3), extent(5), extent(7)});
    }
    return blocks;
}

}  // namespace ferry
