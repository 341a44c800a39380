// Adds to a draft of the store the jobs that it lacks.
#pragma once

#include "usage/batches.hpp"

namespace ferry {

class StoreWriter {
public:
    explicit StoreWriter(const Database& store);

    struct Intake {
        std::uint64_t added = 0;
        std::uint64_t completed = 0;  // known jobs whose record told more
    };
    Intake add(JobBatch& batch);
    void finish(const std::deque<Party>& parties) const;

private:
    struct Block {
        BlockBounds bounds;
        std::uint64_t dump = 0;  // that `met` is about
        std::vector<bool> met;   // a stored job stands for only one of a dump's
        std::int64_t unmet = 0;
        std::vector<bool> replaced;
    };

    std::uint64_t drop_known(JobBatch& batch);
    void insert_rows(const JobBatch& batch);

    const Database& store_;
    Statement insert_one_;
    Statement insert_many_;
    std::vector<Block> blocks_;
    std::vector<JobMark> stored_marks_;
    std::size_t last_met_ = 0;
    std::uint32_t last_row_;
};

// Gives how many jobs it had.
std::uint64_t remove_cluster(const Database& store, const std::string& cluster);

}  // namespace ferry
