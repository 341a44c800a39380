#include "util/pseudo_terminal.hpp"

#include <poll.h>
#include <unistd.h>
#if __has_include(<pty.h>)
#include <pty.h>
#else
#include <util.h>
#endif

#include <array>

#include "util/error.hpp"
#include "util/file.hpp"
#include "util/process.hpp"

namespace ferry {
namespace {

void pass_on(std::string_view line, std::string_view own_words) {
    auto text = std::string(line);
    while (text.ends_with("\r\n")) text.erase(text.size() - 2, 1);
    write_all(text.starts_with(own_words) ? STDERR_FILENO : STDOUT_FILENO, text, "the job's output");
}

}  // namespace

int run_on_pseudo_terminal(const Strings& words, const Environment& environment, std::string_view own_words) {
    int fd = -1;
    const pid_t child = forkpty(&fd, nullptr, nullptr, nullptr);
    if (child < 0) throw SystemError("open a terminal");
    if (child == 0) return become(words, environment);
    const File terminal(fd);
    File input(dup(STDIN_FILENO));
    std::string received;
    // The program empties its input when it sets the terminal up, so nothing is typed before it has said more.
    for (bool is_ready = false;;) {
        std::array<pollfd, 2> ready{{{terminal.fd(), POLLIN, 0}, {is_ready ? input.fd() : -1, POLLIN, 0}}};
        if (poll(ready.data(), ready.size(), -1) < 0) continue;
        if (ready[0].revents != 0 && !read_some(terminal, received)) break;
        for (std::size_t end = 0; (end = received.find('\n')) != std::string::npos; received.erase(0, end + 1)) {
            const auto line = std::string_view(received).substr(0, end + 1);
            is_ready |= !line.starts_with(own_words) && !trim(line).empty();
            if (is_ready || line.starts_with(own_words)) pass_on(line, own_words);
        }
        if (ready[1].revents == 0) continue;
        std::string typed;
        if (!read_some(input, typed)) input.close();
        terminal.write(input.is_open() ? typed : "\x04");
    }
    pass_on(received, own_words);
    return wait_for(child);
}

}  // namespace ferry
