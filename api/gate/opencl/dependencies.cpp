#include "gate/opencl/dependencies.h"

#include <algorithm>

#include "gate/hash.h"

namespace divvy::gate {

bool Dependencies::has_commands_in(const void* queue) const {
    return std::ranges::count(queues_, queue, &QueueCount::queue) > 0;
}

void Dependencies::open(void* event) {
    abandon(event);
    Node node;
    node.is_user_event = true;
    node.id = ++last_id_;
    if (nodes_.add(node) != nullptr) set_event(node.id, event);
}

void Dependencies::abandon(const void* event) {
    Node* const earlier = user_event(event);
    if (earlier == nullptr) return;
    set_event(earlier->id, nullptr);
    if (!is_awaited(*earlier)) discard(*earlier);
    compact();
}

Dependencies::Id Dependencies::add(const Command& command, std::span<const void* const> events) {
    Node node;
    node.command = command;
    for (const void* const event : events) {
        if (const Node* const awaited = with_event(event)) node.waits_for.add(awaited->id);
    }
    add_predecessors(command, node.waits_for);
    if (node.waits_for.size() == 0) return 0;

    node.id = ++last_id_;
    if (nodes_.add(node) == nullptr) {
        node.waits_for.release();
        return 0;
    }
    for (const Id id : node.waits_for) find(id)->dependents.add(node.id);
    count_in(command.queue, 1);
    return node.id;
}

bool Dependencies::set_event(Id id, void* event) {
    Node* const node = find(id);
    if (node == nullptr) return false;
    if (node->event != nullptr) {
        by_event_[hash_index(node->event, by_event_.size())].remove_if(
            [&](Id each) { return each == id; });
    }
    node->event = event;
    if (event != nullptr) by_event_[hash_index(event, by_event_.size())].add(id);
    return true;
}

// If a later command waits for this one, the node stays as a link to what this one waited for.
void Dependencies::withdraw(Id id) {
    Node* const node = find(id);
    if (node == nullptr) return;
    node->command.kind = 0;
    if (!is_awaited(*node)) discard(*node);
    compact();
}

void Dependencies::forget(const void* queue) {
    if (!has_commands_in(queue)) return;
    for (Node& node : nodes_) node.is_queue_gone |= node.command.queue == queue;
    queues_.remove_if([&](const QueueCount& each) { return each.queue == queue; });
}

Kind Dependencies::first_freed_by(const void* event) {
    Node* const source = user_event(event);
    if (source == nullptr || source->has_failed) return 0;
    List<Id> freed;
    free_from(*source, freed);
    std::ranges::sort(freed);
    Kind first = 0;
    for (const Id id : freed) {
        Node& node = *std::ranges::lower_bound(nodes_, id, {}, &Node::id);
        node.is_gone = false;
        if (first == 0) first = node.command.kind;
    }
    freed.release();
    return first;
}

List<Dependencies::Freed> Dependencies::complete(const void* event) {
    Node* const source = user_event(event);
    List<Id> freed;
    if (source != nullptr && !source->has_failed) free_from(*source, freed);
    return take(freed);
}

void Dependencies::fail(const void* event) {
    if (Node* const node = user_event(event)) node->has_failed = true;
}

void* Dependencies::last_event_in(const void* queue) const {
    if (!has_commands_in(queue)) return nullptr;
    for (const Node* next = nodes_.end(); next != nodes_.begin(); --next) {
        const Node& node = next[-1];
        if (node.command.queue == queue && node.event != nullptr && !node.is_queue_gone)
            return node.event;
    }
    return nullptr;
}

// A command of another queue is taken for a failure unless an open event blocks it directly.
List<Dependencies::Freed> Dependencies::revive(const void* queue) {
    const auto is_open_event = [&](Id id) {
        const Node* const node = find(id);
        return node != nullptr && node->is_user_event && !node->has_failed;
    };
    const auto is_failure = [&](Id id) {
        const Node* const node = find(id);
        return node != nullptr && node->command.queue != queue && !is_open_event(id) &&
               std::ranges::none_of(node->waits_for, is_open_event);
    };
    List<Id> freed;
    if (!has_commands_in(queue)) return {};
    for (Node& node : nodes_) {
        if (node.is_gone || node.is_queue_gone || node.command.queue != queue) continue;
        node.waits_for.remove_if(is_failure);
        if (is_met(node)) free_from(node, freed);
    }
    return take(freed);
}

void Dependencies::clear() {
    for (Node& node : nodes_) {
        if (!node.is_gone) discard(node);
    }
    for (List<Id>& bucket : by_event_) bucket.release();
    nodes_.release();
    queues_.release();
    gone_ = 0;
}

Dependencies::Node* Dependencies::find(Id id) const {
    Node* const node = std::ranges::lower_bound(nodes_, id, {}, &Node::id);
    return node != nodes_.end() && node->id == id && !node->is_gone ? node : nullptr;
}

// The newest, as an abandoned user event may have had the same handle.
Dependencies::Node* Dependencies::with_event(const void* event) const {
    Node* newest = nullptr;
    for (const Id id : by_event_[hash_index(event, by_event_.size())]) {
        Node* const node = find(id);
        if (node != nullptr && node->event == event) newest = node;
    }
    return newest;
}

Dependencies::Node* Dependencies::user_event(const void* event) const {
    Node* const node = with_event(event);
    return node != nullptr && node->is_user_event ? node : nullptr;
}

void Dependencies::count_in(const void* queue, int more) {
    QueueCount* count = std::ranges::find(queues_, queue, &QueueCount::queue);
    if (count == queues_.end()) count = queues_.add({queue});
    if (count != nullptr) count->commands += more;
    queues_.remove_if([](const QueueCount& each) { return each.commands <= 0; });
}

void Dependencies::add_predecessors(const Command& command, List<Id>& waits_for) const {
    if (!has_commands_in(command.queue)) return;
    for (const Node* next = nodes_.end(); next != nodes_.begin(); --next) {
        const Node& node = next[-1];
        if (node.command.queue != command.queue || node.is_gone || node.is_queue_gone) continue;
        const Ordering& theirs = node.command.ordering;
        const bool follows_the_rest =
            !command.is_out_of_order || (theirs.precedes_all && theirs.follows_all);
        if (follows_the_rest || command.ordering.follows_all || theirs.precedes_all)
            waits_for.add(node.id);
        if (follows_the_rest) return;
    }
}

bool Dependencies::is_met(const Node& node) const {
    return std::ranges::none_of(node.waits_for, [&](Id id) { return find(id) != nullptr; });
}

bool Dependencies::is_awaited(const Node& node) const {
    return std::ranges::any_of(node.dependents, [&](Id id) { return find(id) != nullptr; });
}

// Marks the source as gone, with all that only it has blocked, and adds them to the list.
void Dependencies::free_from(Node& source, List<Id>& freed) {
    std::size_t next = freed.size();
    source.is_gone = freed.add(source.id) != nullptr;
    for (; next < freed.size(); ++next) {
        const Node& node = *std::ranges::lower_bound(nodes_, freed.view()[next], {}, &Node::id);
        for (const Id id : node.dependents) {
            Node* const dependent = find(id);
            if (dependent != nullptr && is_met(*dependent))
                dependent->is_gone = freed.add(id) != nullptr;
        }
    }
}

List<Dependencies::Freed> Dependencies::take(List<Id> freed) {
    std::ranges::sort(freed);
    List<Freed> commands;
    for (const Id id : freed) {
        Node& node = *std::ranges::lower_bound(nodes_, id, {}, &Node::id);
        if (!node.is_user_event)
            commands.add({node.id, node.command, node.event, node.is_queue_gone});
        node.is_gone = false;
        discard(node);
    }
    freed.release();
    compact();
    return commands;
}

void Dependencies::discard(Node& node) {
    set_event(node.id, nullptr);
    if (!node.is_user_event && !node.is_queue_gone) count_in(node.command.queue, -1);
    node.waits_for.release();
    node.dependents.release();
    node.is_gone = true;
    ++gone_;
}

void Dependencies::compact() {
    if (2 * gone_ <= nodes_.size()) return;
    nodes_.remove_if([](const Node& node) { return node.is_gone; });
    gone_ = 0;
}

}  // namespace divvy::gate
