// The sheets of an .xlsx file, as rows of text.
#pragma once

#include <map>

#include "util/cell_format.hpp"
#include "util/csv.hpp"
#include "util/xml_stream.hpp"
#include "util/zip.hpp"

namespace ferry {

struct Sheet {
    std::string name;
    std::string member;
    bool is_hidden = false;
};

// What a row's cells do not show. Each is the last row that has it, or 0.
struct SheetOddities {
    std::size_t hidden = 0;
    std::size_t merged = 0;
    std::size_t uncalculated = 0;
};

class Workbook {
public:
    // `bytes` outlive it. `name` is for messages.
    Workbook(std::string_view bytes, const std::string& name);

    [[nodiscard]] const std::vector<Sheet>& sheets() const { return sheets_; }
    // Gives the rows that hold anything, each up to its last value, for as long as `take` returns true.
    SheetOddities read(const Sheet& sheet, const std::function<bool(TableRow&)>& take);

private:
    void read_part(const std::string& member, Bytes limit, XmlStream::Open open, XmlStream::Close close = {},
                   const bool* is_done = nullptr);
    void read_strings(const std::string& member);
    void read_formats(const std::string& member);
    [[nodiscard]] std::string text_of(std::string_view type, std::size_t style, std::string value) const;

    std::string name_;
    ZipArchive archive_;
    std::vector<Sheet> sheets_;
    std::string strings_;
    std::vector<std::size_t> string_starts_{0};
    std::vector<CellFormat> formats_;
    bool counts_from_1904_ = false;
};

}  // namespace ferry
