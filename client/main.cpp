// divvy: the client.
#include <cstdio>

#include "daemon/startup/client.h"
#include "demo/demo.h"
#include "host/process/descriptor_limit.h"

int main(int argc, char** argv) {
    using namespace divvy;
    const std::vector<std::string> words(argv + 1, argv + argc);
    const Result<Flags> flags = parse_flags(words);
    if (!flags) {
        fmt::print(stderr, "divvy: {}\n\n{}", flags.error(), usage());
        return 1;
    }
    if (flags->help || flags->version) {
        fmt::print("{}", flags->help ? usage() : version_line());
        return 0;
    }
    raise_descriptor_limit();
    const Result<> done = flags->demo ? run_demo(*flags) : run_client(*flags);
    if (!done) fmt::print(stderr, "divvy: {}\n", done.error());
    return done ? 0 : 1;
}
