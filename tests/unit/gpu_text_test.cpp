// How a GPU is shown.
#include <gmock/gmock.h>

#include "model/base/text.h"
#include "plan/gpu/gpu_report.h"
#include "scenario.h"
#include "view/gpu_text.h"

namespace divvy {
namespace {

using testing::HasSubstr;
using testing::Not;

GpuReport report_of(const Scenario& scene) {
    return describe_gpu(scene.gpus.at(0), scene.plan(), scene.world());
}

std::string text_of(const GpuReport& report) {
    return join(render_gpu(report, {}), "\n");
}

TEST(GpuText, ShowsWhoHoldsEachUnit) {
    EXPECT_THAT(text_of(report_of(Scenario{}.gpu(4).percent_for("a", 25).percent_for("b", 25))),
                HasSubstr("[0 desktop] [1 unused] [2 a] [3 b]"));
}

TEST(GpuText, GroupsTheUnitsOfALargeCard) {
    EXPECT_THAT(text_of(report_of(Scenario{}.gpu(132).percent_for("a", 50))),
                HasSubstr("[0 desktop] [1-65 unused] [66-131 a]"));
}

TEST(GpuText, ClaimsNoUnitForTheDesktopOnACardThatIsSharedInTime) {
    const std::string text = text_of(report_of(Scenario{}.gpu(4, unsplittable)));
    EXPECT_THAT(text, HasSubstr("1 unit reserved as time"));
    EXPECT_THAT(text, Not(HasSubstr("desktop")));
}

TEST(GpuText, NamesAMechanismOnlyOnceEveryTaskHasProvedIt) {
    GpuReport report = report_of(Scenario{}.gpu(4));
    report.slices.at(0).tasks = {{.enforcement = {"sub_device", true}}, {}};
    EXPECT_THAT(text_of(report), HasSubstr("none (so far)"));
    report.slices.at(0).tasks.pop_back();
    EXPECT_THAT(text_of(report), HasSubstr("sub_device"));
}

TEST(GpuText, AServersNameCannotSteerTheTerminal) {
    Scenario scene = Scenario{}.gpu(4).percent_for("a", 25);
    scene.project("a").name = "a\033[2J";
    EXPECT_THAT(text_of(report_of(scene)), Not(HasSubstr("\033")));
}

}  // namespace
}  // namespace divvy
