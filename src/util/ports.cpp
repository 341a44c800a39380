#include "util/ports.hpp"

#include <netinet/in.h>
#include <sys/socket.h>

#include "util/error.hpp"
#include "util/file.hpp"

namespace ferry {

unsigned free_port() {
    const File probe(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
    sockaddr_in address{.sin_family = AF_INET};
    socklen_t size = sizeof address;
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    if (!probe.is_open() || bind(probe.fd(), generic, size) != 0 || getsockname(probe.fd(), generic, &size) != 0)
        throw SystemError("find a free port");
    return ntohs(address.sin_port);
}

}  // namespace ferry
