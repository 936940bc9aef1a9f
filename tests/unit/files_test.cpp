// The file calls that each system does in its own way.
#include "host/system/files.h"

#include <gmock/gmock.h>

#include <fstream>

#include "host/process/child_process.h"

namespace divvy {
namespace {

class Files : public testing::Test {
protected:
    void SetUp() override { ASSERT_TRUE(make_folder(folder / "inner")); }
    void TearDown() override {
        EXPECT_TRUE(remove_path(folder));
        EXPECT_FALSE(path_exists(folder));
    }

    const Path folder = Path{testing::TempDir()} / fmt::format("divvy é 測 🚀 {}", own_process_id());
    const Path file = folder / "inner/ü.txt";
    const std::string bytes{"one\r\ntwo\n\x1a\0three", 16};
};

TEST_F(Files, KeepEveryByteThroughReplacingAppendingCopyingAndPacking) {
    ASSERT_TRUE(write_file(file, "a longer text that is to be gone afterwards"));
    ASSERT_TRUE(replace_file(file, bytes, Access::owner_only));
    ASSERT_TRUE(append_to_file(file, bytes, Durability::on_disk));
    for (int i = 0; i < 2; ++i) ASSERT_TRUE(copy_whole(file, folder / "copy"));
    ASSERT_TRUE(gzip(folder / "copy", folder / "packed"));
    ASSERT_TRUE(gunzip(folder / "packed", file, Bytes{100}));
    EXPECT_EQ(read_file(file).value(), bytes + bytes);
    EXPECT_TRUE(flush_to_disk(file));
}

TEST_F(Files, AreCutToTheirTailWhileAnotherAppends) {
    std::ofstream other{file, std::ios::app | std::ios::binary};
    other << "0123456789" << std::flush;
    cut_to_tail(file, Bytes{3});
    other << "ab" << std::flush;
    EXPECT_EQ(read_file(file).value(), "789ab");
    EXPECT_EQ(read_tail(file, Bytes{2}), "ab");
}

TEST_F(Files, AreCountedInEveryFolderBelow) {
    ASSERT_TRUE(write_file(file, bytes));
    ASSERT_TRUE(write_file(folder / "other", "four"));
    EXPECT_EQ(size_of_folder(folder), Bytes{20});
    EXPECT_EQ(size_of_folder(folder, folder / "other"), Bytes{16});
    EXPECT_EQ(size_of_file(folder), std::nullopt);
}

TEST_F(Files, ThatAreMissingOrTooLongAreNamedInTheError) {
    EXPECT_THAT(read_file(file).error(), testing::HasSubstr("ü.txt: "));
    ASSERT_TRUE(write_file(file, bytes));
    EXPECT_THAT(read_file(file, Bytes{15}).error(), testing::HasSubstr("longer than the limit"));
}

}  // namespace
}  // namespace divvy
