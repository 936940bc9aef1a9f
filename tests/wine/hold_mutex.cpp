// Holds the stock client's mutex until its input ends. Like that client, it fails if it cannot.
#include <windows.h>

#include <cstdio>

int main() {
    CreateMutexW(nullptr, TRUE, L"Global\\BoincSingleInstance");
    if (GetLastError() == ERROR_ALREADY_EXISTS) return 1;
    std::puts("held");
    std::fflush(stdout);
    std::getchar();
}
