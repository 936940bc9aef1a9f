// Which commands wait for the app, and which a completed user event frees.
#include "gate/opencl/dependencies.h"

#include <gmock/gmock.h>

namespace divvy::gate::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

// Queues and events are letters, and a command is known by its kind.
class UserEvents : public testing::Test {
protected:
    void* handle(char name) { return &handles_.at(name); }

    // Queue 'o' is out of order. Says whether the command is blocked.
    bool add(Kind kind, char queue, const std::string& awaited = "", char event = 0,
             Ordering ordering = {}) {
        std::vector<const void*> events;
        for (const char name : awaited) events.push_back(handle(name));
        last_ = graph_.add({handle(queue), queue == 'o', ordering, kind}, events);
        if (last_ != 0 && event != 0) graph_.set_event(last_, handle(event));
        return last_ != 0;
    }

    std::vector<Kind> complete(char event) { return kinds_of(graph_.complete(handle(event))); }

    static std::vector<Kind> kinds_of(List<Dependencies::Freed> freed) {
        std::vector<Kind> kinds;
        for (const Dependencies::Freed& node : freed) kinds.push_back(node.command.kind);
        freed.release();
        return kinds;
    }

    void SetUp() override {
        graph_.open(handle('U'));
        graph_.open(handle('V'));
    }

    void TearDown() override {
        complete('U');
        complete('V');
        EXPECT_TRUE(graph_.is_empty());
        graph_.clear();
    }

    Dependencies graph_;
    Dependencies::Id last_ = 0;
    std::array<char, 128> handles_{};
};

TEST_F(UserEvents, BlockWhatFollowsInTheQueueButNotOtherQueues) {
    EXPECT_FALSE(add(1, 'a'));
    EXPECT_TRUE(add(2, 'a', "U"));
    EXPECT_TRUE(add(3, 'a'));
    EXPECT_FALSE(add(4, 'b'));
    EXPECT_EQ(graph_.first_freed_by(handle('U')), 2);
    EXPECT_THAT(complete('U'), ElementsAre(2, 3));
    EXPECT_FALSE(add(5, 'a', "U"));
}

TEST_F(UserEvents, BlockAcrossQueuesThroughOtherCommandsEvents) {
    add(1, 'a', "U", 'e');
    EXPECT_TRUE(add(2, 'b', "e", 'f'));
    EXPECT_TRUE(add(3, 'c', "fV"));
    EXPECT_THAT(complete('U'), ElementsAre(1, 2));
    EXPECT_THAT(complete('V'), ElementsAre(3));
}

TEST_F(UserEvents, CompletedInReverseFreeNothingUntilTheFirstIs) {
    add(1, 'a', "U");
    add(2, 'a', "V");
    EXPECT_EQ(graph_.first_freed_by(handle('V')), 0);
    EXPECT_THAT(complete('V'), IsEmpty());
    EXPECT_THAT(complete('U'), ElementsAre(1, 2));
}

TEST_F(UserEvents, BlockAnUnorderedQueueOnlyThroughMarkersAndBarriers) {
    add(1, 'o', "U");
    EXPECT_FALSE(add(2, 'o'));
    EXPECT_TRUE(add(3, 'o', "", 0, {.follows_all = true}));
    EXPECT_FALSE(add(4, 'o'));
    EXPECT_TRUE(add(5, 'o', "V", 0, {.precedes_all = true}));
    EXPECT_TRUE(add(6, 'o'));
    EXPECT_THAT(complete('V'), ElementsAre(5, 6));
    EXPECT_THAT(complete('U'), ElementsAre(1, 3));
}

TEST_F(UserEvents, BlockNothingThroughACommandThatTheDriverRefused) {
    add(1, 'a', "U");
    graph_.withdraw(last_);
    EXPECT_FALSE(add(2, 'a'));
}

TEST_F(UserEvents, ThatFailBlockUntilTheQueueIsSeenToGoOn) {
    graph_.fail(handle('U'));
    EXPECT_TRUE(add(1, 'a', "U", 'e'));
    EXPECT_TRUE(add(2, 'a', "V"));
    EXPECT_THAT(complete('U'), IsEmpty());
    EXPECT_EQ(graph_.last_event_in(handle('a')), handle('e'));

    EXPECT_THAT(kinds_of(graph_.revive(handle('a'))), ElementsAre(1));
    EXPECT_THAT(complete('V'), ElementsAre(2));
    EXPECT_FALSE(add(3, 'a'));
    graph_.open(handle('U'));
}

TEST_F(UserEvents, InTheirThousandsFreeTheirCommandsInOrder) {
    std::vector<char> events(20'000);
    Kind kind = 0;
    for (char& event : events) {
        graph_.open(&event);
        const std::array<const void*, 1> awaited{&event};
        ASSERT_NE(graph_.add({.queue = handle('a'), .kind = ++kind}, awaited), 0);
    }
    for (std::size_t i = 0; i < events.size(); i += 2) {
        ASSERT_THAT(kinds_of(graph_.complete(&events[i + 1])), IsEmpty());
        ASSERT_THAT(kinds_of(graph_.complete(&events[i])), ElementsAre(i + 1, i + 2));
    }
    EXPECT_FALSE(graph_.has_commands_in(handle('a')));
}

TEST_F(UserEvents, DoNotBlockANewQueueWithTheHandleOfAReleasedOne) {
    add(1, 'a', "U");
    graph_.forget(handle('a'));
    EXPECT_FALSE(add(2, 'a'));
    EXPECT_THAT(complete('U'), ElementsAre(1));
}

}  // namespace
}  // namespace divvy::gate::test
