// Removes the containers and images that tasks leave behind. A wrapper removes its own when it
// finishes, but not when its task is aborted or dropped while it is not running.
#pragma once

#include <set>
#include <string>

#include "daemon/core/inputs.h"
#include "daemon/core/store.h"
#include "plan/limits/launch.h"

namespace divvy {

class Containers {
public:
    Containers(EventLoop& loop, const State& state, const Inputs& inputs)
        : loop_{loop}, state_{state}, inputs_{inputs} {}

    // To be called after each change of the state.
    void keep_up();

private:
    std::set<Container> wanted() const;
    void look_for_leftovers(const std::string& engine);
    bool is_leftover(const std::string& name, std::string Container::*kind) const;

    EventLoop& loop_;
    const State& state_;
    const Inputs& inputs_;
    std::set<Container> known_;
    bool has_looked_ = false;
};

// It blocks. The image stays.
void remove_container(const Container& container);

}  // namespace divvy
