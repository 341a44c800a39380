#include "software/warm_r.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>

#include "software/embedded.hpp"
#include "software/support.hpp"
#include "util/clock.hpp"
#include "util/error.hpp"
#include "util/platform.hpp"
#include "util/process.hpp"

namespace ferry {
namespace {

constexpr std::size_t kLongestRequest = 64 * kKiB;
constexpr std::size_t kMostPrinted = kMiB;
constexpr unsigned kFreeLosses = 5;
constexpr unsigned kFreeRefusals = 2;
constexpr std::string_view kDeclined = "declined ";
constexpr unsigned kTasksToEarnALoss = 10;

std::string last_words_in(std::string_view errors) {
    auto lines = lines_of(errors);
    std::erase_if(
        lines, [](auto line) { return trim(line).empty() || starts_with_any(line, {"Execution halted", "Calls:"}); });
    return lines.empty() ? "" : ": " + printable(trim(lines.back()).substr(0, 200));
}

}  // namespace

void write_warm_files(const std::string& support) {
    write_support({support + "/boot.R"}, support);
    replace_file(support + "/warm.R", embedded_folder("r/warm"));
}

bool is_read_by_r(std::string_view argument) {
    return argument == "-e" || starts_with_any(argument, {"-g", "--gui", "--encoding", "--interactive", "--args"});
}

std::string why_read_by_r(std::string_view argument) {
    return "R itself reads an argument, as it does " + printable(argument.substr(0, 40));
}

void WarmR::start() {
    if (state_ != State::absent) return;
    const auto ends = platform::open_socket_pair(SOCK_SEQPACKET);
    if (!ends) return give_up("there is no socket for it");
    channel_ = File(ends->front());
    const File far_end(ends->back());
    auto words = plan_.words;
    Strings orders{plan_.support + "/warm.R",
                   plan_.shim,
                   std::exchange(words.back(), plan_.support + "/boot.R"),
                   std::to_string(getpid()),
                   std::to_string(most_steps_),
                   plan_.prepares ? "prepare" : "plain",
                   plan_.temporary};
    auto environment = plan_.environment;
    for (const auto& name : plan_.variables) environment[orders.emplace_back(name)] = "ferry-task-value";
    // A fork copies, and an exit clears, one entry of the page table for a huge page, in place of 512.
    if (environment.try_emplace("GLIBC_TUNABLES", "glibc.malloc.hugetlb=1").second) environment["FERRY_TUNED"] = "1";
    if (!plan_.temporary.empty()) environment["TMPDIR"] = plan_.temporary;
    if (std::ranges::any_of(orders, [](const auto& one) { return contains(one, "\n"); }))
        return give_up("a name has a line break");
    environment["FERRY_WARM"] = join(orders, "\n") + "\n";
    try {
        std::array<Pipe, 2> pipes{Pipe::open(), Pipe::open()};
        pid_ = spawn_words(words, environment,
                           {.folder = plan_.workdir.c_str(),
                            .input = far_end.fd(),
                            .output = pipes[0].writer.fd(),
                            .errors = pipes[1].writer.fd(),
                            .parent_death_signal = SIGKILL});
        for (std::size_t i = 0; i < 2; ++i)
            fcntl((streams_.at(i) = std::move(pipes.at(i).reader)).fd(), F_SETFL, O_NONBLOCK);
    } catch (const Error& error) {
        return give_up(error.what());
    }
    state_ = State::starting;
    is_reaped_ = false;
    printed_ = {};
    step_ = 0;
}

void WarmR::stop() {
    if (pid_ > 0) kill(-pid_, SIGKILL);
    if (pid_ > 0 && !is_reaped_) wait_for(pid_);
    pid_ = 0;
    channel_.close();
    streams_ = {};
    if (state_ != State::cold) state_ = State::absent;
}

void WarmR::give_up(const std::string& why) {
    stop();
    state_ = State::cold;
    why_ = why;
}

void WarmR::retreat(int steps, std::string why) {
    if (steps < 0) return give_up(why);
    stop();
    most_steps_ = steps;
    why_ = std::move(why);
    start();
}

void WarmR::note_loss() {
    stop();
    if (++losses_ > kFreeLosses + served_ / kTasksToEarnALoss)
        give_up("the R that they are forked from keeps ending, or its files keep changing");
}

// Forking before that line still spares tasks R's start.
void WarmR::note_refusal(std::string_view refusal) {
    const auto space = refusal.find(' ');
    why_declined_ = printable(refusal.substr(space + 1));
    if (++declined_ <= kFreeRefusals + served_) return;
    due_retreat_ = {to_number<int>(refusal.substr(0, space)).value_or(0), why_declined_ + " in most tasks"};
    shutdown(channel_.fd(), SHUT_WR);
}

std::array<pollfd, 3> WarmR::watched() const {
    return {{{channel_.fd(), POLLIN, 0}, {streams_[0].fd(), POLLIN, 0}, {streams_[1].fd(), POLLIN, 0}}};
}

// What comes once it is ready is no part of any task's start.
void WarmR::drain_streams() {
    for (std::size_t i = 0; i < 2; ++i) {
        std::string bytes;
        for (std::size_t had = 1;
             streams_.at(i).is_open() && std::exchange(had, bytes.size()) != bytes.size() && had < kMostPrinted;) {
            if (!read_some(streams_.at(i), bytes)) streams_.at(i).close();
        }
        if (state_ == State::starting) printed_.at(i) += bytes;
    }
}

void WarmR::take(std::string_view packet, std::vector<Reply>& replies) {
    auto fields = split(packet, '\t');
    fields.resize(5);
    const auto kind = fields[0];
    const auto number = to_number<int>(fields[1]).value_or(0);
    const Reply about{.task = static_cast<std::uint32_t>(number), .pid = to_number<pid_t>(fields[2]).value_or(0)};
    if (kind == "step") {
        step_ = number;
        place_ = fields[2];
    } else if (kind == "doubt") {
        retreat(number, printable(fields[2]));
    } else if (kind == "unprepared") {
        plan_.prepares = false;
        retreat(most_steps_, why_);
    } else if (kind == "ready") {
        drain_streams();
        state_ = State::ready;
        line_ = number;
        peak_ = to_number<Bytes>(fields[2]).value_or(0);
        unseen_ = to_number<std::int64_t>(fields[3]).value_or(0);
        advice_ = printable(fields[4]);
    } else if (kind == "forked" || kind == "started") {
        replies.push_back({kind == "forked" ? Reply::Kind::forked : Reply::Kind::started, about.task, about.pid});
        served_ += kind == "started" ? 1 : 0;
    } else if (kind.starts_with(kDeclined)) {
        note_refusal(kind.substr(kDeclined.size()));
        replies.push_back(about);
    } else {
        // Its other children may have started, so it is only told to end, and their words are heard first.
        replies.push_back(about);
        is_astray_ |= kind == "astray";
        shutdown(channel_.fd(), SHUT_WR);
    }
}

std::vector<WarmR::Reply> WarmR::advance() {
    std::vector<Reply> replies;
    if (state_ == State::starting || poll(watched().data() + 1, 2, 0) > 0) drain_streams();
    if (state_ == State::starting && printed_[0].size() + printed_[1].size() > kMostPrinted)
        retreat(step_ - 1, "the opening prints much");
    while (channel_.is_open()) {
        std::array<char, 4 * kKiB> packet;  // NOLINT(cppcoreguidelines-pro-type-member-init): filled by recv
        const auto length = recv(channel_.fd(), packet.data(), packet.size(), MSG_DONTWAIT);
        if (length < 0 && (errno == EAGAIN || errno == EINTR)) break;
        // A peer that ends with requests unread says so once, ahead of what it has sent.
        if (length < 0 && errno == ECONNRESET) continue;
        if (length > 0) {
            take({packet.data(), static_cast<std::size_t>(length)}, replies);
            continue;
        }
        drain_streams();
        replies.emplace_back();
        if (is_astray_) {
            give_up("its children do not come to the worker, as in some containers");
        } else if (const auto due = std::exchange(due_retreat_, {})) {
            declined_ = 0;
            retreat(due->first, due->second);
        } else if (state_ == State::ready || printed_[1].empty()) {
            note_loss();
        } else {
            retreat(step_ - 1,
                    (step_ == 0 ? "R cannot be prepared for forking" : place_ + " fails") + last_words_in(printed_[1]));
        }
        break;
    }
    return replies;
}

bool WarmR::admits(std::span<const std::string> arguments) {
    if (state_ == State::cold) return false;
    const auto taken = std::ranges::find_if(arguments, is_read_by_r);
    if (taken != arguments.end() && why_not_admitted_.empty()) why_not_admitted_ = why_read_by_r(*taken);
    return taken == arguments.end();
}

bool WarmR::fork_task(std::uint32_t task, const Strings& arguments, const Strings& assignments, int output,
                      int errors) {
    auto request = std::to_string(task).append(1, '\0');
    for (const auto& argument : arguments) request.append("+").append(argument).append(1, '\0');
    for (const auto& assignment : assignments) request.append("=").append(assignment).append(1, '\0');
    if (request.size() > kLongestRequest) return false;
    const std::array<int, 2> streams{output, errors};
    alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof streams)> control{};
    iovec part{request.data(), request.size()};
    const msghdr message{
        .msg_iov = &part, .msg_iovlen = 1, .msg_control = control.data(), .msg_controllen = control.size()};
    auto* header = CMSG_FIRSTHDR(&message);
    header->cmsg_len = CMSG_LEN(sizeof streams);
    header->cmsg_level = SOL_SOCKET;
    header->cmsg_type = SCM_RIGHTS;
    std::memcpy(CMSG_DATA(header), streams.data(), sizeof streams);
    return sendmsg(channel_.fd(), &message, MSG_NOSIGNAL | MSG_DONTWAIT) > 0;
}

std::string WarmR::account() const {
    if (state_ == State::cold) return "Each task starts its own R, since " + why_ + ".";
    const auto exception = [](const std::string& why) { return "A task starts its own R if " + why + "."; };
    if (state_ != State::ready) return why_not_admitted_.empty() ? "" : exception(why_not_admitted_);
    auto text = line_ == 0 ? "Tasks are forked from one R, before the script's first line"
                           : fmt::format("Tasks are forked from one R, after line {}", line_);
    text += why_.empty() ? "." : ", since " + why_ + ".";
    if (declined_ > 0) text += " " + exception(why_declined_);
    if (!why_not_admitted_.empty()) text += " " + exception(why_not_admitted_);
    return advice_.empty() || !why_.empty() ? text : text + "\n" + advice_;
}

std::string try_warm_r(WarmPlan plan, Seconds patience) {
    plan.prepares = false;
    WarmR r(std::move(plan));
    for (const auto deadline = real_clock().now() + patience; r.state() < WarmR::State::ready; r.advance()) {
        if (real_clock().now() > deadline) r.give_up(kSlowStart);
        r.start();
        poll(r.watched().data(), 3, 50);
    }
    return r.account();
}

}  // namespace ferry
