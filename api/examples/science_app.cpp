// OpenCL's header must come first: BOINC's hold a cut-down copy under the same guard.
#include "science_app.h"

#include <boinc_api.h>
#include <boinc_opencl.h>

#include <filesystem>
#include <fstream>
#include <iostream>
#include <sstream>
#include <string>

namespace science {
namespace {

constexpr const char* checkpoint_file = "checkpoint";

std::string resolved(const char* logical_name) {
    std::string path;
    boinc_resolve_filename_s(logical_name, path);
    return path;
}

// Whole or not at all, whenever the process is killed.
void save(const std::vector<std::string>& lines, const std::string& path) {
    const std::string draft = path + ".new";
    std::ofstream out{draft};
    for (const std::string& line : lines) out << line << '\n';
    out.close();
    if (!out) throw std::runtime_error{"cannot write " + path};
    std::filesystem::rename(draft, path);
}

std::vector<std::string> load_checkpoint() {
    std::vector<std::string> lines;
    std::ifstream in{checkpoint_file};
    for (std::string line; std::getline(in, line);) lines.push_back(line);
    return lines;
}

std::string result_line(int round, const std::vector<double>& results) {
    std::ostringstream line;
    line.precision(17);
    line << round;
    for (const double result : results) line << ' ' << result;
    return line.str();
}

void crunch(int argc, char** argv, const Science& science) {
    int first = 0;
    int count = 0;
    if (!(std::ifstream{resolved("in")} >> first >> count))
        throw std::runtime_error{"cannot read the input"};
    std::vector<std::string> lines = load_checkpoint();
    std::cerr << "Beginning with " << lines.size() << " of " << count << " rounds done\n";
    const auto fraction_done = [&] { return static_cast<double>(lines.size()) / count; };
    boinc_fraction_done(fraction_done());

    cl_device_id device = nullptr;
    cl_platform_id platform = nullptr;
    check(boinc_get_opencl_ids(argc, argv, 0, &device, &platform), "find the GPU");
    Compute compute{device, science.source, science.kernel_name};

    while (std::ssize(lines) < count) {
        const int round = first + static_cast<int>(lines.size());
        // A process should not be ended while the driver has work of its.
        boinc_begin_critical_section();
        lines.push_back(result_line(round, science.compute_round(compute, round)));
        boinc_fraction_done(fraction_done());
        if (boinc_time_to_checkpoint() != 0) {
            save(lines, checkpoint_file);
            boinc_checkpoint_completed();
        }
        boinc_end_critical_section();
    }
    save(lines, resolved("out"));
}

}  // namespace

int run_app(int argc, char** argv, const Science& science) {
    BOINC_OPTIONS options;
    boinc_options_defaults(options);
    options.normal_thread_priority = 1;
    boinc_init_options(&options);
    try {
        crunch(argc, argv, science);
    } catch (const std::exception& error) {
        std::cerr << error.what() << '\n';
        return boinc_finish(1);
    }
    return boinc_finish(0);
}

}  // namespace science
