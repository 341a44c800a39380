// What each address of the dashboard stands for: one of its files, or one ferry command.
#pragma once

#include <variant>

#include "util/units.hpp"
#include "web/request.hpp"

namespace ferry {

struct WebQuestion {
    Strings words;          // after `ferry`
    std::string lane;       // those of one lane wait for one another, and for no others
    Seconds freshness = 0;  // how long its answer is good
    std::string era;        // a page that names another gets no answer from before
    bool changes = false;
    std::string type = "application/json";
};

std::variant<WebAnswer, WebQuestion> route(const WebRequest& request, const Strings& usage_options);

}  // namespace ferry
