#include "service/wire.hpp"

#include <unistd.h>

#include "service/server.hpp"
#include "util/json_codec.hpp"
#include "util/signals.hpp"

namespace ferry {
namespace {

constexpr std::string_view kMagic = "F1";
constexpr std::size_t kHeaderSize = kMagic.size() + 4;

template <class Message>
std::string framed(const Message& message) {
    auto bytes = std::string(kMagic).append(4, '\0');
    json::Value::to_msgpack(json::encode(message), bytes);
    const auto length = bytes.size() - kHeaderSize;
    if (length > UINT32_MAX) throw bad_input("the request is over 4G", "a smaller table or script");
    for (std::size_t i = 0; i < 4; ++i) bytes[kMagic.size() + i] = static_cast<char>(length >> (8 * i));
    return bytes;
}

Error versions_differ() {
    return {Blame::cluster, "the ferry on the cluster is of a version that cannot do this",
            "set `program` to a build of this version, " FERRY_VERSION};
}

json::Value read_frame(const ReadBytes& read) {
    const auto header = read(kHeaderSize);
    if (header[0] == kMagic[0] && header[1] > kMagic[1] && header[1] <= '9') throw versions_differ();
    std::size_t length = 0;
    for (std::size_t i = kHeaderSize; i > kMagic.size(); --i)
        length = length << 8U | static_cast<unsigned char>(header[i - 1]);
    auto value = header.starts_with(kMagic) ? json::Value::from_msgpack(read(length), true, false) : json::Value();
    if (value.is_object()) return value;
    throw Error(Blame::cluster, "something other than ferry spoke on the connection",
                "look for a start-up file there that prints from the background, and check the `program` setting");
}

// Once the laptop has gone, a submission goes on to its end, as it does after Ctrl-C.
class Answerer {
public:
    void send(const Answer& answer) {
        unsent_ += frame_of(answer);
        const bool in_stream = answer.notice && (std::holds_alternative<notice::Output>(*answer.notice) ||
                                                 std::holds_alternative<notice::Task>(*answer.notice) ||
                                                 std::holds_alternative<notice::Log>(*answer.notice) ||
                                                 std::holds_alternative<notice::Results>(*answer.notice));
        if (in_stream && unsent_.size() < 64 * kKiB) return;
        try {
            write_all(STDOUT_FILENO, std::exchange(unsent_, {}), "to the laptop");
        } catch (const SystemError&) {
            if (in_stream) throw;
            static_cast<void>(raise(SIGINT));
        }
    }

private:
    std::string unsent_;
};

Answer answer_to(const json::Value& frame, Machine& server, Answerer& answerer) {
    Request request;
    try {
        json::decode(frame, request);
    } catch (const std::exception&) {
        throw versions_differ();
    }
    return {.reply = server.call(request, [&](const Notice& notice) { answerer.send({notice}); })};
}

}  // namespace

bool is_difference_of_versions(const Error& error) {
    return std::string_view(error.what()) == versions_differ().what();
}

std::string frame_of(const Request& request) { return framed(request); }

std::string frame_of(const Answer& answer) { return framed(answer); }

Answer read_answer(const ReadBytes& read) {
    const auto frame = read_frame(read);
    Answer answer;
    try {
        json::decode(frame, answer);
    } catch (const std::exception&) {
        if (frame.contains("notice")) return {};
        throw versions_differ();
    }
    return answer;
}

int serve_over_ssh() {
    catch_signals({SIGINT, SIGHUP, SIGPIPE});
    const auto server = make_server(true);
    const File input(STDIN_FILENO);
    std::string received;
    const auto has = [&](std::size_t length) {
        while (received.size() < length && read_some(input, received)) {}
        return received.size() >= length;
    };
    const auto read = [&](std::size_t length) {
        if (!has(length)) throw Error(Blame::cluster, "the request was cut short");
        auto bytes = received.substr(0, length);
        received.erase(0, length);
        return bytes;
    };
    for (Answerer answerer; has(1);) {
        const auto frame = read_frame(read);
        try {
            answerer.send(answer_to(frame, *server, answerer));
        } catch (const Error& error) {
            answerer.send({.fault = Fault{error.blame(), {error.what(), error.next_step()}}});
        }
    }
    return 0;
}

}  // namespace ferry
