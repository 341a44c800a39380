// TCP ports of this machine.
#pragma once

#include "util/file.hpp"

namespace ferry {

// One that nobody listens on now.
unsigned free_port();

struct Listening {
    File socket;  // which never blocks
    unsigned port = 0;
};
// On 127.0.0.1. Port 0 is any that is free.
Listening listen_on_loopback(unsigned port);

}  // namespace ferry
