#include "gate/opencl/dependencies.h"

#include <algorithm>

namespace divvy::gate {

bool Dependencies::has_commands_in(const void* queue) const {
    return std::ranges::any_of(nodes_,
                               [&](const Node& node) { return node.command.queue == queue; });
}

void Dependencies::open(void* event) {
    abandon(event);
    nodes_.add({.id = ++last_id_, .event = event, .is_user_event = true});
}

void Dependencies::abandon(const void* event) {
    Node* const earlier = user_event(event);
    if (earlier == nullptr) return;
    earlier->event = nullptr;
    if (!is_awaited(earlier->id))
        nodes_.remove_if([id = earlier->id](const Node& node) { return node.id == id; });
}

Dependencies::Id Dependencies::add(const Command& command, std::span<const void* const> events) {
    List<Id> waits_for;
    for (const void* const event : events) {
        const Node* node = nodes_.end();
        while (node != nodes_.begin() && node[-1].event != event) --node;
        if (node != nodes_.begin() && event != nullptr) waits_for.add(node[-1].id);
    }
    add_predecessors(command, waits_for);
    if (waits_for.size() == 0) return 0;
    if (nodes_.add({.id = ++last_id_, .command = command, .waits_for = waits_for}) != nullptr)
        return last_id_;
    waits_for.release();
    return 0;
}

bool Dependencies::set_event(Id id, void* event) {
    Node* const node = find(id);
    if (node != nullptr) node->event = event;
    return node != nullptr;
}

// A command that has come to wait for it since then keeps it as a link to what was before.
void Dependencies::withdraw(Id id) {
    Node* const node = find(id);
    if (node == nullptr) return;
    node->command.kind = 0;
    if (is_awaited(id)) return;
    node->waits_for.release();
    nodes_.remove_if([&](const Node& each) { return each.id == id; });
}

void Dependencies::forget(const void* queue) {
    for (Node& node : nodes_) {
        if (node.command.queue == queue) node.is_queue_gone = true;
    }
}

Kind Dependencies::first_freed_by(const void* event) {
    mark_freed_by(user_event(event));
    const Node* const first = std::ranges::find_if(
        nodes_, [](const Node& node) { return node.is_free && node.command.kind != 0; });
    return first == nodes_.end() ? 0 : first->command.kind;
}

List<Dependencies::Node> Dependencies::complete(const void* event) {
    return take_freed_by(user_event(event));
}

void Dependencies::fail(const void* event) {
    if (Node* const node = user_event(event)) node->has_failed = true;
}

void* Dependencies::last_event_in(const void* queue) const {
    for (const Node* next = nodes_.end(); next != nodes_.begin(); --next) {
        const Node& node = next[-1];
        if (node.command.queue == queue && node.event != nullptr && !node.is_queue_gone)
            return node.event;
    }
    return nullptr;
}

// A command of another queue is taken for a failure unless an open event blocks it directly.
List<Dependencies::Node> Dependencies::revive(const void* queue) {
    const auto is_open_event = [&](Id id) {
        const Node* const node = find(id);
        return node != nullptr && node->is_user_event && !node->has_failed;
    };
    const auto is_failure = [&](Id id) {
        const Node* const node = find(id);
        return node != nullptr && node->command.queue != queue && !is_open_event(id) &&
               std::ranges::none_of(node->waits_for, is_open_event);
    };
    for (Node& node : nodes_) {
        if (node.command.queue == queue) node.waits_for.remove_if(is_failure);
    }
    return take_freed_by(nullptr);
}

List<Dependencies::Node> Dependencies::take_freed_by(const Node* source) {
    mark_freed_by(source);
    List<Node> freed;
    for (Node& node : nodes_) {
        if (!node.is_free) continue;
        node.waits_for.release();
        if (!node.is_user_event) freed.add(node);
    }
    nodes_.remove_if([](const Node& node) { return node.is_free; });
    return freed;
}

Dependencies::Node* Dependencies::find(Id id) const {
    Node* const node = std::ranges::lower_bound(nodes_, id, {}, &Node::id);
    return node != nodes_.end() && node->id == id ? node : nullptr;
}

Dependencies::Node* Dependencies::user_event(const void* event) const {
    Node* const node = std::ranges::find_if(
        nodes_, [&](const Node& each) { return each.is_user_event && each.event == event; });
    return node == nodes_.end() || event == nullptr ? nullptr : node;
}

bool Dependencies::is_awaited(Id id) const {
    return std::ranges::any_of(
        nodes_, [&](const Node& node) { return std::ranges::count(node.waits_for, id) > 0; });
}

void Dependencies::add_predecessors(const Command& command, List<Id>& waits_for) const {
    for (const Node* next = nodes_.end(); next != nodes_.begin(); --next) {
        const Node& node = next[-1];
        if (node.command.queue != command.queue || node.is_queue_gone) continue;
        const bool follows_the_rest =
            !command.is_out_of_order ||
            (node.command.ordering.precedes_all && node.command.ordering.follows_all);
        if (follows_the_rest || command.ordering.follows_all || node.command.ordering.precedes_all)
            waits_for.add(node.id);
        if (follows_the_rest) return;
    }
}

void Dependencies::mark_freed_by(const Node* source) {
    const auto is_met = [&](Id id) {
        const Node* const awaited = find(id);
        return awaited == nullptr || awaited->is_free;
    };
    for (Node& node : nodes_) {
        node.is_free = (&node == source && !node.has_failed) ||
                       (!node.is_user_event && std::ranges::all_of(node.waits_for, is_met));
    }
}

}  // namespace divvy::gate
