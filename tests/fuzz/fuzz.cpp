// libFuzzer's entry points. FERRY_FUZZ_TARGET picks the parser; the last argument is its corpus.
#include <algorithm>
#include <cstdlib>

#include "fuzz/targets.hpp"
#include "util/environment.hpp"
#include "util/file.hpp"
#include "util/hash.hpp"

namespace {

const ferry::fuzz::Target* target = nullptr;

}  // namespace

extern "C" int LLVMFuzzerInitialize(const int* argc, char*** argv) {
    using namespace ferry;
    const auto found = std::ranges::find(fuzz::targets(), variable("FERRY_FUZZ_TARGET"), &fuzz::Target::name);
    if (found == fuzz::targets().end()) std::abort();
    target = &*found;
    const std::string corpus = (*argv)[*argc - 1];
    for (const auto& sample : is_folder(corpus) ? target->samples() : Strings()) {
        replace_file(absolute_path(to_hex(hash_of(sample)), corpus), sample);
    }
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
    target->run({data, size});
    return 0;
}
