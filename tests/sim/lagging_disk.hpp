// A shared file system where each host sees the others' writes late, links lie, and writers die in mid-write.
#pragma once

#include <unordered_map>

#include "sim/scenario.hpp"
#include "util/disk.hpp"

namespace ferry::sim {

class LaggingDisk final : public Disk {
public:
    LaggingDisk(Fibers& fibers, Dice& dice, const Scenario& scenario)
        : fibers_(fibers), dice_(dice), scenario_(scenario) {}

    bool exists(const std::string& path) override;
    std::optional<std::string> read(const std::string& path) override;
    std::string read_part(const std::string& path, std::uint64_t offset, std::size_t length) override;
    bool create_once(const std::string& path, std::string_view content) override;
    std::unique_ptr<AppendFile> create(const std::string& path) override;
    void give_up(const std::string& path, const std::string& new_name) override;
    void refresh(const std::string& /*folder*/) override {}

    // Seen by all hosts at once.
    void plant(const std::string& path) { files_[path].growth = {{-kDay, 0}}; }
    void remove(const std::string& path) { files_.erase(path); }
    // The process's node has died: what it had not synced may be lost, from any byte on.
    void tear_tails_of(const Process& process);
    // From now on, every read sees all there is, takes no time, and needs no process.
    void settle() { settled_ = true; }
    [[nodiscard]] bool has_filled() const { return has_filled_; }

private:
    struct Stored {
        std::string bytes;
        std::vector<std::pair<Seconds, std::size_t>> growth;
        const Process* writer = nullptr;
        std::size_t synced = 0;
        std::uint64_t salt = 0;
    };
    class Appender;
    std::optional<std::string_view> view(const std::string& path);
    Stored& add(const std::string& path);
    void maybe_crash();

    Fibers& fibers_;
    Dice& dice_;
    const Scenario& scenario_;
    std::unordered_map<std::string, Stored> files_;
    std::multimap<const Process*, Stored*> appended_;
    bool settled_ = false;
    bool has_filled_ = false;
};

}  // namespace ferry::sim
