#include "science_app.h"

#include <boinc_api.h>

#include <filesystem>
#include <fstream>
#include <iostream>
#include <sstream>
#include <stdexcept>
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

void crunch(const std::function<ComputeRound()>& prepare) {
    int first = 0;
    int count = 0;
    if (!(std::ifstream{resolved("in")} >> first >> count))
        throw std::runtime_error{"cannot read the input"};
    std::vector<std::string> lines = load_checkpoint();
    std::cerr << "Beginning with " << lines.size() << " of " << count << " rounds done\n";
    const auto fraction_done = [&] { return static_cast<double>(lines.size()) / count; };
    boinc_fraction_done(fraction_done());

    const ComputeRound compute_round = prepare();

    while (std::ssize(lines) < count) {
        const int round = first + static_cast<int>(lines.size());
        // A process should not be ended while the driver has work of its.
        boinc_begin_critical_section();
        lines.push_back(result_line(round, compute_round(round)));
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

int run_app(const std::function<ComputeRound()>& prepare) {
    BOINC_OPTIONS options;
    boinc_options_defaults(options);
    options.normal_thread_priority = 1;
    boinc_init_options(&options);
    try {
        crunch(prepare);
    } catch (const std::exception& error) {
        std::cerr << error.what() << '\n';
        return boinc_finish(1);
    }
    return boinc_finish(0);
}

}  // namespace science
