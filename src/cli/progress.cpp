#include "cli/progress.hpp"

#include <unistd.h>

#include "cli/terminal.hpp"
#include "cli/wording.hpp"
#include "util/encoding.hpp"

namespace ferry {
namespace {

constexpr Seconds kQuietStart = 0.3;  // most local runs are under way by then
constexpr Seconds kFrame = 0.1;
constexpr std::size_t kWidestBar = 30;

std::string line_for(const RunStatus& status) {
    if (status.waiting_reason.empty()) return progress_of(status);
    const auto waiting = "waiting: " + printable(status.waiting_reason);
    return status.tasks.waiting == status.tasks.total ? waiting : progress_of(status) + "; " + waiting;
}

std::string bar_for(const TaskCounts& tasks, std::size_t width) {
    const auto failed = divide_up(tasks.failed * width, tasks.total);
    const auto done = std::min(tasks.done * width / tasks.total, width - failed);
    return "[" + paint(std::string(done, '#'), Colour::green) + paint(std::string(failed, 'x'), Colour::red) +
           std::string(width - done - failed, '-') + "] ";
}

}  // namespace

Progress::Progress(bool only_waits)
    : only_waits_(only_waits),
      on_screen_(is_screen(STDERR_FILENO)),
      started_(real_clock().now()),
      next_at_(started_ + (on_screen_ ? kQuietStart : 1)) {}

void Progress::show(const RunStatus& status) {
    if (only_waits_ && status.waiting_reason.empty()) return clear();
    if (real_clock().now() < next_at_) return;
    on_screen_ ? draw(status) : note(status);
}

void Progress::draw(const RunStatus& status) {
    next_at_ = real_clock().now() + kFrame;
    const auto room = screen_width(STDERR_FILENO) - 1;
    std::string line(cut_to_width(line_for(status), room));
    const auto spare = room - width_of(line);
    // In steps of ten, so that the bar does not twitch as the words change.
    if (status.waiting_reason.empty() && spare >= 13) {
        line = bar_for(status.tasks, std::min(kWidestBar, (spare - 3) / 10 * 10)) + line;
    }
    if (line != shown_) print_errors("\r" + line + "\x1b[K");
    shown_ = line;
}

// A log of a week's run should stay short, so lines come ever more rarely.
void Progress::note(const RunStatus& status) {
    auto steady = status;
    steady.time_left.reset();
    if (line_for(steady) == shown_) return;
    shown_ = line_for(steady);
    say(line_for(status));
    const auto now = real_clock().now();
    next_at_ = now + std::clamp((now - started_) / 4, 1.0, 10 * kMinute);
}

void Progress::clear() {
    if (!on_screen_ || shown_.empty()) return;
    print_errors("\r\x1b[K");
    shown_.clear();
}

}  // namespace ferry
