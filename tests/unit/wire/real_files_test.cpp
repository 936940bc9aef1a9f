// Files that real users, stock BOINC and a real server wrote. They are kept outside the repository.
#include <gmock/gmock.h>

#include "host/system/files.h"
#include "model/base/text.h"
#include "state/new_work.h"
#include "wire/app/app_messages.h"
#include "wire/config/app_config_file.h"
#include "wire/config/app_info.h"
#include "wire/config/cc_config.h"
#include "wire/config/preferences.h"
#include "wire/gui_rpc/gpu_rpc.h"
#include "wire/records/crypto.h"
#include "wire/server/scheduler_reply.h"
#include "wire/server/upload.h"
#include "wire/state/account_file.h"
#include "wire/state/coproc_info.h"
#include "wire/state/journal.h"
#include "wire/state/own_files.h"
#include "wire/state/state_file.h"

namespace divvy {
namespace {

using testing::IsEmpty;

class RealFiles : public testing::Test {
protected:
    void SetUp() override {
        if (!path_exists(SHARED_FILES)) GTEST_SKIP() << "the real files in ../shared are absent";
    }

    static std::string load(const Path& name) { return read_file(SHARED_FILES / name).value(); }

    static std::vector<Path> all_in(const Path& folder) {
        std::vector<Path> paths = entries_of(SHARED_FILES / folder);
        EXPECT_FALSE(paths.empty()) << folder;
        return paths;
    }

    static std::vector<std::string> errors_in(const Problems& problems) {
        std::vector<std::string> texts;
        for (const Problem& problem : problems) {
            if (problem.severity == Severity::error) texts.push_back(problem.text());
        }
        return texts;
    }
};

TEST_F(RealFiles, EveryCcConfigIsUsable) {
    for (const Path& path : all_in("corpus/cc_config")) {
        EXPECT_THAT(errors_in(read_cc_config(load(path)).problems), IsEmpty()) << path;
    }
    const auto saved = read_cc_config(load("captures/datadir/cc_config.saved_by_boincmgr.xml"));
    // Of all that the manager wrote, only this is switched on and has no effect.
    ASSERT_EQ(saved.problems.size(), 1);
    EXPECT_THAT(saved.problems[0].text(), testing::EndsWith("Divvy: cpu_sched"));
}

TEST_F(RealFiles, EveryAppConfigSetsSomething) {
    for (const Path& path : all_in("corpus/app_config")) {
        const Parsed<AppConfig> parsed = read_app_config(load(path), "");
        EXPECT_THAT(errors_in(parsed.problems), IsEmpty()) << path;
        EXPECT_FALSE(parsed.value.is_empty()) << path;
    }
    EXPECT_EQ(read_app_config(load("corpus/app_config/16-comments-inside-values.xml"), "")
                  .value.max_concurrent,
              3);
}

TEST_F(RealFiles, TheGpusThatStockRecordedAreRead) {
    for (const Path& path : all_in("corpus/coproc_info")) {
        EXPECT_THAT(read_coproc_info(load(path)).value(), IsEmpty()) << path;
    }
    const auto devices =
        read_coprocs_of_state(load("corpus/client_state/32-nvidia-no-projects.xml"), "");
    EXPECT_EQ(devices.value().at(0).cuda_index, 0);
    EXPECT_GT(devices.value().at(0).memory, Bytes{1 << 30});
}

TEST_F(RealFiles, EveryAppInfoGivesItsVersions) {
    for (const Path& path : all_in("corpus/app_info")) {
        const auto parsed =
            read_app_info(load(path), "", "", [](const std::string&) { return true; });
        EXPECT_THAT(errors_in(parsed.problems), IsEmpty()) << path;
        EXPECT_FALSE(parsed.value.versions.empty()) << path;
    }
}

TEST_F(RealFiles, OnlyThePreferencesWithPlaceholdersHaveErrors) {
    for (const char* folder : {"corpus/global_prefs", "corpus/global_prefs_override"}) {
        for (const Path& path : all_in(folder)) {
            const auto parsed = contains(folder, "override") ? read_own_preferences(load(path), {})
                                                             : read_web_preferences(load(path), "");
            EXPECT_EQ(has_error(parsed.problems), contains(path.string(), "placeholders")) << path;
        }
    }
}

TEST_F(RealFiles, EveryAccountHasItsKey) {
    for (const Path& path : all_in("corpus/account")) {
        EXPECT_NE(read_account(load(path), "").value().authenticator, "") << path;
    }
}

TEST_F(RealFiles, EveryStateFileKeepsItsTasksThroughARewrite) {
    std::vector<Path> paths = all_in("corpus/client_state");
    paths.emplace_back("captures/datadir/client_state.xml");
    for (const Path& path : paths) {
        const std::string original = load(path);
        const Parsed<State> parsed = read_state(original, "").value();
        EXPECT_THAT(errors_in(parsed.problems), IsEmpty()) << path;
        const std::string rewritten = write_state(parsed.value, {});
        EXPECT_EQ(write_state(read_state(rewritten, "").value().value, {}), rewritten) << path;
        for (const char* tag :
             {"<project>", "<result>", "<workunit>", "<app_version>", "<active_task>"}) {
            EXPECT_EQ(std::ranges::count(split_lines(rewritten), tag, trim),
                      std::ranges::count(split_lines(original), tag, trim))
                << path << tag;
        }
    }
}

TEST_F(RealFiles, EverySchedulerReplyIsRead) {
    std::vector<Path> paths = all_in("corpus/sched_reply");
    std::ranges::copy_if(all_in("captures/scheduler"), std::back_inserter(paths),
                         [](const Path& path) { return contains(path.string(), ".reply"); });
    for (const Path& path : paths) {
        const auto parsed = read_scheduler_reply(load(path));
        ASSERT_TRUE(parsed) << path << parsed.error();
        EXPECT_THAT(errors_in(parsed->problems), IsEmpty()) << path;
    }
}

// Whatever a reply gives must also arrive: a parser that skipped it would report no error.
TEST_F(RealFiles, NothingThatARealServerSentIsPassedOver) {
    for (const Path& path : all_in("captures/scheduler")) {
        if (!contains(path.string(), ".reply")) continue;
        SCOPED_TRACE(path);
        const std::string text = load(path);
        const SchedulerReply reply = read_scheduler_reply(text).value().value;
        const auto count = [&](std::string_view tag) {
            return std::ranges::count_if(split_lines(text), [&](const std::string& line) {
                return trim(line).starts_with(tag);
            });
        };
        EXPECT_EQ(std::ssize(reply.tasks), count("<result>"));
        EXPECT_EQ(std::ssize(reply.workunits), count("<workunit>"));
        EXPECT_EQ(std::ssize(reply.catalog.files), count("<file_info>"));
        EXPECT_EQ(std::ssize(reply.catalog.versions), count("<app_version>"));
        EXPECT_EQ(std::ssize(reply.acknowledged), count("<result_ack>"));
        EXPECT_EQ(std::ssize(reply.to_abort), count("<result_abort>"));
        EXPECT_EQ(std::ssize(reply.messages), count("<message "));
        EXPECT_EQ(std::ssize(reply.trickles), count("<trickle_down>"));
        EXPECT_EQ(std::ssize(reply.feeds.value_or(std::vector<RssFeed>{})), count("<rss_feed>"));
        EXPECT_EQ(reply.global_preferences.empty(), count("<global_preferences>") == 0);
        EXPECT_EQ(reply.project_is_down, count("<project_is_down") > 0);
        EXPECT_EQ(reply.request_delay > Seconds{0}, count("<request_delay>") > 0);
    }
}

TEST_F(RealFiles, GpuWorkFromARealServerIsTakenWhole) {
    Project project;
    const auto reply =
        read_scheduler_reply(load("captures/scheduler/06_gpu_half_and_dp.reply.xml"));
    State state;
    EXPECT_THAT(accept_reply(state, project, reply.value().value, {}, {}, 0), IsEmpty());
    EXPECT_EQ(project.tasks.size(), 5);
    EXPECT_EQ(project.version_of(*project.task("pulsar_2_0"))->gpu->count.percent(), 50);
    EXPECT_EQ(project.workunits.at("nbody_1").command_line, "--secs 1500");
}

TEST_F(RealFiles, ASignatureByBoincsOwnToolHoldsForItsFileAndKeyAlone) {
    const std::string program = load("captures/signing/shapp_1.00");
    const std::string signature = load("captures/signing/shapp_1.00.sig");
    const std::string key = load("captures/signing/code_sign_public");
    EXPECT_TRUE(is_signed(md5_hex(program), signature, key));
    EXPECT_FALSE(is_signed(md5_hex(program + ' '), signature, key));
    EXPECT_FALSE(is_signed(md5_hex(program), signature, load("captures/signing/upload_public")));
    EXPECT_FALSE(is_signed(md5_hex(program), signature, ""));
}

TEST_F(RealFiles, AnUploadBeginsAsStocksDoes) {
    const std::string stock = load("captures/transfer/upload_small.request.txt");
    const File file{
        .name = "fold_first_0_r775890292_0",
        .size = {7},
        .max_size = {100000},
        .md5 = md5_hex("result\n"),
        .upload_certificate = std::string{between(stock, "<xml_signature>\n", "<").value()}};
    const std::string ours = upload_header(file, {}) + "result\n";
    EXPECT_EQ(ours.substr(ours.find("<file_upload>")), stock.substr(stock.find("<file_upload>")));
}

TEST_F(RealFiles, WhatWasStoredInFormat1IsReadWhole) {
    const std::string hangs = load("data/format-1/divvy_hangs.xml");
    EXPECT_EQ(write_hangs(read_hangs(hangs).value()), hangs);

    State state = read_state(load("data/format-1/client_state.xml"), "state").value().value;
    const std::string learned = load("data/format-1/divvy_learned.xml");
    ASSERT_TRUE(read_learned(learned, state));
    EXPECT_EQ(write_learned(state), learned);

    const std::string stored = load("data/format-1/client_state.xml");
    EXPECT_EQ(between(write_state(state, {}), "<project>", "</active_task_set>").value(),
              between(stored, "<project>", "</active_task_set>").value());

    const std::string journal = load("data/format-1/divvy_journal.txt");
    const std::string last_entry = journal.substr(journal.rfind("<entry>"));
    ASSERT_GT(replay_journal(journal, md5_hex(stored), state).value(), 0);
    const Project& project = *state.project(between(last_entry, "<master_url>", "<").value());
    EXPECT_TRUE(journal.ends_with(
        journal_entry(project, *project.task(between(last_entry, "<name>", "<").value()))));

    const std::string history = load("data/format-1/divvy_gpu_history.xml");
    XmlWriter written{"gpu_history"};
    written.field("format", 1);
    write_gpu_histories(written, read_gpu_history_file(history).value());
    EXPECT_EQ(written.finish(), history);
}

TEST_F(RealFiles, TheMasterPageAndASlotsFilesAreRead) {
    EXPECT_EQ(scheduler_urls_in(load("captures/web/master_page.html")).size(), 1);
    EXPECT_EQ(read_temporary_exit(load("captures/slot/boinc_temporary_exit")).value().reason,
              "Not enough free GPU memory");
    EXPECT_TRUE(read_slot_record(load("captures/slot/boinc_task_state.xml"))
                    .value()
                    .progress.has_checkpoint());
}

}  // namespace
}  // namespace divvy
