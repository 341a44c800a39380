#include "fuzz/targets.hpp"

#include <fmt/core.h>
#include <sys/mman.h>
#include <zlib.h>

#include <cstdlib>

#include "files/patterns.hpp"
#include "model/command_template.hpp"
#include "model/tables.hpp"
#include "service/wire.hpp"
#include "store/journal.hpp"
#include "store/log_entry.hpp"
#include "store/results_file.hpp"
#include "util/error.hpp"
#include "util/file.hpp"
#include "util/hash.hpp"

namespace ferry::fuzz {
namespace {

// Raw, and again under a good checksum, since chance would never get past that.
bool journal(std::string_view bytes) {
    auto sealed = static_cast<char>(std::min<std::size_t>(bytes.size(), 255)) + std::string(bytes.substr(0, 255));
    const auto checksum = static_cast<std::uint32_t>(hash_of(sealed));
    sealed.append(reinterpret_cast<const char*>(&checksum), sizeof checksum);
    bool any = false;
    for (auto rest : {bytes, std::string_view(sealed)}) {
        while (const auto record = decode_record(rest)) {
            std::string again;
            encode_record(*record, again);
            std::string_view view = again;
            require(decode_record(view) == record && view.empty());
            any = true;
        }
    }
    return any;
}

Strings journal_samples() {
    std::string bytes;
    const Attempt attempt{7, 3, 1, 900};
    for (const auto& record :
         std::initializer_list<Record>{attempt, Pulse{kGiB}, Result{attempt, Outcome::exit, 1, 0, 2.5}}) {
        encode_record(record, bytes);
    }
    return {bytes, bytes.substr(1, 5)};
}

File file_holding(std::string_view bytes) {
    File file(memfd_create("fuzz", MFD_CLOEXEC));
    file.write(bytes);
    return file;
}

std::string results_of(std::string_view bytes) {
    struct Text : AppendFile {
        std::string* text = nullptr;
        void append(std::string_view more) override { text->append(more); }
        void sync() override {}
    };
    std::string written;
    auto file = std::make_unique<Text>();
    file->text = &written;
    ResultsWriter writer(std::move(file));
    const auto source = file_holding(bytes);
    writer.add(7, source, 0, bytes.size() / 2, false);
    writer.add(7, source, bytes.size() / 2, bytes.size(), true);
    return written;
}

std::string whole_blocks_of(std::string_view bytes) {
    const auto file = file_holding(bytes);
    std::string whole;
    std::string pieces;
    const auto keep = [&](std::uint64_t, const std::string& piece) { pieces += piece; };
    for (auto block = read_block(file, 0, keep); block; block = read_block(file, block->next, keep)) {
        require(block->size == pieces.size() && block->next <= bytes.size());
        whole += std::exchange(pieces, {});
    }
    return whole;
}

// As a results file, and as what one holds: a torn file gives only its whole blocks.
bool results(std::string_view bytes) {
    const auto written = results_of(bytes);
    require(whole_blocks_of(written) == bytes);
    require(whole_blocks_of(written.substr(0, written.size() - 1)) == bytes.substr(0, bytes.size() / 2));
    std::string blocks;
    accepted([&] { blocks = whole_blocks_of(bytes); });
    return !blocks.empty();
}

// One entry's body a line.
bool claim_log(std::string_view bytes) {
    accepted([&] { decode_entry(bytes, true, "raw"); });
    return accepted([&] {
        Ledger ledger;
        auto lines = lines_of(bytes);
        lines.resize(std::min<std::size_t>(lines.size(), 12));
        for (const auto line : lines) {
            const auto entry =
                decode_entry(fmt::format("ferry-log 1 {}\n{}", to_hex(hash_of(line)), line), true, "sealed");
            require(entry.has_value());
            ledger.apply(entry.value_or(LogEntry()).events);
            if (ledger.seats.size() > 200) return;
        }
        const auto snapshot = encode_entry({}, 0, &ledger);
        const auto back = decode_entry(snapshot, true, "snapshot").value_or(LogEntry()).before.value_or(Ledger());
        require(encode_entry({}, 0, &back) == snapshot);
        static_cast<void>(state_of(ledger));
    });
}

Strings claim_log_samples() {
    Report report{.done = RangeSet(1, 2), .faulted = RangeSet(3, 3), .running = {{4, 3, 1, 0}}};
    report.failed.add({.attempts = 1}, RangeSet(3, 3));
    const std::vector<Events> log{{event::Begin{.terms = {.mail_on = {MailEvent::end}}, .tasks = 9}},
                                  {event::Intent{.count = 2}},
                                  {event::Found{{1, 1}, {"5_1", "5_2"}}, event::Unsure{1, "?"}},
                                  {event::Join{{1, 1}, "5_1", "a", 1}, event::Take{3, RangeSet(1, 5)}},
                                  {event::Settle{3, report}, event::Raise{true}, event::Avoid{"a"}, event::Overdue{3}},
                                  {event::Join{{1, 1}, "5_1", "b", 1}, event::Missed{{1, 2}, {"b"}}, event::Pardon{}},
                                  {event::Withdraw{{1, 2}}, event::Leave{{1, 1}}, event::Refused{1}},
                                  {event::Add{11, true}},
                                  {event::Stop{}, event::Mailed{}, event::End{}, event::Close{}}};
    std::string bodies;
    for (const auto& events : log) {
        const auto entry = encode_entry(events, 0, nullptr);
        bodies += entry.substr(entry.find('\n') + 1);
    }
    return {bodies};
}

bool range(std::string_view bytes) {
    const auto set = RangeSet::parse(bytes);
    if (set) require(RangeSet::parse(set->text()) == set && (*set - *set).empty() && *set + *set == *set);
    std::optional<Axis> axis;
    accepted([&] { axis = parse_number_range(bytes); });
    if (axis && axis->numbers) {
        require(axis->size >= 1 && axis->size <= kMaxTasks);
        const auto last = number_at(*axis->numbers, axis->size - 1);
        require(to_number<double>(last).has_value());
    }
    return set || axis;
}

// What is printed reads back, near enough. Only at the very largest may rounding take it out of bounds.
bool units(std::string_view bytes) {
    Bytes size = 0;
    Seconds span = 0;
    const bool is_size = accepted([&] { size = parse_size(bytes); });
    const bool is_span = accepted([&] { span = parse_span(bytes); });
    if (size < 100'000 * kGiB) {
        require(std::abs(static_cast<double>(parse_size(format_size(size))) - size) <= 0.1 * size + 128);
    }
    require(span >= 0 && (span > 3000 * kDay || std::abs(parse_span(format_span(span)) - span) <= 0.5 * span + 0.001));
    return is_size || is_span;
}

bool table(std::string_view bytes) {
    const auto expands = [&](auto add) {
        return accepted([&] {
            Sweep sweep;
            add(sweep, {std::string(bytes), "a file"});
            const Spec spec{
                .words = {"x", std::string(bytes.substr(0, 12))}, .axes = sweep.axes, .tasks = sweep.checked_size()};
            Parameters parameters(sweep.axes,
                                  [&](auto offset, auto length) { return sweep.rows.substr(offset, length); });
            require(spec.tasks >= 1 && !CommandTemplate(spec).fill(spec.tasks, parameters.of(spec.tasks)).empty());
        });
    };
    const bool is_commands = expands(add_commands);
    return expands([](Sweep& sweep, const SavedFile& file) { add_table(sweep, file); }) || is_commands;
}

// Unpacked, so that a change to the bytes reaches the reader of sheets. The sheet is also its styles and strings.
std::string workbook_around(std::string_view sheet) {
    const std::pair<std::string, std::string_view> members[] = {
        {"xl/workbook.xml", R"(<w><sheet name="a" id="1"/></w>)"},
        {"xl/_rels/workbook.xml.rels",
         R"(<r><r Id="1" Target="s"/><r Type="styles" Target="s"/><r Type="sharedStrings" Target="s"/></r>)"},
        {"xl/s", sheet}};
    const auto little = [](std::size_t number, std::size_t width) {
        std::string bytes;
        for (; bytes.size() < width; number >>= 8U) bytes += static_cast<char>(number);
        return bytes;
    };
    std::string archive;
    std::string index;
    for (const auto& [name, content] : members) {
        const auto sum = crc32(0, reinterpret_cast<const Bytef*>(content.data()), content.size());
        const auto facts = little(20, 10) + little(sum, 4) + little(content.size(), 4) + little(content.size(), 4) +
                           little(name.size(), 4);
        index.append("PK\1\2").append(little(20, 2)).append(facts).append(10, '\0');
        index.append(little(archive.size(), 4)).append(name);
        archive.append("PK\3\4").append(facts).append(name).append(content);
    }
    return archive + index + "PK\5\6" + little(0, 4) + little(3, 2) + little(3, 2) + little(index.size(), 4) +
           little(archive.size(), 4) + little(0, 2);
}

bool sheet(std::string_view bytes) { return table(workbook_around(bytes)); }

Strings sheet_samples() {
    return {
        R"(<x><si><t>a_x0041_</t></si><numFmt numFmtId="9" formatCode="&quot;s&quot;00"/><cellXfs><xf numFmtId="9"/>)"
        R"(<xf numFmtId="14"/></cellXfs><row r="1"><c r="B1" t="s"><v>0</v></c></row><row><c r="B2" s="1"><f/>)"
        R"(<v>45352.5</v></c></row><row hidden="1"><c/><c><v>7</v></c></row><mergeCell ref="A1:B1"/></x>)"};
}

bool file_list(std::string_view bytes) {
    return accepted([&] {
        const auto files = decode_files(bytes, "a list");
        for (const auto& file : files) require(path_below(tidy_path("/root/" + file.path), "/root") == file.path);
        require(encode_files(decode_files(encode_files(files), "again")) == encode_files(files));
    });
}

Strings file_list_samples() {
    return {encode_files({{.path = "a", .kind = FileKind::folder},
                          {.path = "a/..b", .mode = 0644, .size = 9, .modified = 5, .stamp = 7},
                          {.path = "c", .kind = FileKind::link, .target = "../x"}})};
}

// A path, then a pattern a line.
bool patterns(std::string_view bytes) {
    const auto lines = lines_of(bytes);
    PathPatterns all;
    for (std::size_t i = 1; i < lines.size(); ++i) all.add(lines[i]);
    const auto path = lines.empty() ? "" : lines[0].substr(0, 500);
    if (all.covers(path, true)) require(all.may_fit_below(path));
    return all.covers(path, false);
}

bool wire(std::string_view bytes) {
    const auto read = [&](std::size_t length) {
        if (length > bytes.size()) throw Error(Blame::cluster, "cut short");
        return std::string(std::exchange(bytes, bytes.substr(length)).substr(0, length));
    };
    return accepted([&] { read_answer(read); });
}

Strings wire_samples() {
    return {frame_of(Answer{.notice = notice::Output{3, Stream::errors, {"\xff"}}}),
            frame_of(Answer{.reply = reply::Progress{{.id = 7, .name = "climate"}}})};
}

constexpr Target kTargets[] = {
    {"journal", journal, journal_samples},
    {"results", results, [] { return Strings{results_of("some values")}; }},
    {"claim_log", claim_log, claim_log_samples},
    {"range", range, [] { return Strings{"1-5,7,9-4000000000", "1980..2017", "-0.5..02.50:0.25"}; }},
    {"units", units, [] { return Strings{"1.5GiB", "500M", "1h30m", "1-12:00:00", "250ms"}; }},
    {"table", table,
     [] {
         return Strings{"{a},b\n1,\"x\"\"\n\"\n", "\xef\xbb\xbfsep=;\r\na;b\r\n1;2\r\n", "1 echo\n2 ls\n",
                        "A b c\n\n\"a\" \"b\"\n\"1\" 1.234 \"0,5\"\n", workbook_around(sheet_samples()[0])};
     }},
    {"sheet", sheet, sheet_samples},
    {"file_list", file_list, file_list_samples},
    {"patterns", patterns, [] { return Strings{"a/b/c.csv\n# x\n/a/**/[b-d].c?v\n!d/\n"}; }},
    {"wire", wire, wire_samples},
};

}  // namespace

std::span<const Target> targets() {
    static const auto all = [] {
        std::vector<Target> found(std::begin(kTargets), std::end(kTargets));
        for (const auto& more : {scheduler_targets(), usage_targets()})
            found.insert(found.end(), more.begin(), more.end());
        return found;
    }();
    return all;
}

}  // namespace ferry::fuzz
