// LSF's `lsb.acct`. Its records are numbers and quoted texts, and two counted lists of hosts shift all that follows.
#include <algorithm>

#include "scheduler/lsf/replies.hpp"
#include "usage/readers/reader.hpp"

namespace ferry {
namespace {

constexpr std::string_view kFinish = "\"JOB_FINISH\"";
constexpr std::int64_t kExited = 32;
constexpr std::int64_t kDone = 64;

// From the start of a record,
constexpr std::size_t kEventTime = 2, kJobId = 3, kSubmitTime = 7, kStartTime = 10, kUser = 11, kQueue = 12,
                      kRequest = 13, kAskedHosts = 22;
// from its status,
constexpr std::size_t kJobName = 2, kUserTime = 4, kSystemTime = 5, kMaxRss = 6, kProject = 24, kAfterShell = 28;
// and from its array index.
constexpr std::size_t kMaxMemory = 1, kExitInfo = 9;

struct LsfToken {
    std::string_view text;
    bool is_quoted = false;
};

// Up to the first that is spoiled. A quote inside a text is doubled.
void read_tokens(std::vector<LsfToken>& tokens, std::string_view line) {
    tokens.clear();
    for (std::size_t at = 0; (at = line.find_first_not_of(" \t", at)) != std::string_view::npos;) {
        if (line[at] != '"') {
            const auto end = std::min(line.find(' ', at), line.size());
            tokens.push_back({line.substr(at, end - at)});
            at = end;
            continue;
        }
        auto close = line.find('"', at + 1);
        while (close < line.size() - 1 && line[close + 1] == '"') close = line.find('"', close + 2);
        if (close == std::string_view::npos) return;
        tokens.push_back({line.substr(at + 1, close - at - 1), true});
        at = close + 1;
    }
}

// The TERM_* of lsbatch.h.
JobState ending_by_reason(std::int64_t reason) {
    switch (reason) {
        case 1: return JobState::preempted;
        case 5:
        case 6:
        case 12: return JobState::timeout;
        case 8:
        case 9:
        case 14:
        case 15:
        case 23: return JobState::cancelled;
        case 10:
        case 11: return JobState::requeued;
        case 16:
        case 20: return JobState::out_of_memory;
        case 19: return JobState::node_failed;
        default: return JobState::failed;
    }
}

// Only so that a product cannot overflow. The log's feed judges which counts are absurd.
std::int64_t safe_factor(std::int64_t count) { return std::clamp<std::int64_t>(count, 0, INT32_MAX); }

void read_reservation(std::string_view request, EndedJob& job) {
    const auto times = [&](const lsf::Reserved& one) {
        return one.is_per_task ? std::max<std::int64_t>(job.cores, 1) : 1;
    };
    const auto memory = lsf::reserved_in(request, "mem");
    job.memory_asked = read_size(memory.amount, kMiB).value_or(0) * static_cast<Bytes>(times(memory));
    for (const auto* key : {"ngpus_physical", "ngpus_excl_p", "ngpus_shared"}) {
        const auto gpus = lsf::reserved_in(request, key);
        job.gpus = std::max(job.gpus, safe_factor(whole_part_of(gpus.amount).value_or(0)) * safe_factor(times(gpus)));
    }
}

class LsfLogReader final : public RecordReader {
public:
    bool recognises(std::string_view line) override {
        return starts_with_any(line, {"\"JOB_FINISH\" \"", "\"JOB_RESIZE\" \"", "\"EVENT_ADRSV_FINISH\" \""});
    }

    std::string_view read(std::string_view line, bool has_newline, const JobSink& sink) override {
        if (line.starts_with('#')) return {};
        if (!line.starts_with(kFinish)) {
            const auto type = line.substr(0, line.find(' '));
            const bool is_event = type.size() > 2 && type.starts_with('"') && type.ends_with('"');
            return is_event ? "" : has_newline ? "it does not begin with a type of event" : kCutOff;
        }
        read_tokens(tokens_, line);
        std::int64_t cores = 0;
        const auto status = place_of_status(cores);
        if (!status) return has_newline ? "it cannot be read up to the job's status" : kCutOff;
        if (!has_newline && tokens_.size() > *status + 1) tokens_.pop_back();
        EndedJob job{.id = tokens_[kJobId].text,
                     .user = text(kUser),
                     .queue = text(kQueue),
                     .submitted = number(kSubmitTime).value_or(0),
                     .started = number(kStartTime).value_or(0),
                     .ended = number(kEventTime).value_or(0),
                     .cores = cores};
        job.wall = job.started > 0 ? job.ended - job.started : 0;
        read_rest(*status, job);
        sink(job);
        return {};
    }

private:
    [[nodiscard]] bool is_text(std::size_t place) const { return place < tokens_.size() && tokens_[place].is_quoted; }
    [[nodiscard]] std::string_view text(std::size_t place) const { return is_text(place) ? tokens_[place].text : ""; }
    [[nodiscard]] std::string_view bare(std::size_t place) const {
        return place < tokens_.size() && !is_text(place) ? tokens_[place].text : "";
    }
    [[nodiscard]] std::optional<std::int64_t> number(std::size_t place) const { return whole_part_of(bare(place)); }

    std::optional<std::size_t> place_of_status(std::int64_t& cores) const {
        for (std::size_t place = 1; place < kAskedHosts; ++place) {
            if (place == 1 || place >= kUser ? !is_text(place) : !number(place)) return {};
        }
        auto place = kAskedHosts;
        for (int list = 0; list < 2; ++list) {
            auto left = number(place++).value_or(-1);
            for (cores = 0; left > 0 && is_text(place); --left) {
                const auto host = text(place++);
                cores += contains(host, "*") ? count_in(host.substr(0, host.find('*'))) : 1;
            }
            if (left != 0) return {};
        }
        return number(place) == kExited || number(place) == kDone ? std::optional(place) : std::nullopt;
    }

    void read_rest(std::size_t status, EndedJob& job) {
        job.name = name_ = replaced(std::string(text(status + kJobName)), "\"\"", "\"");
        job.account = text(status + kProject);
        const auto user_time = to_number<double>(bare(status + kUserTime)).value_or(-1);
        const auto system_time = to_number<double>(bare(status + kSystemTime)).value_or(-1);
        if (user_time >= 0 && system_time >= 0) job.cpu_seconds = user_time + system_time;
        // IBM's has one more text here than its open relatives have.
        const auto index = status + kAfterShell + (is_text(status + kAfterShell) ? 1 : 0);
        job.element = number(index).value_or(-1);
        const auto sampled = number(index + kMaxMemory).value_or(0);
        job.memory_used =
            std::max<std::int64_t>(sampled > 0 ? sampled : number(status + kMaxRss).value_or(0), 0) * kKiB;
        const auto reason = number(index + kExitInfo).value_or(0);
        job.state = number(status) == kDone ? JobState::completed : ending_by_reason(reason);
        if (job.started == 0 && reason == 0) job.state = JobState::cancelled;
        read_reservation(text(kRequest), job);
        // The request as it took effect, with the queue's defaults.
        for (auto place = index; place < tokens_.size(); ++place) {
            if (text(place).starts_with("select[")) read_reservation(text(place), job);
        }
    }

    std::vector<LsfToken> tokens_;
    std::string name_;
};

}  // namespace

std::unique_ptr<RecordReader> make_lsf_reader() { return std::make_unique<LsfLogReader>(); }

}  // namespace ferry
