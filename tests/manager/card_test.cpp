// What a card says limits it, and what its settings show.
#include <gmock/gmock.h>

#include "model/base/boinc_codes.h"
#include "models/gpus/card_settings.h"
#include "models/gpus/card_status.h"
#include "models/statuses.h"

namespace divvy::manager {
namespace {

Share of_card(double percent) {
    return Share::from_percent(percent);
}

struct BusyCard : testing::Test {
    std::string sentence() const { return status_of(gpu, client).sentence.toStdString(); }

    void cap_the_project() {
        gpu.percents = {{"a", of_card(30)}, {"without work", of_card(70)}};
        gpu.slices[0].project_url = "a";
        gpu.slices[0].planned = of_card(30);
    }

    GpuReport gpu{.type = "NVIDIA",
                  .units = 46,
                  .max_percent = Share::whole(),
                  .sharing_setting = "auto",
                  .mechanism = "time_gate",
                  .boinc_share = Share::whole(),
                  .slices = {{.planned = Share::whole(),
                              .tasks = {{.project_url = "a", .enforcement = {"", true}}}}}};
    Mirror::Content client{.projects = {std::make_shared<ProjectRow>(ProjectRow{.key = "a"})}};
};

TEST_F(BusyCard, NamesTheTightestLimit) {
    EXPECT_EQ(sentence(), "Nothing limits this card.");
    gpu.boinc_share = Share::ratio(45, 46);
    EXPECT_EQ(sentence(), "Tasks get all of it but the 2% that is kept for the desktop.");
    gpu.boinc_share = gpu.max_percent = of_card(75);
    EXPECT_EQ(sentence(), "Held to 75% by “Use at most”.");
    gpu.standing_max_percent = Share::whole();
    EXPECT_EQ(sentence(), "A limit of 75% stands in for “Use at most” for now.");
    gpu.slices[0].tasks[0].leaving = true;
    EXPECT_THAT(sentence(), testing::HasSubstr("makes way"));
    gpu.boinc_share = of_card(41.3);
    gpu.shrunk_because = "it is hot";
    EXPECT_EQ(sentence(), "Held to 41% for now, because it is hot.");
    gpu.boinc_share = {};
    EXPECT_EQ(sentence(), "Paused, because it is hot.");
    client.status.activities[1].suspend_reason = suspend_code::by_user;
    EXPECT_EQ(status_of(gpu, client).cure.value().kind, Cure::Kind::resume);
}

TEST(Tray, SaysWhatIsPaused) {
    ClientStatus client;
    client.activities[0].suspend_reason = suspend_code::throttled;
    EXPECT_EQ(status_of(client), "computing is on");
    client.activities[1].suspend_reason = suspend_code::in_use;
    EXPECT_EQ(status_of(client), "GPUs are paused, because the computer is in use");
    client.activities[0].suspend_reason = suspend_code::on_batteries;
    EXPECT_EQ(status_of(client), "paused, because the computer is on batteries");
}

TEST_F(BusyCard, ClaimsNoLimitThatNothingHolds) {
    gpu.boinc_share = gpu.max_percent = of_card(50);
    gpu.slices[0].tasks[0].enforcement = {};
    EXPECT_THAT(sentence(), testing::HasSubstr("have not taken hold"));
    gpu.mechanism = "none";
    EXPECT_THAT(sentence(), testing::StartsWith("Nothing limits this card, because"));
}

TEST_F(BusyCard, LendsTheTimeThatCapsLeaveIdle) {
    cap_the_project();
    EXPECT_EQ(sentence(), "The projects' percentages leave 70% of this card idle.");
    EXPECT_THAT(status_of(gpu, client).cure.value().edits,
                testing::ElementsAre(OptionEdit{&policy_option("lend"), true}));
}

TEST_F(BusyCard, LiftsTheCapsThatLeaveUnitsIdleAsThoseAreNotLent) {
    cap_the_project();
    gpu.mechanism = "sub_device";
    EXPECT_THAT(status_of(gpu, client).cure.value().edits,
                testing::ElementsAre(percentage_edit("a", std::nullopt)));
}

TEST_F(BusyCard, SaysWhyItHasNoTask) {
    gpu.slices[0].tasks.clear();
    EXPECT_EQ(sentence(), "Idle, until a project sends a task for this card.");
    client.tasks.rows = {std::make_shared<TaskRow>(TaskRow{.origin = {.gpu_type = "NVIDIA"},
                                                           .waits_because = "it needs fp64",
                                                           .state = ResultState::ready})};
    EXPECT_EQ(sentence(), "Idle. The next task waits, because it needs fp64.");
    client.gpus = {{.type = "NVIDIA", .slices = {{.tasks = {{}}}}}};
    EXPECT_EQ(sentence(), "Idle, because none of the waiting tasks can run on this card just now.");
    client.tasks = {};
    client.projects = {std::make_shared<ProjectRow>(ProjectRow{.key = "a", .no_new_work = true})};
    EXPECT_EQ(status_of(gpu, client).cure.value().kind, Cure::Kind::allow_new_tasks);
    client.projects.clear();
    EXPECT_EQ(status_of(gpu, client).cure.value().kind, Cure::Kind::add_project);
}

TEST_F(BusyCard, ShowsEachNumberOfTasksAsTheChoiceThatSetIt) {
    for (const Choice& choice : task_count_choices()) {
        GpuSettings settings;
        const OptionEdit edit = edit_for("gpu_usage", choice.value);
        if (edit.value) edit.option->set(settings, *edit.value);
        gpu.gpu_usage = settings.gpu_usage;
        EXPECT_EQ(value_on(gpu, "gpu_usage"), choice.value);
        if (settings.gpu_usage > 0) {
            EXPECT_EQ(QString::number(static_cast<int>(1 / *settings.gpu_usage)), choice.label);
        }
    }
}

TEST_F(BusyCard, AlwaysHasItsReserveAmongTheChoices) {
    for (int number = 0; number < 2 * 2 * 4 * 6; ++number) {
        gpu.mechanism = number % 2 == 0 ? "time_gate" : "sub_device";
        gpu.drives_display = number / 2 % 2 == 0;
        gpu.units = std::array{1, 2, 4, 46}.at(number / 4 % 4);
        gpu.reserve_is_default = number / 16 == 5;
        gpu.reserve_units =
            gpu.reserve_is_default ? static_cast<int>(*gpu.drives_display) : number / 16;
        EXPECT_EQ(std::ranges::count(reserve_choices(gpu), value_on(gpu, "reserve_compute_units"),
                                     &Choice::value),
                  1)
            << number;
    }
}

}  // namespace
}  // namespace divvy::manager
