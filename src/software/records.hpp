// What ferry and its R programs tell each other, as r/records.R describes it.
#pragma once

#include "util/text.hpp"

namespace ferry {

struct Fields {
    Strings values;
    // Empty past the end, so that a short record is no fault.
    const std::string& operator[](std::size_t index) const;
    [[nodiscard]] Strings from(std::size_t index) const;
};

class Records {
public:
    static constexpr std::string_view kMark = "@ferry\t";

    // Takes the marked lines of a program's output.
    static Records parse(std::string_view output);

    void add(std::string kind, Strings fields = {});
    void add(const Records& more);
    [[nodiscard]] std::vector<Fields> all(std::string_view kind) const;
    // The first field of each.
    [[nodiscard]] Strings values(std::string_view kind) const;
    // Of the first. Empty if there is none.
    [[nodiscard]] std::string value(std::string_view kind) const;
    [[nodiscard]] bool has(std::string_view kind) const;
    [[nodiscard]] bool empty() const { return rows_.empty(); }
    [[nodiscard]] std::string text(std::string_view mark = "") const;

    void fields(auto& visit) { visit("rows", rows_); }

private:
    std::vector<Strings> rows_;
};

}  // namespace ferry
