#include "client/importing.hpp"

#include <poll.h>
#include <unistd.h>

#include <filesystem>

#include "util/signals.hpp"

namespace ferry {
namespace {

constexpr std::size_t kPortion = 256 * kKiB;

void stop_if_told() {
    if (stop_signal_is_pending()) throw Error(Blame::system, "the import was stopped, and the store is as it was");
}

void add_logs_in(const std::string& folder, Strings& files) {
    for (const auto& name : list_folder(folder)) {
        const auto path = join_path(folder, name);
        std::error_code ignored;
        if (std::filesystem::is_regular_file(path, ignored)) files.push_back(path);
        if (is_folder(path) && !std::filesystem::is_symlink(path, ignored)) add_logs_in(path, files);
    }
}

}  // namespace

Strings logs_among(const Strings& paths) {
    Strings files;
    for (const auto& path : paths) {
        if (path != "-" && access(path.c_str(), R_OK) != 0)
            throw bad_input(SystemError("read " + printable(path)).what(), "a file, a folder, or - for standard input");
        const auto before = files.size();
        path != "-" && is_folder(path) ? add_logs_in(path, files) : files.push_back(path);
        if (files.size() == before) throw bad_input(printable(path) + " holds no file", "a folder of accounting logs");
    }
    return files;
}

void import_file(Importer& importer, const std::string& path) {
    const auto name = path == "-" ? "standard input" : path;
    importer.begin(name);
    if (path != "-" && access(path.c_str(), R_OK) != 0)
        return importer.refuse(bad_input(printable(path) + ": you may not read it", "ask its owner for a copy"));
    const auto file = path == "-" ? File(dup(STDIN_FILENO), name) : File::open(path);
    std::string block(kPortion, '\0');
    for (;;) {
        std::array<pollfd, 2> watched{{{file.fd(), POLLIN, 0}, {signal_descriptor(), POLLIN, 0}}};
        poll(watched.data(), watched.size(), -1);
        stop_if_told();
        if (watched[0].revents == 0) continue;
        const auto count = read(file.fd(), block.data(), block.size());
        if (count < 0 && errno != EINTR && errno != EAGAIN) throw SystemError("read " + printable(name));
        if (count == 0 || (count > 0 && !importer.add({block.data(), static_cast<std::size_t>(count)}))) break;
    }
    stop_if_told();
}

Strings import_from_cluster(Importer& importer, Link& link, PullOrders orders) {
    orders.marks = importer.marks_of(link.cluster());
    auto pulled = link.ask(op::Accounting{link.setup(), std::move(orders)}, [&](const Notice& notice) {
        stop_if_told();
        const auto* portion = std::get_if<notice::Log>(&notice);
        if (portion == nullptr) return;
        if (!portion->name.empty()) importer.begin(portion->name);
        importer.add(portion->data.bytes);
    });
    stop_if_told();
    importer.finish();
    importer.set_marks(link.cluster(), pulled.marks);
    return std::move(pulled.notes);
}

}  // namespace ferry
