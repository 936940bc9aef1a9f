// Preloaded, it shows a program the Landlock of an older kernel. TEST_LANDLOCK_ABI is its ABI, and
// 0 stands for none. The real kernel enforces the rules, and refuses nothing that they leave out.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/syscall.h>

// The error with which that ABI refuses a ruleset, or 0.
static int refusal(const uint64_t* fields, long size, long abi) {
    const int file_rights = abi < 2 ? 13 : abi < 3 ? 14 : abi < 5 ? 15 : abi < 9 ? 16 : 17;
    if ((size > 8 && abi < 4 && fields[1] != 0) || (size > 16 && abi < 6 && fields[2] != 0))
        return E2BIG;
    return fields[0] >> file_rights == 0 ? 0 : EINVAL;
}

long syscall(long number, ...) {
    long words[6];
    va_list list;
    va_start(list, number);
    for (int i = 0; i < 6; ++i) words[i] = va_arg(list, long);
    va_end(list);
    const char* const setting = getenv("TEST_LANDLOCK_ABI");
    if (number == SYS_landlock_create_ruleset && setting != NULL) {
        const long abi = strtol(setting, NULL, 10);
        if (abi > 0 && words[0] == 0) return abi;
        // NOLINTNEXTLINE(performance-no-int-to-ptr): syscall() passes pointers as numbers
        errno = abi == 0 ? ENOSYS : refusal((const uint64_t*)words[0], words[1], abi);
        if (errno != 0) return -1;
    }
    long (*real)(long, ...) = NULL;
    *(void**)&real = dlsym(RTLD_NEXT, "syscall");
    return real(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}
