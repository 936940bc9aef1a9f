#include "host/app/kept_tree-posix.h"

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <set>
#include <thread>
#include <utility>

#include "host/process/commands.h"

namespace divvy {

KeptTree::KeptTree(const std::optional<KeptGuest>& guest)
    : tree_{getpid(), guest.has_value()}, guest_{guest.value_or(KeptGuest{})} {}

bool KeptTree::tell_engine(const char* command) const {
    return !guest_.engine.empty() && output_of({guest_.engine, command, guest_.container});
}

ProcessTable KeptTree::read() const {
    return tree_.starts_services || tree_.claimed ? ProcessTable::read()
                                                  : ProcessTable::read_below(tree_.keeper);
}

// A process may fork between reading the tree and the signal, so this repeats until it finds no new
// one. That ends, as stopped or killed processes fork no more.
void KeptTree::signal(int number) const {
    std::set<int> reached;
    for (std::size_t before = 1; before != reached.size();) {
        before = reached.size();
        const ProcessTable processes = read();
        for (const int pid : processes.members_of(tree_)) {
            if (reached.insert(pid).second) processes.signal(pid, number);
        }
        if (number != SIGSTOP && number != SIGKILL) return;
    }
}

void KeptTree::obey(Order order) {
    switch (order) {
        case Order::freeze: return signal(SIGSTOP);
        case Order::pause_container:
            has_paused_container_ = has_paused_container_ || tell_engine("pause");
            return has_paused_container_ ? signal(SIGSTOP) : void();
        case Order::thaw:
            if (std::exchange(has_paused_container_, false)) tell_engine("unpause");
            return signal(SIGCONT);
        case Order::terminate: return signal(SIGTERM);
        case Order::kill: return signal(SIGKILL);
        case Order::claim: return;
    }
}

void KeptTree::claim(int pid) {
    tree_.claimed = ProcessTable::read().id_of(pid);
}

void KeptTree::end() {
    int status = 0;
    // Services stay, and what is claimed is not a child, so neither can be waited for.
    for (int tries = 0; (tree_.starts_services || tree_.claimed) && tries < 200; ++tries) {
        obey(Order::kill);
        const ProcessTable processes = read();
        if (std::ranges::all_of(processes.members_of(tree_),
                                [&](int pid) { return processes.has_ended(pid); }))
            break;
        std::this_thread::sleep_for(std::chrono::milliseconds{10});
    }
    while (!tree_.starts_services && waitpid(-1, &status, WNOHANG) >= 0) {
        obey(Order::kill);
        waitpid(-1, &status, 0);
        while (waitpid(-1, &status, WNOHANG) > 0) {
        }
    }
}

}  // namespace divvy
