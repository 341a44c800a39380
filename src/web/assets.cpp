#include "web/assets.hpp"

#include <map>

#include "util/environment.hpp"
#include "util/file.hpp"
#include "util/gzip.hpp"

namespace ferry {

std::optional<WebAnswer> asset(const std::string& path) {
    static const std::map<std::string, std::string> types{{"/index.html", "text/html; charset=utf-8"},
                                                          {"/app.js", "text/javascript; charset=utf-8"},
                                                          {"/app.css", "text/css; charset=utf-8"},
                                                          {"/icon.svg", "image/svg+xml"}};
    if (!types.contains(path)) return {};
    WebAnswer answer{.type = types.at(path)};
    if (const auto folder = variable("FERRY_WEB_ASSETS"); !folder.empty()) {
        answer.body = read_file(folder + path);
    } else {
        Inflater().add(packed_asset(path.substr(1)), [&](std::string_view bytes) { answer.body += bytes; });
    }
    return answer;
}

}  // namespace ferry
