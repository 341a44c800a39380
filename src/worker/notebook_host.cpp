#include "worker/notebook_host.hpp"

#include <fmt/core.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "store/notebook_address.hpp"
#include "store/run_directory.hpp"
#include "util/clock.hpp"
#include "util/file.hpp"
#include "util/platform.hpp"
#include "util/ports.hpp"
#include "util/process.hpp"

namespace ferry {
namespace {

constexpr std::size_t kSecretBytes = 24;

std::string new_secret() {
    std::string secret;
    for (const unsigned char byte : File::open("/dev/urandom").read_at(0, kSecretBytes))
        secret += fmt::format("{:02x}", byte);
    return secret;
}

}  // namespace

int host_notebook(const std::string& directory, const Strings& words) {
    const bool is_alone = RunDirectory(real_disk(), directory).read_spec().value_or(Spec()).scheduler == "local";
    const NotebookAddress address{
        .kind = words.back(),
        .host = is_alone ? "127.0.0.1" : platform::host_name(),
        .port = free_port(),
        .secret = new_secret(),
        .user = std::string(trim(run_command({.words = {"id", "-un"}, .environment = current_environment()}).output))};
    make_folders(notebook_folder(directory));
    auto environment = current_environment();
    environment["FERRY_NOTEBOOK_HOST"] = is_alone ? address.host : "0.0.0.0";
    environment["FERRY_NOTEBOOK_PORT"] = std::to_string(address.port);
    environment["FERRY_NOTEBOOK_SECRET"] = address.secret;
    environment["FERRY_NOTEBOOK_FOLDER"] = notebook_folder(directory);
    const pid_t server = spawn_words(
        words, environment, {.output = STDOUT_FILENO, .errors = STDERR_FILENO, .parent_death_signal = SIGTERM});
    // Somebody else may have taken the port meanwhile, and must not be sent the secret.
    for (int status = 0; !platform::is_own_listener(address.port); real_clock().sleep(0.1)) {
        if (waitpid(server, &status, WNOHANG) == server) return std::max(shell_status(status), 1);
    }
    publish_address(directory, address);
    return wait_for(server);
}

}  // namespace ferry
