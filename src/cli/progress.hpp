// Progress on standard error: one line that is redrawn on a screen, or now and then a plain line.
#pragma once

#include "service/watch.hpp"

namespace ferry {

class Progress {
public:
    // With `only_waits`, it shows nothing while the run runs: a single task's own output is on the screen then.
    explicit Progress(bool only_waits);
    void show(const RunStatus& status);
    void clear();

private:
    void draw(const RunStatus& status);
    void note(const RunStatus& status);

    bool only_waits_;
    bool on_screen_;
    Seconds started_;
    Seconds next_at_;
    std::string shown_;
};

}  // namespace ferry
