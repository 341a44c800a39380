// The dashboard's HTTP server, on the loopback address.
#pragma once

#include <functional>

#include "util/text.hpp"

namespace ferry {

struct WebOrders {
    std::optional<unsigned> port;  // 0 for any; if none is named, the user's usual one while that is free
    Strings usage_options;
};

// Until SIGINT, SIGTERM or SIGHUP. `announce` is called once it listens.
void serve_dashboard(const WebOrders& orders,
                     const std::function<void(const std::string& address, unsigned port)>& announce);

}  // namespace ferry
