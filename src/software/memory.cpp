#include "software/memory.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>

#include "util/clock.hpp"
#include "util/error.hpp"
#include "util/file.hpp"
#include "util/hash.hpp"

namespace ferry {
namespace {

constexpr Seconds kForgetAfter = 30 * kDay;
constexpr Seconds kClockGrain = 0.02;

std::string heading_for(const Records& answer) {
    std::string stamps;
    for (const auto& path : answer.values("file")) {
        struct stat about{};
        stat(path.c_str(), &about);
        stamps +=
            fmt::format("{} {} {} {}\n", about.st_ino, about.st_size, about.st_ctim.tv_sec, about.st_ctim.tv_nsec);
    }
    return "ferry-memory 1 " + to_hex(hash_of(stamps + answer.text())) + "\n";
}

}  // namespace

std::string Memory::path_of(const Strings& key) const { return join_path(folder_, to_hex(hash_of(shell_line(key)))); }

std::optional<Records> Memory::recall(const Strings& key, Seconds oldest) const {
    const auto path = path_of(key);
    if (age_of(path) > oldest) return {};
    const auto text = read_if_present(path).value_or("");
    auto answer = Records::parse(text);
    if (!text.starts_with(heading_for(answer))) return {};
    return answer;
}

void Memory::keep(const Strings& key, const Records& answer) const {
    try {
        make_folders(folder_);
        for (const auto& name : random_number() % 32 == 0 ? list_folder(folder_) : Strings()) {
            if (age_of(join_path(folder_, name)) > kForgetAfter) remove_tree(join_path(folder_, name));
        }
        replace_file(path_of(key), heading_for(answer) + answer.text(Records::kMark), Durability::cached);
    } catch (const SystemError&) {  // NOLINT(bugprone-empty-catch): it is found again next time
    }
}

Records Memory::recall_or(const Strings& key, Seconds oldest, const std::function<Records()>& find) const {
    if (auto known = recall(key, oldest)) return std::move(*known);
    const auto began = real_clock().now();
    auto answer = find();
    const auto changed_meanwhile = [&](const std::string& path) {
        return age_of(path) < real_clock().now() - began + kClockGrain;
    };
    if (!answer.empty() && std::ranges::none_of(answer.values("file"), changed_meanwhile)) keep(key, answer);
    return answer;
}

}  // namespace ferry
