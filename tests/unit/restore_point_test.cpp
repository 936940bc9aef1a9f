// Copying a task's files and putting them back, and telling a whole finish from an emptied one.
#include <gmock/gmock.h>

#include <random>

#include "host/app/restore_point.h"
#include "host/app/run_mark.h"
#include "host/app/slot.h"

namespace divvy::restore_points {
namespace {

struct Slot : testing::Test {
    Slot() {
        EXPECT_TRUE(make_folder(places.slot / "inner"));
        EXPECT_TRUE(write_file(places.slot / "inner/checkpoint", std::string{"step\n\0 1", 8}));
        EXPECT_TRUE(write_file(output, "line 1\n"));
    }
    ~Slot() override { remove_path(root); }

    // As the next client would read it.
    std::vector<TaskFile> copy(const std::vector<TaskFile>& earlier = {}) const {
        return read_restore_point(
                   write_restore_point({.files = copy_task_files(places, earlier).value()}))
            .value()
            .files;
    }
    void finish() const {
        EXPECT_TRUE(write_run_mark({places}, Durability::cached));
        EXPECT_TRUE(write_file(places.slot / slot_file::finish, "0\n"));
        close_run(RunMark{places});
    }

    Path root =
        std::filesystem::temp_directory_path() / fmt::format("divvy-{}", std::random_device{}());
    Path output = root / "out";
    TaskPlaces places{root / "slot", {output}};
};

TEST_F(Slot, IsPutBackAsItWasButForWhatIsTheClients) {
    const std::vector<TaskFile> files = copy();
    EXPECT_TRUE(write_file(places.slot / "inner/checkpoint", "step 2"));
    EXPECT_TRUE(write_file(places.slot / "newer", ""));
    EXPECT_TRUE(write_file(places.slot / slot_file::errors, "said"));
    EXPECT_TRUE(write_file(output, ""));

    ASSERT_TRUE(can_restore(places, files));
    EXPECT_TRUE(restore_task_files(places, files));
    EXPECT_EQ(text_of_file(places.slot / "inner/checkpoint"), std::string("step\n\0 1", 8));
    EXPECT_EQ(text_of_file(output), "line 1\n");
    EXPECT_FALSE(path_exists(places.slot / "newer"));
    EXPECT_EQ(text_of_file(places.slot / slot_file::errors), "said");
}

TEST_F(Slot, IsNotCopiedAgainWhileNothingChanges) {
    EXPECT_FALSE(copy_task_files(places, copy()));
}

TEST_F(Slot, KeepsALargeFileThatHasNotChangedWhereItIs) {
    const Path large = places.slot / "database";
    EXPECT_TRUE(write_file(large, std::string(2 << 20, 'x')));
    const std::vector<TaskFile> first = copy();
    EXPECT_TRUE(append_to_file(output, "line 2\n"));
    const std::vector<TaskFile> second = copy(first);
    EXPECT_FALSE(find_task_file(second, "database")->content);

    EXPECT_TRUE(restore_task_files(places, second));
    EXPECT_EQ(size_of_file(large), Bytes{2 << 20});
    EXPECT_TRUE(write_file(large, std::string(2 << 20, 'y')));
    EXPECT_FALSE(can_restore(places, second));
}

TEST_F(Slot, CutsBackAnOutputThatIsTooLargeToCopy) {
    EXPECT_TRUE(write_file(output, std::string(33 << 20, 'x')));
    const std::vector<TaskFile> files = copy();
    EXPECT_TRUE(append_to_file(output, "not synced"));
    ASSERT_TRUE(can_restore(places, files));
    EXPECT_TRUE(restore_task_files(places, files));
    EXPECT_EQ(size_of_file(output), Bytes{33 << 20});
}

TEST_F(Slot, KeepsTwoNamesOfOneFileTogether) {
    create_hard_link(places.slot / "inner/checkpoint", places.slot / "twin");
    EXPECT_TRUE(restore_task_files(places, copy()));
    EXPECT_TRUE(write_file(places.slot / "twin", "step 3"));
    EXPECT_EQ(text_of_file(places.slot / "inner/checkpoint"), "step 3");
}

TEST_F(Slot, LeavesAnOutputAloneThatHasBeenHandedIn) {
    const std::vector<TaskFile> files = copy();
    EXPECT_TRUE(append_to_file(output, "line 2\n"));
    EXPECT_TRUE(restore_task_files({places.slot, {Path{}}}, files));
    EXPECT_EQ(text_of_file(output), "line 1\nline 2\n");
}

TEST_F(Slot, HasNoRestorePointThatIsCutShort) {
    const std::string text = write_restore_point({{"url", "name"}, {}, copy()});
    for (std::size_t size = 0; size < text.size(); ++size)
        EXPECT_FALSE(read_restore_point(text.substr(0, size))) << size;
}

TEST_F(Slot, HasAWholeFinishOnlyWithTheBytesThatTheAppLeft) {
    finish();
    for (const std::string& damage : {std::string{}, std::string{"line"}, std::string(7, '\0')}) {
        EXPECT_TRUE(write_file(output, damage));
        EXPECT_FALSE(is_finish_whole(places, {output}));
    }
    EXPECT_TRUE(write_file(output, "line 1\n"));
    EXPECT_TRUE(is_finish_whole(places, {output}));
    EXPECT_TRUE(write_file(places.slot / slot_file::finish, ""));
    EXPECT_FALSE(is_finish_whole(places, {output}));
}

TEST_F(Slot, HasAWholeFinishWhileItsOutputIsBeingPacked) {
    finish();
    EXPECT_TRUE(move_file(output, unpacked_output(places.slot, 0)));
    EXPECT_TRUE(write_file(output, "half packed"));
    EXPECT_TRUE(is_finish_whole(places, {output}));
}

TEST_F(Slot, LosesItsMarkWhenItsAppStopsWithoutFinishing) {
    EXPECT_TRUE(write_run_mark({places, 7}, Durability::cached));
    EXPECT_EQ(read_run_mark(places.slot).value().client_pid, 7);
    close_run(RunMark{places});
    EXPECT_FALSE(read_run_mark(places.slot));
}

}  // namespace
}  // namespace divvy::restore_points
