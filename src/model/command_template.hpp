// A task's command line, with {NAME} and {task} filled in. A value is never read as more than text.
#pragma once

#include "model/spec.hpp"

namespace ferry {

class CommandTemplate {
public:
    // Throws for a near miss of a parameter's name.
    explicit CommandTemplate(const Spec& spec);
    // `values` are in the order of the spec's parameters.
    [[nodiscard]] Strings fill(TaskId task, const Strings& values) const;

private:
    enum class Kind : std::uint8_t { text, value, task };
    struct Piece {
        Kind kind = Kind::text;
        std::string text;
        std::size_t value = 0;
    };
    using Word = std::vector<Piece>;
    static Word parse(std::string_view word, const Strings& names);

    std::vector<Word> words_;
};

}  // namespace ferry
