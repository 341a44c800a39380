#include "util/ports.hpp"

#include <netinet/in.h>
#include <sys/socket.h>

#include "util/error.hpp"
#include "util/platform.hpp"

namespace ferry {
namespace {

Listening bound_to(in_addr_t host, unsigned port, const std::string& action) {
    File file(platform::open_stream_socket(AF_INET));
    sockaddr_in address{
        .sin_family = AF_INET, .sin_port = htons(static_cast<in_port_t>(port)), .sin_addr = {htonl(host)}};
    socklen_t size = sizeof address;
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    // The last server's connections may linger on a named port.
    const int reuse = port != 0 ? 1 : 0;
    if (!file.is_open() || setsockopt(file.fd(), SOL_SOCKET, SO_REUSEADDR, &reuse, sizeof reuse) != 0 ||
        bind(file.fd(), generic, size) != 0 || getsockname(file.fd(), generic, &size) != 0)
        throw SystemError(action);
    return {std::move(file), ntohs(address.sin_port)};
}

}  // namespace

unsigned free_port() { return bound_to(INADDR_ANY, 0, "find a free port").port; }

Listening listen_on_loopback(unsigned port) {
    const auto action = "listen on port " + std::to_string(port);
    auto listening = bound_to(INADDR_LOOPBACK, port, action);
    if (listen(listening.socket.fd(), SOMAXCONN) != 0) throw SystemError(action);
    return listening;
}

}  // namespace ferry
