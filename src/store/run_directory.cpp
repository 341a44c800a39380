#include "store/run_directory.hpp"

#include <fmt/core.h>

#include "util/file.hpp"
#include "util/hash.hpp"
#include "util/json_codec.hpp"

namespace ferry {
namespace {

constexpr Bytes kSpareSize = 256 * kKiB;

}  // namespace

std::string RunDirectory::journal(EntryNumber worker) const {
    return fmt::format("{}/workers/{}.journal", path_, worker);
}

std::string RunDirectory::output(EntryNumber worker) const {
    return fmt::format("{}/workers/{}.output", path_, worker);
}

std::string RunDirectory::results(EntryNumber worker) const {
    return fmt::format("{}/workers/{}.results", path_, worker);
}

std::optional<Spec> RunDirectory::read_spec() const {
    const auto name = path_ + "/spec.json";
    const auto text = disk_->read(name);
    if (!text) return {};
    return json::read_stored<Spec>(*text, name);
}

Parameters RunDirectory::parameters(const Spec& spec) const {
    return {spec.axes,
            [disk = disk_, rows = path_ + "/rows"](std::uint64_t offset, std::size_t length) {
                return disk->read_part(rows, offset, length);
            },
            spec.trial.value_or(Trial()).samples};
}

void RunDirectory::create(const Spec& spec, const std::string& rows) const {
    for (const auto* folder : {"/log", "/workers", "/jobs"}) make_folders(path_ + folder);
    if (!rows.empty()) replace_file(path_ + "/rows", rows);
    renew_spare();
    replace_file(path_ + "/spec.json", json::write(spec) + "\n");
}

void RunDirectory::renew_spare() const {
    // Noise, since a file system that compresses would keep nothing in reserve for zeros.
    std::string noise;
    for (auto word = random_number(); noise.size() < kSpareSize; word = hash_of(noise.substr(noise.size() - 8))) {
        noise.append(reinterpret_cast<const char*>(&word), sizeof word);
    }
    replace_file(path_ + "/spare", noise, Durability::cached);
    remove_tree(path_ + "/full");
}

std::string RunDirectory::read_rows() const { return read_if_present(path_ + "/rows").value_or(""); }

std::string RunDirectory::save_environment(const Environment& environment) const {
    auto name = "environment-" + to_hex(random_number());
    replace_file(path_ + "/" + name, join(to_assignments(environment), std::string_view("\0", 1)));
    return name;
}

Environment RunDirectory::read_environment(const std::string& name) const {
    const auto bytes = read_file(path_ + "/" + name);
    const auto assignments = split(bytes, '\0');
    return to_environment(Strings(assignments.begin(), assignments.end()));
}

void RunDirectory::add_dependant(const std::string& uid, const std::string& folder) const {
    make_folders(path_ + "/dependants");
    replace_file(path_ + "/dependants/" + uid, folder);
}

Strings RunDirectory::dependants() const {
    Strings folders;
    for (const auto& uid : list_folder(path_ + "/dependants")) {
        if (auto folder = read_if_present(path_ + "/dependants/" + uid)) folders.push_back(std::move(*folder));
    }
    return folders;
}

}  // namespace ferry
