// When projects are contacted, and for how much work.
#include <gmock/gmock.h>

#include "scenario.h"

namespace divvy {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::Field;
using testing::IsEmpty;
using testing::Key;

Scenario empty_queue() {
    Scenario scene = Scenario{}.gpu(4);
    scene.project("a");
    scene.preferences.work_buffer = 2h;
    scene.preferences.extra_work_buffer = 8h;
    return scene;
}

std::map<std::string, WorkRequest> work_asked(const Scenario& scene) {
    const std::vector<Contact> contacts = scene.fetch().contacts;
    return contacts.empty() ? std::map<std::string, WorkRequest>{} : contacts.front().work;
}

TEST(Fetch, AQuarterOfAGpuAsksForAQuarterOfTheBuffer) {
    const auto work = work_asked(empty_queue().percent_for("a", 25));
    EXPECT_EQ(work.at("ATI").duration, 150min);
    EXPECT_EQ(work.at("ATI").instances, 1);
    EXPECT_EQ(work.at("CPU").duration, 40h);
}

TEST(Fetch, AFullQueueIsReviewedWhenItWillRunLow) {
    Scenario scene = empty_queue().max_percent(50).gpu_tasks("a", 3);
    scene.project("a").resources_without_apps = {"CPU"};
    const FetchPlan plan = scene.fetch();
    EXPECT_THAT(plan.contacts, IsEmpty());
    EXPECT_EQ(plan.valid_until, scene.now + 4h);
}

TEST(Fetch, NoGpuWorkIsAskedForWhereItCouldNotRun) {
    Scenario switched_off = empty_queue();
    switched_off.state.gpu_mode.lasting = Mode::off;
    Scenario posing = empty_queue();
    posing.gpus[0].is_posing = true;
    for (const Scenario& scene : {switched_off, posing, empty_queue().percent_for("a", 0)}) {
        EXPECT_FALSE(work_asked(scene).contains("ATI"));
        EXPECT_TRUE(work_asked(scene).contains("CPU"));
    }
}

TEST(Fetch, TheServersDelayIsKeptEvenForAReport) {
    Scenario scene = empty_queue().gpu_tasks("a", 1);
    scene.task("a_0").state = task_state::ReadyToReport{};
    scene.project("a").no_contact_before = scene.now + 7s;
    const FetchPlan plan = scene.fetch();
    EXPECT_THAT(plan.contacts, IsEmpty());
    EXPECT_EQ(plan.valid_until, scene.now + 7s);
}

TEST(Fetch, AFinishedTaskIsReportedWithinTheHour) {
    Scenario scene = empty_queue().gpu_tasks("a", 1);
    scene.state.run_mode.lasting = Mode::off;
    scene.task("a_0").state = task_state::ReadyToReport{{.completed = scene.now}};
    EXPECT_THAT(scene.fetch().contacts, IsEmpty());
    scene.now += 1h;
    EXPECT_EQ(scene.fetch().contacts.at(0).reason, ContactReason::results_due);
}

TEST(Fetch, TheUsersUpdatePassesASuspendedNetworkForFiveMinutes) {
    Scenario scene = empty_queue();
    scene.state.network_mode.lasting = Mode::off;
    scene.project("a").pending_contact = ContactReason::user_request;
    scene.project("a").asked_by_user = scene.now;
    EXPECT_THAT(scene.fetch().contacts.at(0).work, IsEmpty());
    scene.now += 5min;
    EXPECT_THAT(scene.fetch().contacts, IsEmpty());
}

TEST(Fetch, NothingIsAskedWithoutANetworkOrOfAProjectThatIsToGetNoMore) {
    Scenario offline = empty_queue();
    offline.state.network_mode.lasting = Mode::off;
    Scenario no_more = empty_queue();
    no_more.project("a").no_new_work = true;
    EXPECT_THAT(offline.fetch().contacts, IsEmpty());
    EXPECT_THAT(no_more.fetch().contacts, IsEmpty());
}

TEST(Fetch, ProjectsAreAskedForTheirPartsOfTheBuffer) {
    Scenario scene = empty_queue();
    scene.project("b").resource_share = 300;
    const std::vector<Contact> contacts = scene.fetch().contacts;
    EXPECT_NEAR(contacts.at(1).work.at("CPU").duration / 1h, 30, 0.01);
    EXPECT_NEAR(contacts.at(0).work.at("CPU").duration / 1h, 10, 0.01);
}

TEST(Fetch, ABackupProjectIsAskedOnlyForWhatIsIdleAndForNoBuffer) {
    Scenario scene = empty_queue().cpu_tasks("b", 3);
    scene.project("a").resource_share = 0;
    EXPECT_THAT(scene.fetch().contacts,
                ElementsAre(Field(&Contact::project_url, Scenario::url("b"))));
    scene.project("b").no_new_work = true;
    EXPECT_EQ(work_asked(scene).at("CPU").instances, 1);
    EXPECT_EQ(work_asked(scene).at("CPU").duration, 1s);
}

TEST(Fetch, AQueueIsKeptToAQuarterOfWhatItsDeadlinesAllowAndOnceTimedToHalf) {
    Scenario scene = empty_queue().cores(1, 1).cpu_tasks("a", 1);
    scene.preferences.extra_work_buffer = 240h;
    scene.task("a_0").deadline = scene.now + 20h;
    EXPECT_NEAR(work_asked(scene).at("CPU").duration / 1h, 4, 0.01);
    Project& project = scene.project("a");
    project.stats_for(project.versions[0]).speeds["CPU"] = project.versions[0].speed();
    EXPECT_NEAR(work_asked(scene).at("CPU").duration / 1h, 9, 0.01);
}

TEST(Fetch, WhatShortDeadlinesKeepOneProjectFromStockingIsNotLeftToAnother) {
    Scenario scene = empty_queue().cores(2, 1).cpu_tasks("a", 12).cpu_tasks("b", 1);
    scene.preferences.work_buffer = 20h;
    scene.preferences.extra_work_buffer = 0h;
    for (Task& task : scene.project("a").tasks) task.deadline = scene.now + 30h;
    const std::vector<Contact> contacts = scene.fetch().contacts;
    EXPECT_NEAR(contacts.back().work.at("CPU").duration / 1h, 19, 0.01);
}

TEST(Fetch, AnEmptyQueueGoesByTheLastDeadlineOrElseTakesHalfADayAtFirst) {
    Scenario scene = empty_queue().cores(1, 1).cpu_tasks("a", 0);
    scene.preferences.work_buffer = 240h;
    EXPECT_NEAR(work_asked(scene).at("CPU").duration / 1h, 12, 0.01);
    scene.project("a").stats_for(scene.project("a").versions[0]).time_allowed = 10h;
    EXPECT_NEAR(work_asked(scene).at("CPU").duration / 1h, 2.5, 0.01);
}

TEST(Fetch, ASuspendedTaskBarsItsResourceAlone) {
    Scenario scene = empty_queue().cpu_tasks("a", 1);
    scene.task("a_0").suspended = true;
    EXPECT_THAT(work_asked(scene), ElementsAre(Key("ATI")));
}

TEST(Fetch, MinimalWorkIsOneTaskForEachDevice) {
    Scenario scene = empty_queue();
    scene.config.options.fetch_minimal_work = true;
    EXPECT_EQ(work_asked(scene).at("CPU").instances, 4);
    EXPECT_EQ(work_asked(scene).at("CPU").duration, 1s);
}

}  // namespace
}  // namespace divvy
