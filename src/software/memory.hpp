// A folder of answers. Each holds until it is too old, or a path in its `file` records changes.
#pragma once

#include <functional>

#include "software/records.hpp"
#include "util/units.hpp"

namespace ferry {

class Memory {
public:
    explicit Memory(std::string folder) : folder_(std::move(folder)) {}

    [[nodiscard]] const std::string& folder() const { return folder_; }
    [[nodiscard]] std::optional<Records> recall(const Strings& key, Seconds oldest) const;
    // Does nothing if it cannot write.
    void keep(const Strings& key, const Records& answer) const;
    // An empty answer is not kept.
    Records recall_or(const Strings& key, Seconds oldest, const std::function<Records()>& find) const;

private:
    [[nodiscard]] std::string path_of(const Strings& key) const;

    std::string folder_;
};

}  // namespace ferry
