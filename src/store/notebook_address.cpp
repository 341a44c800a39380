#include "store/notebook_address.hpp"

#include "store/run_directory.hpp"
#include "util/file.hpp"
#include "util/json_codec.hpp"

namespace ferry {

void publish_address(const std::string& run_directory, const NotebookAddress& address) {
    replace_file(notebook_folder(run_directory) + "/address.json", json::write(address));
}

std::optional<NotebookAddress> read_address(const std::string& run_directory) {
    const auto path = notebook_folder(run_directory) + "/address.json";
    // Asking for a name that is not there yet would have a network file system remember that.
    if (std::ranges::count(list_folder(parent_of(path)), base_name(path)) == 0) return {};
    return json::read_stored<NotebookAddress>(read_file(path), path);
}

}  // namespace ferry
