// The form of the tables that lead tasks and files from state to state.
#pragma once

#include <variant>

namespace divvy {

// A row: in the state `From`, the event `On` is given to `Handler`. Says whether it applied.
template <class From, class On, auto Handler, class Change, class Event>
bool on(Change& change, const Event& event) {
    if (!std::holds_alternative<From>(change.from()) || !std::holds_alternative<On>(event))
        return false;
    Handler(change, std::get<On>(event));
    return true;
}

// An event without a row comes too late to matter, as when a task is aborted twice.
void take_row(const auto& table, auto& change, const auto& event) {
    for (const auto row : table) {
        if (row(change, event)) return;
    }
}

}  // namespace divvy
