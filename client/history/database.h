// A connection to SQLite, and its statements. Values are always bound, and never part of the SQL.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>

#include "host/system/files.h"

struct sqlite3;
struct sqlite3_stmt;

namespace divvy {

// Whatever fails in here throws this.
struct DatabaseError : std::runtime_error {
    DatabaseError(const std::string& text, bool damage)
        : std::runtime_error{text}, is_damage{damage} {}

    bool is_damage;
};

class Statement {
public:
    Statement(sqlite3* connection, const std::string& sql);

    // Begins it anew with these values.
    template <class... Values>
    Statement& with(const Values&... values) {
        reset();
        int place = 0;
        (bind(++place, values), ...);
        return *this;
    }

    // Says whether there is another row, whose columns `read` then gives from left to right.
    bool next();

    template <class... Values>
    void run(const Values&... values) {
        for (with(values...); next();) {
        }
    }

    template <class... Values>
    void read(Values&... values) {
        ((take(values), ++column_), ...);
    }

private:
    void reset();
    void check(int status) const;

    void bind(int place, std::int64_t value);
    void bind(int place, double value);
    void bind(int place, const std::string& value);
    void bind(int place, std::nullopt_t /*value*/);
    void bind(int place, int value) { bind(place, std::int64_t{value}); }
    void bind(int place, Seconds value) { bind(place, value.count()); }
    void bind(int place, Time value) { bind(place, value.time_since_epoch()); }
    void bind(int place, Bytes value) { bind(place, value.count); }
    void bind(int place, Share value) { bind(place, value.fraction()); }
    template <class T>
    void bind(int place, const std::optional<T>& value) {
        value ? bind(place, *value) : bind(place, std::nullopt);
    }

    bool is_null() const;
    double number() const;
    void take(std::int64_t& value) const;
    void take(std::string& value) const;
    void take(int& value) const;
    void take(double& value) const { value = number(); }
    void take(Seconds& value) const { value = Seconds{number()}; }
    void take(Time& value) const { value = Time{Seconds{number()}}; }
    void take(Bytes& value) const { take(value.count); }
    void take(Share& value) const { value = Share::from_fraction(number()); }
    template <class T>
    void take(std::optional<T>& value) const {
        is_null() ? value.reset() : take(value.emplace());
    }

    sqlite3* connection_;
    std::shared_ptr<sqlite3_stmt> statement_;
    int column_ = 0;
};

class Database {
public:
    explicit Database(const Path& path);

    Statement prepare(const std::string& sql) { return {connection_.get(), sql}; }
    // Any number of statements that have no values.
    void execute(const std::string& sql);

    // The first column of the first row.
    template <class T, class... Values>
    std::optional<T> value_of(const std::string& sql, const Values&... values) {
        std::optional<T> value;
        if (Statement query = prepare(sql); query.with(values...).next()) query.read(value);
        return value;
    }

    std::int64_t last_row() const;

private:
    std::shared_ptr<sqlite3> connection_;
};

}  // namespace divvy
