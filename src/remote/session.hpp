// One command on the cluster, over the open connection. Banners and start-up files may print anything, so the
// command's own output begins after a marked line.
#pragma once

#include <sys/types.h>

#include <memory>

#include "remote/connection.hpp"
#include "util/file.hpp"

namespace ferry {

// Shell code that prints the marked line. `word` is shell code too.
std::string greeting(std::string_view word);
// Removes all up to the end of the marked line, and gives its word. Nothing if it has not come yet.
std::optional<std::string> take_greeting(std::string& received);

// Whether ssh's words say that the server allows no more sessions.
bool is_refused_session(std::string_view errors);
// Waits a little longer each time. False when it is time to give up.
bool wait_for_turn(const Connection& connection, unsigned attempt, std::optional<Seconds> deadline = {});

Unreachable broken_connection(const Connection& connection, std::string_view errors);

class Session {
public:
    // Returns after the greeting, and waits its turn if the server is at its limit of sessions.
    // The deadline is by `real_clock`, and holds for every later read too. All failures throw Unreachable.
    static std::unique_ptr<Session> open(const Connection& connection, const std::string& script,
                                         std::optional<Seconds> deadline = {});
    Session(const Session&) = delete;
    Session& operator=(const Session&) = delete;
    ~Session();

    [[nodiscard]] const std::string& greeted_with() const { return greeted_with_; }
    void set_deadline(std::optional<Seconds> deadline) { deadline_ = deadline; }

    void write(std::string_view bytes);
    std::string read(std::size_t length);
    // Closes its input, and gives its exit status.
    int finish();
    [[nodiscard]] const std::string& errors() const { return errors_; }

private:
    Session(const Connection& connection, const std::string& script, std::optional<Seconds> deadline);
    // False once its output has ended.
    bool exchange(std::string_view& unsent);
    [[noreturn]] void fail();

    const Connection& connection_;
    std::optional<Seconds> deadline_;
    std::optional<Seconds> interrupted_at_;
    pid_t child_ = 0;
    File channel_;
    File error_pipe_;
    std::string received_;
    std::string errors_;
    std::string greeted_with_;
};

}  // namespace ferry
