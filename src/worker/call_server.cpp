#include "worker/call_server.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/error.hpp"

namespace ferry {
namespace {

// With both ends held here, R can open and close it as it likes.
File named_pipe(const std::string& path) {
    const int fd = mkfifo(path.c_str(), 0600) == 0 ? open(path.c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC) : -1;
    if (fd < 0) throw SystemError("make the pipe " + path);
    return File(fd, path);
}

}  // namespace

CallServer::CallServer(std::string folder, TaskId holder, ResultsWriter& results)
    : folder_(std::move(folder)), holder_(holder), results_(results) {
    make_folders(folder_);
    requests_ = named_pipe(folder_ + "/requests");
    replies_ = named_pipe(folder_ + "/replies");
    blocks_ = File::open_to_change(folder_ + "/blocks");
}

CallServer::~CallServer() {
    for (const auto* name : {"/requests", "/replies", "/blocks"}) unlink((folder_ + name).c_str());
    rmdir(folder_.c_str());
}

void CallServer::send() {
    blocks_.resize(0);
    last_ = {};
    requests_.write({reinterpret_cast<const char*>(&request_), sizeof request_});
}

void CallServer::ask(const Attempt& attempt, std::int64_t seed) {
    request_ = {static_cast<double>(attempt.task), static_cast<double>(attempt.number), static_cast<double>(seed)};
    blamed_.reset();
    send();
}

std::optional<CallServer::Ending> CallServer::hear() {
    for (Reply reply; read(replies_.fd(), &reply, sizeof reply) == sizeof reply;) {
        const auto from = static_cast<std::uint64_t>(std::exchange(last_, reply).length);
        const auto to = std::max(from, static_cast<std::uint64_t>(reply.length));
        const bool is_last = reply.ahead == 0;
        if (to > from || is_last) results_.add(static_cast<TaskId>(request_.task), blocks_, from, to, is_last);
        if (is_last) return Ending{static_cast<std::uint32_t>(reply.status), reply.cpu_seconds};
    }
    return {};
}

bool CallServer::ask_again(const Result& death) {
    const bool is_own_doing =
        death.outcome == Outcome::exit || death.outcome == Outcome::signal || death.outcome == Outcome::out_of_memory;
    if (!is_own_doing || last_.ahead == 0 || last_.calls <= 1) return false;
    const bool is_known = last_.ahead == 1;
    request_.passed = last_.passed + (is_known ? 1 : 0);
    request_.careful = is_known ? 0 : last_.ahead;
    request_.outcome = is_known ? static_cast<double>(death.outcome) : 0;
    request_.signal = death.signal;
    // More memory may cure the one, so it outranks the others.
    if (is_known && (!blamed_ || death.outcome == Outcome::out_of_memory)) blamed_ = death;
    send();
    return true;
}

void CallServer::close_attempt() { results_.add(static_cast<TaskId>(request_.task), blocks_, 0, 0, true); }

}  // namespace ferry
