// Runs a program as BOINC's wrapper or a game's launcher does, and writes the file by which a task
// succeeds. Its arguments are NAME=VALUE for each variable to set, and then the command.
//
// Like the wrapper, it hands down none of Divvy's variables if it has any to set. It writes those
// that it got to the file "variables". A DLL in place of a program runs in this process.
#include <windows.h>

#include <cstdlib>
#include <fstream>
#include <iostream>
#include <span>
#include <string>
#include <string_view>

int main(int argc, char** argv) {
    std::span words{argv + 1, argv + argc};
    std::string environment;
    for (; !words.empty() && std::string_view{words[0]}.find('=') != std::string::npos;
         words = words.subspan(1)) {
        environment += words[0] + std::string(1, '\0');
    }
    if (std::string_view{words[0]}.ends_with(".dll")) {
        void* const run = reinterpret_cast<void*>(GetProcAddress(LoadLibraryA(words[0]), "main"));
        return reinterpret_cast<int (*)(int, char**)>(run)(static_cast<int>(words.size()),
                                                           words.data());
    }
    const bool has_own_environment = !environment.empty();

    std::string ours;
    for (char** each = environ; *each != nullptr; ++each) {
        const std::string setting = *each;
        if (setting.starts_with("DIVVY_") || setting.starts_with("OPENCL_LAYERS")) {
            ours += setting + '\n';
        } else {
            environment += setting + '\0';
        }
    }
    std::ofstream{"variables"} << ours;

    std::string command;
    for (const std::string word : words) command += '"' + word + "\" ";
    std::cerr << "start" << std::endl;
    STARTUPINFOA start{.cb = sizeof start};
    PROCESS_INFORMATION child{};
    if (CreateProcessA(nullptr, command.data(), nullptr, nullptr, TRUE, 0,
                       has_own_environment ? environment.data() : nullptr, nullptr, &start,
                       &child) == 0) {
        return 127;
    }
    DWORD code = 1;
    WaitForSingleObject(child.hProcess, INFINITE);
    GetExitCodeProcess(child.hProcess, &code);
    if (code == 0) std::ofstream{"boinc_finish_called"} << "0\n";
    return static_cast<int>(code);
}
