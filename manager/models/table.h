// A list of rows as a Qt table that sorts and filters itself. QSortFilterProxyModel would hold the
// interface for too long with a queue of thousands of tasks.
#pragma once

#include <QAbstractTableModel>
#include <functional>

#include "connection/records.h"

namespace divvy::manager {

// What a row is like, for a view to style it by.
enum class Tone { normal, faint, alarming };

// A cell's bar from 0 to 1, if it has one, and its row's Tone.
inline constexpr int bar_role = Qt::UserRole;
inline constexpr int tone_role = Qt::UserRole + 1;

template <class Row>
struct Column {
    QString title;
    int width = 0;  // in characters; a negative one also grows with the window
    std::function<QString(const Row&)> text;
    // Sorts in place of the text, which is then aligned as a number and not searched.
    std::function<double(const Row&)> number;
    std::function<int(const Row&)> rank;  // sorts before the text
    bool has_bar = false;                 // of `number`
};

// Everything that does not depend on the type of the rows.
class Table : public QAbstractTableModel {
public:
    using Item = std::shared_ptr<const void>;

    struct Layout {
        std::vector<Column<Item>> columns;
        std::function<const QString&(const Item&)> key;
        std::function<Tone(const Item&)> tone;
    };

    Table(Layout layout, QObject* parent)
        : QAbstractTableModel{parent}, layout_{std::move(layout)} {}

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
    void sort(int column, Qt::SortOrder order) override;

    // Only rows that have all of the words are shown.
    void search(const QString& words);

    // For texts that depend on more than their row.
    void refresh();

    // Makes each move of rows, if set. It is given where each row goes, and how many will stay.
    std::function<void(const std::vector<int>&, int, const std::function<void()>&)> mover;

    int width_of(int column) const { return layout_.columns.at(column).width; }
    int unfiltered_count() const { return static_cast<int>(items_.size()); }

protected:
    void set_items(std::vector<Item> items);
    void set_condition(std::function<bool(const Item&)> condition);
    const Item& item_at(int row) const { return shown_.at(row); }

private:
    struct SortKey {
        double number = 0;
        QString text;
    };

    bool is_shown(const Item& item) const;
    SortKey sort_key(const Item& item) const;
    int compare(const SortKey& a, const SortKey& b) const;
    bool replace_in_place(const Item& old, const Item& fresh);
    std::vector<Item> arranged() const;
    void become(std::vector<Item> target);
    void move_rows(const std::vector<int>& destinations, int kept);

    Layout layout_;
    std::vector<Item> items_;
    std::vector<Item> shown_;
    QStringList words_;
    std::function<bool(const Item&)> condition_;
    int sort_column_ = -1;
    Qt::SortOrder sort_order_ = Qt::AscendingOrder;
};

template <class Row>
class TableOf : public Table {
public:
    using Columns = std::vector<Column<Row>>;

    TableOf(const Columns& columns, std::function<Tone(const Row&)> tone, QObject* parent)
        : Table{layout_of(columns, tone), parent} {}

    // A selection follows its rows by their keys.
    void set_rows(const Rows<Row>& rows) { set_items({rows.begin(), rows.end()}); }
    void show_only(std::function<bool(const Row&)> condition) { set_condition(erased(condition)); }

    std::shared_ptr<const Row> row(int number) const {
        return std::static_pointer_cast<const Row>(item_at(number));
    }

private:
    static const Row& row_in(const Item& item) { return *static_cast<const Row*>(item.get()); }

    template <class T>
    static std::function<T(const Item&)> erased(const std::function<T(const Row&)>& function) {
        if (!function) return {};
        return [function](const Item& item) { return function(row_in(item)); };
    }

    static Layout layout_of(const Columns& columns, const std::function<Tone(const Row&)>& tone) {
        Layout layout{
            {}, [](const Item& item) -> const QString& { return row_in(item).key; }, erased(tone)};
        for (const Column<Row>& each : columns) {
            layout.columns.push_back({each.title, each.width, erased(each.text),
                                      erased(each.number), erased(each.rank), each.has_bar});
        }
        return layout;
    }
};

}  // namespace divvy::manager
