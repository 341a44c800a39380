// A request and its answer, apart from the library that carries them.
#pragma once

#include "util/text.hpp"

namespace ferry {

enum HttpStatus : std::uint16_t {
    kOk = 200,
    kPending = 202,
    kBadRequest = 400,
    kUnauthorised = 401,
    kForbidden = 403,
    kNotFound = 404,
    kWrongMethod = 405,
    kBadGateway = 502,
    kBusy = 503,
};

struct WebRequest {
    bool is_post = false;
    bool is_get = false;  // or HEAD
    std::string path;
    std::vector<std::pair<std::string, std::string>> query;
    std::optional<std::string> host;
    std::optional<std::string> origin;
    std::string fetch_site;  // Sec-Fetch-Site
    std::string fetch_mode;  // Sec-Fetch-Mode
    std::string cookies;
    std::string body;
};

struct WebAnswer {
    HttpStatus status = kOk;
    std::string type = "application/json";
    std::string body;
};

// As JSON.
WebAnswer web_error(HttpStatus status, const std::string& what, const std::string& next_step);

}  // namespace ferry
