#include "util/process_tree.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "util/clock.hpp"
#include "util/platform.hpp"

namespace ferry {

std::vector<pid_t> tree_of(pid_t root, const Spared& spared) {
    std::vector<pid_t> tree{root};
    for (std::size_t next = 0; next < tree.size(); ++next) {
        for (const pid_t child : platform::children_of(tree[next])) {
            if (!spared(child)) tree.push_back(child);
        }
    }
    return tree;
}

void kill_descendants(const Spared& spared) {
    // A process stuck in the kernel, on a dead mount say, cannot be waited out.
    const Seconds deadline = real_clock().now() + 5;
    while (real_clock().now() < deadline) {
        while (waitpid(-1, nullptr, WNOHANG) > 0) {}
        const auto tree = tree_of(getpid(), spared);
        if (tree.size() == 1) return;
        for (std::size_t i = 1; i < tree.size(); ++i) kill(tree[i], SIGKILL);
        real_clock().sleep(0.002);
    }
}

}  // namespace ferry
