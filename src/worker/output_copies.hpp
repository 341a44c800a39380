// The files in which a job script asked for its output, beside the run's own record of it.
#pragma once

#include "scheduler/scripts/surroundings.hpp"
#include "store/output_file.hpp"
#include "util/file.hpp"

namespace ferry {

class OutputCopies {
public:
    OutputCopies() = default;
    // Makes their folders too. Throws SystemError.
    explicit OutputCopies(const ScriptSurroundings::Files& files);

    // Gives a complaint the first time that a file takes no more.
    std::optional<std::string> add(Stream stream, std::string_view bytes);

private:
    std::array<File, 2> files_;
};

}  // namespace ferry
