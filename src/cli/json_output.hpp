// What --json prints. Scripts rely on these fields: add to them, and change none.
#pragma once

#include "client/calls.hpp"
#include "client/other_jobs.hpp"

namespace ferry {

std::string to_json(const RunStatus& status, const std::vector<OtherJob>* others = nullptr);
// In the shape of a run with no number.
std::string to_json(const OtherJob& other);
std::string to_json(const NotebookAddress& address, const std::string& url, const Registration& run);
std::string to_json(const Collection& collection);
std::string to_json(const notice::Task& row);
std::string to_json(const reply::Plan& plan, const std::string& cluster);
std::string to_json(const Fetched& fetched, std::uint32_t run);
std::string to_json(const ClusterRecord& record, bool logged_in);
std::string to_json(const Finding& finding, const std::string& cluster);
std::string to_json(const Registration& run);
std::string to_json(const ScriptFinding& finding);
std::string to_json(const ModuleOffer& offer);
// Bytes that are not UTF-8 become U+FFFD.
std::string log_to_json(TaskId task, const std::string& output, const std::string& errors);

// Prints an array one element at a time.
class JsonArray {
public:
    JsonArray() = default;
    JsonArray(const JsonArray&) = delete;
    JsonArray& operator=(const JsonArray&) = delete;
    // After an error, what has been printed is still one value.
    ~JsonArray();

    void add(const std::string& element);
    void close();

private:
    bool empty_ = true;
    bool is_closed_ = false;
};

template <class Element>
void print_array(const std::vector<Element>& elements) {
    JsonArray array;
    for (const auto& element : elements) array.add(to_json(element));
    array.close();
}

}  // namespace ferry
