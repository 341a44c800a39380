#include "web/guard.hpp"

#include <algorithm>

#include "util/hash.hpp"

namespace ferry {
namespace {

// The port may be any, since ssh can forward from another.
bool names_loopback(std::string_view host) {
    const auto colon = host.rfind(':');
    if (colon != std::string_view::npos && all_digits(host.substr(colon + 1))) host = host.substr(0, colon);
    return host == "127.0.0.1" || host == "[::1]" || lowercase(host) == "localhost";
}

}  // namespace

WebGuard::WebGuard(unsigned port)
    : token_(to_hex(random_number()) + to_hex(random_number())), cookie_name_("ferry-" + std::to_string(port)) {}

// It takes as long wherever the two differ.
bool WebGuard::is_token(std::string_view text) const {
    if (text.size() != token_.size()) return false;
    volatile unsigned difference = 0;
    for (std::size_t i = 0; i < text.size(); ++i) difference = difference | static_cast<unsigned>(text[i] ^ token_[i]);
    return difference == 0;
}

std::string WebGuard::cookie_for(const WebRequest& request) const {
    const bool has_token = std::ranges::any_of(
        request.query, [&](const auto& pair) { return pair.first == "token" && is_token(pair.second); });
    return has_token ? cookie_name_ + "=" + token_ + "; Path=/; HttpOnly; SameSite=Strict" : "";
}

std::optional<WebAnswer> WebGuard::refusal_of(const WebRequest& request) const {
    const auto refuse = [&](HttpStatus status, const std::string& what) {
        const std::string next_step = "open the whole address that `ferry web` printed";
        return request.path.starts_with("/api/")
                   ? web_error(status, what, next_step)
                   : WebAnswer{status, "text/plain; charset=utf-8", "error: " + what + "\n  try: " + next_step + "\n"};
    };
    if (!request.host || !names_loopback(*request.host))
        return refuse(kForbidden, "the dashboard answers only as 127.0.0.1 or localhost");
    const auto is_cookie = [&](std::string_view one) {
        return one.starts_with(cookie_name_ + "=") && is_token(one.substr(cookie_name_.size() + 1));
    };
    if (cookie_for(request).empty() && std::ranges::none_of(fields_of(request.cookies, "; "), is_cookie))
        return refuse(kUnauthorised, "the token is missing, or is that of an earlier `ferry web`");
    // A link from elsewhere may lead to a page, and do no more.
    const bool is_visit = request.is_get && request.fetch_mode == "navigate" && !request.path.starts_with("/api/");
    const bool is_foreign = request.fetch_site == "cross-site" || request.fetch_site == "same-site";
    if ((request.origin && request.origin != "http://" + *request.host) || (is_foreign && !is_visit))
        return refuse(kForbidden, "this request comes from another site's page");
    return {};
}

}  // namespace ferry
