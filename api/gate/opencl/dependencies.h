// Which commands cannot run until the app completes a user event.
//
// Such a command is not in flight: it uses no device time, and waiting for it might wait for ever.
// Its status does not tell, as drivers differ on whether it is queued or submitted.
#pragma once

#include <array>
#include <cstdint>

#include "gate/list.h"
#include "gate/pacing/work.h"

namespace divvy::gate {

// What a command waits for in a queue that is out of order, besides its events.
struct Ordering {
    bool follows_all = false;   // all before it
    bool precedes_all = false;  // and all after it wait for it
};

class Dependencies {
public:
    using Id = std::uint64_t;

    struct Command {
        void* queue = nullptr;
        bool is_out_of_order = false;
        Ordering ordering;
        Kind kind = 0;  // 0 if it is not paced
    };

    // A command that is no longer blocked.
    struct Freed {
        Id id = 0;
        Command command;
        void* event = nullptr;
        bool is_queue_gone = false;
    };

    bool is_empty() const { return nodes_.size() == gone_; }
    bool has_commands_in(const void* queue) const;
    bool is_open(const void* event) const { return user_event(event) != nullptr; }

    // Notes an open user event.
    void open(void* event);
    // For a user event whose handle has gone to another event.
    void abandon(const void* event);
    // Notes the command if it is blocked, and otherwise gives 0.
    Id add(const Command& command, std::span<const void* const> events);
    // Gives false if the command has been freed since it was added.
    bool set_event(Id id, void* event);
    // For a command that the driver has refused.
    void withdraw(Id id);
    // For a queue whose handle may come again.
    void forget(const void* queue);

    // The first paced command that completing the user event would free, or 0.
    Kind first_freed_by(const void* event);
    // Takes out the user event, and gives the commands that only it has blocked, in their order.
    // The caller releases the list.
    List<Freed> complete(const void* event);

    // Drivers differ on what becomes of the commands behind a user event that is set to an error:
    // they fail, run, or never end. So they stay blocked until their queue is seen to go on.
    void fail(const void* event);
    // The event of the queue's last blocked command that has one, or null.
    void* last_event_in(const void* queue) const;
    // Gives the commands that were blocked only by failures.
    List<Freed> revive(const void* queue);

    // Frees all memory.
    void clear();

private:
    // A program may have tens of thousands of these, so no common call looks at them all.
    struct Node : Freed {
        List<Id> waits_for;
        List<Id> dependents;
        bool is_user_event = false;
        bool has_failed = false;
        bool is_gone = false;
    };
    struct QueueCount {
        const void* queue = nullptr;
        int commands = 0;
    };

    Node* find(Id id) const;
    Node* with_event(const void* event) const;
    Node* user_event(const void* event) const;
    void count_in(const void* queue, int more);
    void add_predecessors(const Command& command, List<Id>& waits_for) const;
    bool is_met(const Node& node) const;
    bool is_awaited(const Node& node) const;
    void free_from(Node& source, List<Id>& freed);
    List<Freed> take(List<Id> freed);
    void discard(Node& node);
    void compact();

    List<Node> nodes_;  // sorted by id; a node waits only for earlier ones
    std::size_t gone_ = 0;
    std::array<List<Id>, 2048> by_event_{};
    List<QueueCount> queues_;
    Id last_id_ = 0;
};

}  // namespace divvy::gate
