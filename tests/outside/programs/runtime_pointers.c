// Starts NVIDIA's static CUDA runtime, with which it is linked, and prints the library and name of
// each function whose address the runtime then holds in the program's static data.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>

// NOLINTBEGIN(readability-identifier-naming,cppcoreguidelines-avoid-non-const-global-variables)
int cudaFree(void* memory);
extern void* __data_start[];
extern void* _end[];
// NOLINTEND(readability-identifier-naming,cppcoreguidelines-avoid-non-const-global-variables)

int main(void) {
    cudaFree(NULL);
    for (void** word = __data_start; word < (void**)_end; ++word) {
        Dl_info found;
        if (dladdr(*word, &found) == 0) continue;
        printf("%s %s\n", found.dli_saddr == *word ? found.dli_sname : "-", found.dli_fname);
    }
    return 0;
}
