#include "web/server.hpp"

#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <event2/event.h>
#include <event2/http.h>
#include <event2/listener.h>
#include <fmt/core.h>
#include <sys/socket.h>
#include <unistd.h>

#include "util/clock.hpp"
#include "util/error.hpp"
#include "util/ports.hpp"
#include "util/signals.hpp"
#include "web/desk.hpp"
#include "web/guard.hpp"

namespace ferry {
namespace {

// Each user has a port of their own most of the time, so that bookmarks last.
constexpr unsigned kFirstUsualPort = 21'000;
constexpr unsigned kUsualPorts = 1'000;
constexpr ev_ssize_t kLongestHeaders = 32 * kKiB;
constexpr ev_ssize_t kLongestBody = 4 * kKiB;
constexpr std::size_t kMostUnread = 64 * kKiB;
constexpr int kIdleSeconds = 20;

constexpr std::pair<const char*, const char*> kHeaders[] = {
    {"Content-Security-Policy",
     "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; "
     "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"},
    {"X-Content-Type-Options", "nosniff"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
    {"Referrer-Policy", "same-origin"},
    {"Cache-Control", "no-store"}};

template <class Thing>
using Owned = std::unique_ptr<Thing, void (*)(Thing*)>;

WebRequest request_from(evhttp_request* raw) {
    const auto header = [&](const char* name) -> std::optional<std::string> {
        const char* value = evhttp_find_header(evhttp_request_get_input_headers(raw), name);
        return value != nullptr ? std::optional(value) : std::nullopt;
    };
    const auto method = evhttp_request_get_command(raw);
    const std::string_view target = evhttp_request_get_uri(raw);
    WebRequest request{.is_post = method == EVHTTP_REQ_POST,
                       .is_get = method == EVHTTP_REQ_GET || method == EVHTTP_REQ_HEAD,
                       .path = std::string(target.substr(0, target.find('?'))),
                       .host = header("Host"),
                       .origin = header("Origin"),
                       .fetch_site = header("Sec-Fetch-Site").value_or(""),
                       .fetch_mode = header("Sec-Fetch-Mode").value_or(""),
                       .cookies = header("Cookie").value_or("")};
    const auto decoded = [](std::string_view text) {
        if (contains(text, "%00")) return std::string(text);  // no name holds one, and a command's word would end there
        const std::unique_ptr<char, void (*)(void*)> plain(evhttp_uridecode(std::string(text).c_str(), 1, nullptr),
                                                           free);
        return std::string(plain ? plain.get() : "");
    };
    for (const auto pair : fields_of(target.substr(std::min(request.path.size() + 1, target.size())), "&")) {
        const auto name = pair.substr(0, pair.find('='));
        request.query.emplace_back(decoded(name), decoded(pair.substr(std::min(name.size() + 1, pair.size()))));
    }
    auto* body = evhttp_request_get_input_buffer(raw);
    request.body.resize(evbuffer_get_length(body));
    evbuffer_remove(body, request.body.data(), request.body.size());
    return request;
}

void send(evhttp_request* raw, const WebAnswer& answer) {
    auto* headers = evhttp_request_get_output_headers(raw);
    evhttp_add_header(headers, "Content-Type", answer.type.c_str());
    for (const auto& [name, value] : kHeaders) evhttp_add_header(headers, name, value);
    if (evhttp_request_get_command(raw) != EVHTTP_REQ_HEAD)
        evbuffer_add(evhttp_request_get_output_buffer(raw), answer.body.data(), answer.body.size());
    evhttp_send_reply(raw, answer.status, nullptr, nullptr);
}

// libevent's own limits miss requests that queue up behind an unread answer, and a chunk's size that never ends.
bufferevent* bounded_connection(event_base* base, void* /*unused*/) {
    auto* connection = bufferevent_socket_new(base, -1, 0);
    const auto on_input = [](evbuffer* input, const evbuffer_cb_info* /*unused*/, void* own) {
        if (evbuffer_get_length(input) <= kMostUnread) return;
        const auto client = bufferevent_getfd(static_cast<bufferevent*>(own));
        const linger reset{1, 0};
        setsockopt(client, SOL_SOCKET, SO_LINGER, &reset, sizeof reset);
        shutdown(client, SHUT_RDWR);
    };
    if (connection != nullptr) evbuffer_add_cb(bufferevent_get_input(connection), on_input, connection);
    return connection;
}

Listening listen_as_ordered(std::optional<unsigned> port) {
    try {
        return listen_on_loopback(port.value_or(kFirstUsualPort + geteuid() % kUsualPorts));
    } catch (const SystemError& error) {
        if (port) throw bad_input(error.what(), "another --port, or none");
        return listen_on_loopback(0);
    }
}

class WebServer {
public:
    explicit WebServer(const WebOrders& orders)
        : usage_options_(orders.usage_options), listening_(listen_as_ordered(orders.port)), guard_(listening_.port) {
        if (!base_ || !http_) throw SystemError("start the web server");
        evhttp_set_max_headers_size(http_.get(), kLongestHeaders);
        evhttp_set_max_body_size(http_.get(), kLongestBody);
        evhttp_set_bevcb(http_.get(), bounded_connection, nullptr);
        evhttp_set_timeout(http_.get(), kIdleSeconds);
        evhttp_set_allowed_methods(http_.get(), UINT16_MAX);  // so that each is asked for its token
        evhttp_set_gencb(
            http_.get(), [](evhttp_request* raw, void* self) { static_cast<WebServer*>(self)->take(raw); }, this);
        auto* listener =
            evconnlistener_new(base_.get(), nullptr, nullptr, LEV_OPT_CLOSE_ON_EXEC, 0, listening_.socket.fd());
        if (listener == nullptr || evhttp_bind_listener(http_.get(), listener) == nullptr)
            throw SystemError("start the web server");
        // With no descriptor left it would spin until a connection closes.
        evconnlistener_set_error_cb(listener,
                                    [](evconnlistener* /*unused*/, void* /*unused*/) { real_clock().sleep(0.02); });
        bell_ = watch(desk_.bell().fd(), [](evutil_socket_t /*unused*/, short /*unused*/, void* desk) {
            std::string rings;
            read_some(static_cast<Desk*>(desk)->bell(), rings);
        });
        signals_ = watch(signal_descriptor(), [](evutil_socket_t /*unused*/, short /*unused*/, void* /*unused*/) {
            drain_signal_descriptor();
        });
    }

    [[nodiscard]] unsigned port() const { return listening_.port; }
    [[nodiscard]] std::string address() const {
        return fmt::format("http://127.0.0.1:{}/?token={}", port(), guard_.token());
    }

    void run() {
        // Runs that other machines have started get their numbers by a look that may write, which no page takes.
        desk_.ask({.words = {"_view", "runs"}, .lane = "adoption", .changes = true}, [](const WebAnswer&) {});
        const Owned<::event> alarm(
            evtimer_new(
                base_.get(), [](evutil_socket_t /*unused*/, short /*unused*/, void* /*unused*/) {}, nullptr),
            event_free);
        while (!stop_signal_is_pending()) {
            const auto milliseconds = poll_milliseconds(desk_.attend());
            const timeval span{milliseconds / 1000, static_cast<suseconds_t>(milliseconds % 1000) * 1000};
            evtimer_add(alarm.get(), &span);
            event_base_loop(base_.get(), EVLOOP_ONCE);
        }
    }

private:
    Owned<::event> watch(int descriptor, event_callback_fn on_ready) {
        Owned<::event> watcher(event_new(base_.get(), descriptor, EV_READ | EV_PERSIST, on_ready, &desk_), event_free);
        event_add(watcher.get(), nullptr);
        return watcher;
    }

    void take(evhttp_request* raw) {
        try {
            const auto request = request_from(raw);
            if (const auto refusal = guard_.refusal_of(request)) return send(raw, *refusal);
            if (const auto cookie = guard_.cookie_for(request); !cookie.empty())
                evhttp_add_header(evhttp_request_get_output_headers(raw), "Set-Cookie", cookie.c_str());
            auto routed = route(request, usage_options_);
            if (const auto* answer = std::get_if<WebAnswer>(&routed)) return send(raw, *answer);
            desk_.ask(std::get<WebQuestion>(std::move(routed)), [raw](const WebAnswer& answer) { send(raw, answer); });
        } catch (const Error& error) {
            send(raw, web_error(kBadGateway, error.what(), error.next_step()));
        }
    }

    Strings usage_options_;
    Listening listening_;
    WebGuard guard_;
    Desk desk_;
    Owned<event_base> base_{event_base_new(), event_base_free};
    Owned<evhttp> http_{evhttp_new(base_.get()), evhttp_free};
    Owned<::event> bell_{nullptr, event_free};
    Owned<::event> signals_{nullptr, event_free};
};

}  // namespace

void serve_dashboard(const WebOrders& orders,
                     const std::function<void(const std::string& address, unsigned port)>& announce) {
    catch_signals({SIGINT, SIGTERM, SIGHUP, SIGPIPE});
    WebServer server(orders);
    announce(server.address(), server.port());
    server.run();
}

}  // namespace ferry
