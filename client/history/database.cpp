#include "history/database.h"

#include <sqlite3.h>

#include <algorithm>

namespace divvy {
namespace {

// A table that is missing, or not as this format has it, gives the plain SQLITE_ERROR.
void check_status(sqlite3* connection, int status) {
    if (status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE) return;
    throw DatabaseError{sqlite3_errmsg(connection), status == SQLITE_CORRUPT ||
                                                        status == SQLITE_NOTADB ||
                                                        status == SQLITE_ERROR};
}

}  // namespace

Statement::Statement(sqlite3* connection, const std::string& sql) : connection_{connection} {
    sqlite3_stmt* made = nullptr;
    check(sqlite3_prepare_v2(connection, sql.c_str(), -1, &made, nullptr));
    statement_.reset(made, sqlite3_finalize);
}

bool Statement::next() {
    const int status = sqlite3_step(statement_.get());
    check(status);
    column_ = 0;
    return status == SQLITE_ROW;
}

void Statement::reset() {
    sqlite3_reset(statement_.get());
}

void Statement::check(int status) const {
    check_status(connection_, status);
}

void Statement::bind(int place, std::int64_t value) {
    check(sqlite3_bind_int64(statement_.get(), place, value));
}

void Statement::bind(int place, double value) {
    check(sqlite3_bind_double(statement_.get(), place, value));
}

void Statement::bind(int place, const std::string& value) {
    check(sqlite3_bind_text64(statement_.get(), place, value.data(), value.size(),
                              SQLITE_TRANSIENT,  // NOLINT(performance-no-int-to-ptr)
                              SQLITE_UTF8));
}

void Statement::bind(int place, std::nullopt_t /*value*/) {
    check(sqlite3_bind_null(statement_.get(), place));
}

bool Statement::is_null() const {
    return sqlite3_column_type(statement_.get(), column_) == SQLITE_NULL;
}

double Statement::number() const {
    constexpr double largest = 1e100;
    return std::clamp(sqlite3_column_double(statement_.get(), column_), -largest, largest);
}

void Statement::take(std::int64_t& value) const {
    value = sqlite3_column_int64(statement_.get(), column_);
}

void Statement::take(int& value) const {
    value = sqlite3_column_int(statement_.get(), column_);
}

void Statement::take(std::string& value) const {
    const auto* const text = sqlite3_column_text(statement_.get(), column_);
    value.assign(text, text + sqlite3_column_bytes(statement_.get(), column_));
}

Database::Database(const Path& path) {
    constexpr int milliseconds_for_a_lock = 200;
    sqlite3* opened = nullptr;
    const int status = sqlite3_open(path.string().c_str(), &opened);
    connection_.reset(opened, sqlite3_close_v2);
    check_status(opened, status);
    sqlite3_busy_timeout(opened, milliseconds_for_a_lock);
}

void Database::execute(const std::string& sql) {
    check_status(connection_.get(),
                 sqlite3_exec(connection_.get(), sql.c_str(), nullptr, nullptr, nullptr));
}

std::int64_t Database::last_row() const {
    return sqlite3_last_insert_rowid(connection_.get());
}

}  // namespace divvy
