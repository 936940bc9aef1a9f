// The history's file: its tables, its format, and what becomes of it when it is damaged.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "history/database.h"

namespace divvy {

inline constexpr const char* history_file_name = "divvy_history.sqlite";

// For one thread at a time.
class HistoryFile {
public:
    // `name_for_damaged` says where such a file is kept.
    HistoryFile(Path path, std::function<Path(const Path&)> name_for_damaged)
        : path_{std::move(path)}, name_for_damaged_{std::move(name_for_damaged)} {}

    // Runs `work` as one transaction. If that finds the file damaged, what can still be read goes
    // into a new one, and `work` is run on that.
    Result<> use(const std::function<void(Database&)>& work);

    // What the user has to be told.
    std::vector<std::string> take_news() { return std::exchange(news_, {}); }

private:
    Database& opened();
    void transact(const std::function<void(Database&)>& work);
    void replace_damaged(const std::string& cause);

    Path path_;
    std::function<Path(const Path&)> name_for_damaged_;
    std::optional<Database> database_;
    std::vector<std::string> news_;
};

}  // namespace divvy
