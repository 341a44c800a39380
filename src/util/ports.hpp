// TCP ports of this machine.
#pragma once

namespace ferry {

// One that nobody listens on now.
unsigned free_port();

}  // namespace ferry
