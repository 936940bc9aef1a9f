// A BOINC app on the real library that does as its arguments say, one after the other:
//
//     work SECONDS     takes ten steps a second, each a line in "steps", and checkpoints
//     stuck            never leaves a critical section, and so never obeys a message
//     idle, spin       makes no more progress, without using the CPU or with
//     fork             starts a grandchild in a session of its own, which adds to "child_steps"
//     pause SECONDS    asks for a temporary exit, the first time only
//     trickle TEXT     sends a trickle message, and prints the answer
//     upload           hands in its output early, and prints how that went
//     hold MEBIBYTES   takes that much memory
//     finish STATUS    calls boinc_finish, as happens with 0 after the last argument
//     exit STATUS      exits without it
//     crash
#include <fcntl.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <string>
#include <thread>
#include <vector>

#include "boinc_api.h"
#include "error_numbers.h"

namespace {

std::string resolved(const char* logical_name) {
    std::string path;
    boinc_resolve_filename_s(logical_name, path);
    return path;
}

// It spins for a part of the step, as a checkpoint is known by its CPU time.
void take_step(const char* file) {
    using namespace std::chrono;
    std::ofstream{file, std::ios::app} << getpid() << '\n';
    const auto start = steady_clock::now();
    while (steady_clock::now() < start + milliseconds{2}) {
    }
    std::this_thread::sleep_until(start + milliseconds{100});
}

void work(double seconds) {
    int step = 0;
    std::ifstream{"checkpoint"} >> step;
    std::cerr << "from step " << step << '\n';
    for (; step < seconds * 10; ++step) {
        take_step("steps");
        boinc_fraction_done((step + 1) / (seconds * 10));
        if (boinc_time_to_checkpoint() == 0) continue;
        std::ofstream{"checkpoint.new"} << step + 1;
        std::filesystem::rename("checkpoint.new", "checkpoint");
        boinc_checkpoint_completed();
    }
}

void stall(bool is_busy) {
    for (;;) is_busy ? void(boinc_is_standalone()) : void(sleep(1));
}

void fork_grandchild() {
    if (fork() != 0) return;
    setsid();
    if (fork() != 0) _exit(0);
    std::signal(SIGTERM, SIG_IGN);
    for (;;) take_step("child_steps");
}

void trickle(std::string text) {
    std::string variety = "test";
    boinc_send_trickle_up(variety.data(), text.data());
    std::vector<char> name(256);
    while (boinc_receive_trickle_down(name.data(), static_cast<int>(name.size())) == 0) {
        take_step("steps");
    }
    std::cerr << "trickle down: " << std::ifstream{name.data()}.rdbuf() << '\n';
}

void upload_early() {
    std::string name = "out";
    // After a restart the client may be sending it already.
    if (std::filesystem::create_directory("handed_in"))
        std::ofstream{resolved("out")} << "first part";
    boinc_upload_file(name);
    while (boinc_upload_status(name) == ERR_NOT_FOUND) take_step("steps");
    std::cerr << "upload status: " << boinc_upload_status(name)
              << ", kept: " << std::filesystem::exists(resolved("out")) << '\n';
}

void introduce_itself(const std::vector<std::string>& words) {
    APP_INIT_DATA init;
    boinc_get_init_data(init);
    std::cerr << "arguments:";
    for (const std::string& word : words) std::cerr << " [" << word << ']';
    std::cerr << "\nstandalone: " << boinc_is_standalone() << "\ntask: " << init.result_name
              << "\nuser: " << init.user_name << "\ngpu: " << init.gpu_type << ' '
              << init.gpu_device_num << "\nnice: " << getpriority(PRIO_PROCESS, 0)
              << "\nidle class: " << (sched_getscheduler(0) == SCHED_IDLE) << '\n';
}

}  // namespace

int main(int argc, char** argv) {
    BOINC_OPTIONS options;
    boinc_options_defaults(options);
    // Otherwise the library lowers the priority itself.
    options.normal_thread_priority = 1;
    boinc_init_options(&options);
    const std::vector<std::string> words(argv + 1, argv + argc);
    introduce_itself(words);

    std::string held;
    for (std::size_t i = 0; i < words.size(); ++i) {
        const std::string& word = words[i];
        const std::string value = i + 1 < words.size() ? words[i + 1] : "";
        if (word == "work") work(std::stod(value));
        if (word == "stuck") boinc_begin_critical_section();
        if (word == "idle" || word == "spin") stall(word == "spin");
        if (word == "fork") fork_grandchild();
        if (word == "pause" && open("paused", O_CREAT | O_EXCL | O_WRONLY, 0600) >= 0) {
            boinc_temporary_exit(std::stoi(value), "not enough free GPU memory");
        }
        if (word == "trickle") trickle(value);
        if (word == "upload") upload_early();
        if (word == "hold") held.assign(std::stoul(value) << 20, 'x');
        if (word == "finish") boinc_finish(std::stoi(value));
        if (word == "exit") _exit(std::stoi(value));
        if (word == "crash") std::raise(SIGSEGV);
    }
    std::ofstream{resolved("out")} << "answer to " << std::ifstream{resolved("in")}.rdbuf();
    boinc_finish(0);
}
