#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

#include "gate/control_page.h"
#include "gate/sockets.h"

namespace divvy::gate {
namespace {

bool set_lock(int file, int index, short type) {
    struct flock lock {};
    lock.l_type = type;
    lock.l_start = index;
    lock.l_len = 1;
    return fcntl(file, F_OFD_SETLK, &lock) == 0;
}

// The app's own timer may interrupt either call.
int borrow_page(const char* keeper, const char* path) {
    const int line = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    const sockaddr_un address = page_socket_address(keeper, path);
    FileMessage message;
    if (TEMP_FAILURE_RETRY(
            connect(line, reinterpret_cast<const sockaddr*>(&address), sizeof address)) == 0)
        TEMP_FAILURE_RETRY(message.receive(line));
    close(line);
    return message.file();
}

}  // namespace

int open_page(const char* path) {
    if (path == nullptr) return -1;
    const char* const keeper = std::getenv(variable::keeper);
    return keeper == nullptr ? open(path, O_RDWR | O_CLOEXEC) : borrow_page(keeper, path);
}

void close_page(int file) {
    close(file);
}

void* map_page(int file, std::size_t size) {
    if (lseek(file, 0, SEEK_END) != static_cast<off_t>(size)) return nullptr;
    void* const memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    return memory == MAP_FAILED ? nullptr : memory;
}

// A claim is a record lock on the page's byte of the same index.
int claim_worker(int page_file, int index) {
    return set_lock(page_file, index, F_WRLCK) ? index : -1;
}

void drop_claim(int page_file, int claim) {
    set_lock(page_file, claim, F_UNLCK);
}

}  // namespace divvy::gate
