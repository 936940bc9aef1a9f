// Reading app_info.xml.
#include <gmock/gmock.h>

#include "model/base/text.h"
#include "scenario.h"
#include "wire/config/app_info.h"

namespace divvy {
namespace {

using testing::IsEmpty;

constexpr const char* app_info = R"(<app_info>
  <app_version>
    <app_name>fold</app_name>
    <version_num>101</version_num>
    <coproc><type>CUDA</type><count>.33</count></coproc>
    <file_ref><file_name>fold.bin</file_name><main_program/></file_ref>
  </app_version>
  <app><name>fold</name></app>
  <file_info><name>fold.bin</name><executable/></file_info>
</app_info>)";

Parsed<AppCatalog> read(const std::string& text, bool files_exist = true) {
    return read_app_info(text, "app_info.xml", "this-platform",
                         [=](const std::string&) { return files_exist; });
}

TEST(AppInfo, EntriesMayComeInAnyOrder) {
    const Parsed<AppCatalog> parsed = read(app_info);
    EXPECT_THAT(parsed.problems, IsEmpty());
    const AppVersion& version = parsed.value.versions.at(0);
    EXPECT_EQ(version.platform, "this-platform");
    EXPECT_EQ(version.gpu->type, "NVIDIA");
    EXPECT_EQ(version.gpu->count, percent(33));
}

TEST(AppInfo, AVersionThatCannotRunIsLeftOutWithItsLineAndCause) {
    const Parsed<AppCatalog> parsed = read(replace_all(app_info, "<main_program/>", ""));
    EXPECT_THAT(parsed.value.versions, IsEmpty());
    EXPECT_EQ(parsed.problems.at(0).text(),
              "app_info.xml:2: this app version is left out: no <file_ref> has <main_program/>");
}

TEST(AppInfo, AWordForANumberIsAnError) {
    EXPECT_EQ(read(replace_all(app_info, ".33", "third")).problems.at(0).text(),
              "app_info.xml:5: <count> must be a number, not \"third\"");
}

TEST(AppInfo, AMissingProgramIsOnlyAWarning) {
    const Parsed<AppCatalog> parsed = read(app_info, false);
    EXPECT_FALSE(has_error(parsed.problems));
    EXPECT_EQ(parsed.problems.at(0).text(),
              "app_info.xml:9: fold.bin is not in the project's folder");
}

}  // namespace
}  // namespace divvy
