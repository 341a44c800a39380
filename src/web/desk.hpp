// Answers the dashboard's questions. Each is a ferry command in a process of its own, so one that hangs holds up only
// its lane, and those who ask the same share its answer. All but the waiting for a process is on the caller's thread.
#pragma once

#include <functional>
#include <future>
#include <list>

#include "util/file.hpp"
#include "util/process.hpp"
#include "web/routes.hpp"

namespace ferry {

class Desk {
public:
    using Reply = std::function<void(const WebAnswer&)>;

    // `reply` is called once, now or from `attend`. One that only looks is soon told to ask again, if need be.
    void ask(WebQuestion question, Reply reply);
    // Has something to read when `attend` has something to do.
    [[nodiscard]] const File& bell() const { return bell_->reader; }
    // Gives how soon it must be called again in any case.
    Seconds attend();

private:
    struct Matter {
        WebQuestion question;
        std::vector<std::pair<Seconds, Reply>> waiting;  // each until when
        Seconds asked_at = 0;
        Seconds started = 0;
        std::future<CommandResult> process;
        std::optional<WebAnswer> answer;
        Seconds good_until = 0;
        bool is_outdated = false;  // something was changed after it started
    };
    void start(Matter& matter, Seconds now);
    void conclude(Matter& matter, Seconds now);

    std::shared_ptr<Pipe> bell_ = std::make_shared<Pipe>(Pipe::open());  // a waiting thread may outlive this
    std::list<Matter> matters_;
};

}  // namespace ferry
