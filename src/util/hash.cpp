#include "util/hash.hpp"

#include <fmt/core.h>
#include <sys/random.h>
#include <unistd.h>
#include <xxhash.h>

#include <memory>

#include "util/error.hpp"
#include "util/file.hpp"

namespace ferry {

std::uint64_t hash_of(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

std::uint64_t hash_of_file(const std::string& path) {
    constexpr std::size_t kBlock = 1 << 17;
    const std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state(XXH3_createState(), XXH3_freeState);
    XXH3_64bits_reset(state.get());
    const auto file = File::open(path);
    for (std::uint64_t offset = 0;; offset += kBlock) {
        const auto block = file.read_at(offset, kBlock);
        XXH3_64bits_update(state.get(), block.data(), block.size());
        if (block.size() < kBlock) return XXH3_64bits_digest(state.get());
    }
}

std::string to_hex(std::uint64_t number) { return fmt::format("{:016x}", number); }

std::uint64_t random_number() {
    std::uint64_t number = 0;
    // Kernels before 3.17, which some clusters still run, lack the call.
    if (getentropy(&number, sizeof number) != 0 &&
        read(File::open("/dev/urandom").fd(), &number, sizeof number) != sizeof number) {
        throw SystemError("get random bytes");
    }
    return number;
}

}  // namespace ferry
