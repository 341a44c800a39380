// Who may be answered. Everyone on a login node can reach its loopback, and any web page can make a browser ask.
#pragma once

#include "web/request.hpp"

namespace ferry {

class WebGuard {
public:
    explicit WebGuard(unsigned port);

    [[nodiscard]] const std::string& token() const { return token_; }
    // Nothing if the request may go on.
    [[nodiscard]] std::optional<WebAnswer> refusal_of(const WebRequest& request) const;
    // For a request whose address has the token; else empty.
    [[nodiscard]] std::string cookie_for(const WebRequest& request) const;

private:
    [[nodiscard]] bool is_token(std::string_view text) const;

    std::string token_;
    std::string cookie_name_;  // browsers share cookies between ports
};

}  // namespace ferry
